/* ETags, and requests that are conditional on one (RFC 9110, section 13).
 *
 * A tag is IDENTITY-REVISION-VIEW. The first two say which state of a match it is, and a change is held to those alone,
 * so the tag of any read will do for it. The last tells a read's formats apart, and a new release's answers from the
 * old one's. A gzipped reply has the same tag, marked as weak since its bytes differ. That says nothing about the
 * state, so If-Match takes it too.
 */
#include "http/request/conditions.h"

#include <stdio.h>

#include "base/error.h"
#include "http/request/headers.h"

static char *put_state(char *out, uint64_t identity, int64_t revision)
{
    for (int shift = (63 - __builtin_clzll(identity | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[identity >> shift & 0xF];
    return tl_put_text(tl_put_integer(tl_put_text(out, "-"), revision), "-");
}

void tl_tag_reply(struct tl_request *request, uint64_t identity, int64_t revision)
{
    struct tl_reply *reply = &request->reply;
    uint64_t view = tl_hash_bytes(tl_hash_bytes(0, TL_VERSION, sizeof TL_VERSION), reply->type, strlen(reply->type));
    *tl_put_digits(put_state(reply->etag, identity, revision), (uint32_t)view, 1) = '\0';
}

/* Whether the header is * and the thing exists, or has a tag that begins so. */
static bool matches(const char *header, bool exists, const char *beginning)
{
    const char *found = *beginning != '\0' ? strstr(header, beginning) : NULL;
    return exists && (strcmp(header, "*") == 0 || (found != NULL && found > header && found[-1] == '"'));
}

static bool has_changed(struct tl_error *error)
{
    return tl_fail(error, TL_PRECONDITION_FAILED,
                   "If-Match does not fit, as this has changed or is not there; read it again, and send its new ETag");
}

bool tl_check_read_conditions(struct tl_request *request, struct tl_error *error)
{
    const char *wanted = tl_header(request, MHD_HTTP_HEADER_IF_MATCH);
    const char *known = tl_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH);
    if (wanted == NULL && known == NULL)
        return true;
    char tag[sizeof request->reply.etag + 1] = "";
    if (*request->reply.etag != '\0')
        snprintf(tag, sizeof tag, "%s\"", request->reply.etag);
    if (known != NULL && *tag != '\0' && matches(known, true, tag))
        request->reply.status = MHD_HTTP_NOT_MODIFIED;
    return wanted == NULL || matches(wanted, true, tag) || has_changed(error);
}

bool tl_check_change_conditions(const struct tl_request *request, const struct tl_match *match, struct tl_error *error)
{
    const char *wanted = tl_header(request, MHD_HTTP_HEADER_IF_MATCH);
    const char *unwanted = tl_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH);
    if (wanted == NULL && unwanted == NULL)
        return true;
    char state[sizeof request->reply.etag];
    bool exists =
        match->revision > 0 && (request->route->has_part == NULL || request->route->has_part(match, request->name));
    put_state(state, (uint64_t)match->incarnation, match->revision);
    if (wanted != NULL && !matches(wanted, exists, state))
        return has_changed(error);
    return unwanted == NULL || !matches(unwanted, exists, state) ||
           tl_fail(error, TL_PRECONDITION_FAILED,
                   "this is there already, which If-None-Match rules out; use another name, or leave the header out");
}
