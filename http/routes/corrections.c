/* A match's events, corrections to them, and the trail of versions that those leave. */
#include <inttypes.h>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/records/edits.h"
#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "http/request/body.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/extras.h"
#include "http/routes/handlers.h"
#include "store/attached/versions.h"
#include "system/clocks.h"
#include "timeline/model/stored.h"

static json_t *next_event(struct tl_list *list)
{
    struct tl_stored_event event;
    return tl_next_event(&list->lookup, &list->event, &event) ? tl_json_event(&event) : NULL;
}

bool tl_get_events(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_list(request, (struct tl_list){.key = "events", .next = next_event}, error);
}

static json_t *next_version(struct tl_list *list)
{
    const struct tl_request *request = list->request;
    if (list->cursor > request->match->version)
        return NULL;
    json_t *version = tl_describe_version(request->server->store, request->match, list->cursor++, list->lookup.error);
    list->lookup.failed |= version == NULL;
    return version;
}

bool tl_get_versions(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_list(request, (struct tl_list){.key = "versions", .next = next_version}, error);
}

static bool check_version(struct tl_request *request, const struct tl_match *match, struct tl_error *error)
{
    int64_t expected = match->version;
    if (!tl_integer_argument(request, "if_version", 0, TL_MAX_VALUE, &expected, error))
        return false;
    if (expected != match->version) {
        request->reply.problem = json_pack("{sI}", "version", (json_int_t)match->version);
        return tl_fail(error, TL_WRONG_VERSION,
                       "the match is at version %" PRId64 ", not %" PRId64
                       "; read its events again, as their numbers may have changed",
                       match->version, expected);
    }
    return match->version + 1 < TL_MAX_VERSIONS ||
           tl_fail(error, TL_TOO_LARGE,
                   "a match has at most %d versions; correct a download of it, and push that under another id",
                   TL_MAX_VERSIONS);
}

static bool revert(const struct tl_request *request, struct tl_match *draft, int64_t version, struct tl_error *error)
{
    if (version > draft->version)
        return tl_fail(error, TL_WRONG_VERSION, "there is no version %" PRId64 "; revert to one from 0 to %" PRId64,
                       version, draft->version);
    struct tl_match *earlier = tl_read_version(request->server->store, draft, version, error);
    bool ok = earlier != NULL && (earlier->next_seq == draft->next_seq ||
                                  tl_fail(error, TL_WRONG_VERSION,
                                          "records were appended since version %" PRId64
                                          ", and would be lost; undo its changes with edits instead",
                                          version));
    ok = ok && tl_take_notes(&draft->timeline, &earlier->timeline, error);
    tl_match_release(earlier);
    return ok;
}

static bool edit(struct tl_match *draft, json_t *edits, struct tl_corrected *corrected, struct tl_error *error)
{
    struct tl_seeker seeker = tl_seeker_of(draft, error);
    bool ok = tl_apply_edits(edits, &seeker, corrected, error);
    tl_seeker_end(&seeker);
    return ok && tl_take_notes(&draft->timeline, &corrected->timeline, error);
}

/* A trail that is brought back from an archive keeps its dates and its authors. But the holder of a signed token cannot
 * put a correction down to somebody else. */
static bool add_author(const struct tl_request *request, json_t *correction, struct tl_error *error)
{
    const char *holder = request->grant.holder;
    const char *given = tl_argument(request, "by");
    if (given != NULL && (strlen(given) > TL_MAX_ID || !tl_is_utf8(given, strlen(given))))
        return tl_fail(error, TL_BAD_REQUEST, "by is not a name; give up to %d bytes of UTF-8", TL_MAX_ID);
    if (given != NULL && request->grant.expires_us != 0 && strcmp(given, holder) != 0)
        return tl_fail(error, TL_FORBIDDEN,
                       "a signed token corrects only in its holder's name; leave by out, or use TICKLINE_WRITE_TOKEN");
    json_object_set_new(correction, "by", tl_json_text(*holder != '\0' ? holder : given));
    return true;
}

static bool add_date(const struct tl_request *request, json_t *correction, struct tl_error *error)
{
    const char *given = tl_argument(request, "made_utc");
    struct tl_utc made = {tl_calendar_us()};
    if (given != NULL && !tl_read_argument("made_utc", tl_slice_of(given), TL_AS_RFC_3339, &made.us, error))
        return false;
    json_object_set_new(correction, "made_utc", tl_json_utc(made));
    return true;
}

static json_t *account_of(const json_t *correction, int64_t reverts_to)
{
    return json_pack("{sO sO sO sO* so}", "by", json_object_get(correction, "by"), "reason",
                     json_object_get(correction, "reason"), "made_utc", json_object_get(correction, "made_utc"),
                     "edits", reverts_to == TL_UNKNOWN ? json_object_get(correction, "edits") : NULL, "revert",
                     tl_json_number(reverts_to));
}

static bool apply(struct tl_request *request, struct tl_match *draft, json_t *correction, int64_t reverts_to,
                  struct tl_error *error)
{
    struct tl_timeline before = tl_timeline_copy(&draft->timeline);
    struct tl_corrected corrected = {tl_timeline_empty()};
    bool ok = reverts_to != TL_UNKNOWN ? revert(request, draft, reverts_to, error)
                                       : edit(draft, json_object_get(correction, "edits"), &corrected, error);
    json_t *account = account_of(correction, reverts_to);
    ok = ok && tl_match_begin_version(draft, &before, account, error) &&
         tl_reply_json(request, tl_json_correction(draft->version, &before, &draft->timeline, &corrected), error);
    json_decref(account);
    tl_corrected_release(&corrected);
    tl_timeline_release(&before);
    return ok;
}

enum tl_action tl_post_correction(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_slice text;
    int64_t reverts_to;
    json_t *correction =
        tl_check_exists(draft, error) && tl_json_body(request, &text, error) ? tl_parse_correction(text, error) : NULL;
    bool ok = correction != NULL && tl_check_correction(correction, &reverts_to, error) &&
              add_date(request, correction, error) && add_author(request, correction, error) &&
              check_version(request, draft, error) && apply(request, draft, correction, reverts_to, error);
    json_decref(correction);
    return ok ? TL_WRITE : TL_REFUSE;
}

bool tl_try_on_copy(struct tl_request *request, struct tl_error *error)
{
    bool is_dry;
    if (!tl_flag_argument(request, "dry_run", &is_dry, error))
        return false;
    if (!is_dry)
        return true;
    struct tl_match *copy = tl_match_copy(request->match);
    bool ok = copy != NULL ? request->route->on_editor(request, copy, error) != TL_REFUSE : tl_no_memory(error);
    tl_match_release(copy);
    return ok;
}
