/* Takes in request bodies, within the limit on each and the one on all together. */
#include "http/request/body.h"

#include "base/error.h"
#include "formats/records/formats.h"
#include "formats/text/gzip.h"
#include "formats/text/media_types.h"
#include "http/request/headers.h"

enum {
    /* Large bodies stop short of the cap, so that live matches get through a flood of them. */
    MOST_IN_FLIGHT = TL_MAX_FILE + 2 * TL_MAX_BODY,
    MOST_LARGE_IN_FLIGHT = 192 << 20,
    SMALL_BODY = 64 << 10,
    MOST_DEFLATE_RATIO = 1032,
};

static bool too_large(struct tl_error *error)
{
    return tl_fail(error, TL_TOO_LARGE, "a body holds at most 32 MiB, also once inflated; send it in several batches");
}

static bool check_length(const struct tl_request *request, size_t length, struct tl_error *error)
{
    if (request->route == NULL || !request->route->takes_whole_file)
        return length <= TL_MAX_BODY || too_large(error);
    return length <= TL_MAX_FILE ||
           tl_fail(error, TL_TOO_LARGE, "a file holds at most 256 MiB; thin it, or leave out some annotations");
}

/* The largest file gets in only while little else is there. */
static bool check_room(size_t in_flight, size_t body, struct tl_error *error)
{
    return in_flight - body <= TL_MAX_BODY ||
           in_flight <= (body <= SMALL_BODY ? MOST_IN_FLIGHT : MOST_LARGE_IN_FLIGHT) ||
           tl_fail(error, TL_UNAVAILABLE, "the service is taking in all that it can hold; retry with the same seq");
}

static enum MHD_Result count_framing(void *count, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    (void)value;
    *(int *)count += strcasecmp(name, MHD_HTTP_HEADER_CONTENT_LENGTH) == 0 ||
                     strcasecmp(name, MHD_HTTP_HEADER_TRANSFER_ENCODING) == 0;
    return MHD_YES;
}

static size_t declared_length(const struct tl_request *request)
{
    const char *length = tl_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length == NULL ? 0 : strtoull(length, NULL, 10);
}

bool tl_has_body(const struct tl_request *request)
{
    int framings = 0;
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, count_framing, &framings);
    return framings > 1 || (framings == 1 && (declared_length(request) > 0 ||
                                              tl_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING) != NULL));
}

bool tl_expect_body(struct tl_request *request, struct tl_error *error)
{
    int framings = 0;
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, count_framing, &framings);
    const char *coding = tl_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    if (framings > 1 || (coding != NULL && strcasecmp(coding, "chunked") != 0))
        return tl_fail(error, TL_BAD_REQUEST,
                       "the body's length is unclear; send one Content-Length, or Transfer-Encoding: chunked alone");
    size_t length = declared_length(request);
    if (!check_length(request, length, error))
        return false;
    /* Pages that nothing has been written to cost no memory, so only bytes that have come are counted. */
    bool ok = check_room(request->server->body_bytes + length, length, error) &&
              (TL_APPEND(request->body, NULL, length) || tl_no_memory(error));
    request->body.count = 0;
    return ok;
}

bool tl_receive_body(struct tl_request *request, const char *bytes, size_t length, struct tl_error *error)
{
    if (!check_length(request, request->body.count + length, error))
        return false;
    if (!TL_APPEND(request->body, bytes, length))
        return tl_no_memory(error);
    return check_room(atomic_fetch_add(&request->server->body_bytes, length) + length, request->body.count, error);
}

void tl_drop_body(struct tl_request *request)
{
    if (request->body.count > 0)
        request->server->body_bytes -= request->body.count;
    TL_RELEASE(request->body);
}

static struct tl_slice text_of(tl_bytes bytes)
{
    return (struct tl_slice){(const char *)bytes.items, bytes.count};
}

bool tl_is_any_file(const struct tl_request *request)
{
    return tl_header_is(request, MHD_HTTP_HEADER_CONTENT_TYPE, TL_ANY_FILE_TYPE);
}

static bool is_gzipped(const struct tl_request *request)
{
    return tl_header_is(request, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip") ||
           tl_header_is(request, MHD_HTTP_HEADER_CONTENT_ENCODING, "x-gzip") ||
           (tl_has_gzip_magic(text_of(request->body)) && tl_is_any_file(request));
}

/* The most that a gzipped body can inflate to. */
static size_t most_inflated(tl_bytes packed)
{
    return (size_t)tl_min((int64_t)packed.count * MOST_DEFLATE_RATIO, TL_MAX_BODY);
}

static bool inflate_bytes(tl_bytes packed, tl_bytes *plain, bool *is_cut, struct tl_error *error)
{
    return tl_gunzip(text_of(packed), TL_MAX_BODY, plain, is_cut, error) ||
           (error->code == TL_TOO_LARGE && too_large(error));
}

const struct tl_format *tl_format_of_body(const struct tl_request *request)
{
    for (const struct tl_format *const *format = TL_FORMATS; *format != NULL; format++) {
        if ((*format)->media_type != NULL && tl_header_is(request, MHD_HTTP_HEADER_CONTENT_TYPE, (*format)->media_type))
            return *format;
    }
    return NULL;
}

static bool is_packed(const struct tl_format *format)
{
    return format != NULL && format->weigh != NULL;
}

static size_t weight_of(const struct tl_format *format, tl_bytes plain)
{
    size_t weight = is_packed(format) ? format->weigh(text_of(plain)) : plain.count;
    return weight < TL_MAX_BODY ? weight : TL_MAX_BODY;
}

/* A live batch must not be taken for a heavy one just because it is packed, so a small body is looked into. */
size_t tl_body_weight(const struct tl_request *request)
{
    const struct tl_format *format = tl_format_of_body(request);
    if (tl_is_any_file(request))
        return TL_MAX_BODY;
    if (request->body.count > SMALL_BODY)
        return is_gzipped(request) || is_packed(format) ? TL_MAX_BODY : request->body.count;
    if (!is_gzipped(request))
        return weight_of(format, request->body);
    tl_bytes plain = {0};
    bool is_cut = false;
    size_t weight = tl_gunzip(text_of(request->body), SMALL_BODY, &plain, &is_cut, NULL) && !is_cut
                        ? weight_of(format, plain)
                        : most_inflated(request->body);
    TL_RELEASE(plain);
    return weight;
}

/* A file that is gzipped itself may be gzipped again on its way. */
static bool inflate_body(const struct tl_request *request, tl_bytes *body, bool *is_cut, struct tl_error *error)
{
    if (!inflate_bytes(request->body, body, is_cut, error))
        return false;
    if (*is_cut || !tl_has_gzip_magic(text_of(*body)) || !tl_is_any_file(request))
        return true;
    tl_bytes packed = *body;
    *body = (tl_bytes){0};
    bool ok = inflate_bytes(packed, body, is_cut, error);
    TL_RELEASE(packed);
    return ok;
}

bool tl_decode_body(const struct tl_request *request, tl_bytes *body, bool *is_cut, struct tl_error *error)
{
    *body = (tl_bytes){0};
    *is_cut = false;
    if (is_gzipped(request))
        return inflate_body(request, body, is_cut, error);
    if (request->body.count > TL_MAX_BODY && !tl_header_is(request, MHD_HTTP_HEADER_CONTENT_TYPE, TL_TKL_TYPE))
        return tl_fail(error, TL_TOO_LARGE, "a log holds at most 32 MiB; send it with tickline push");
    const char *encoding = tl_header(request, MHD_HTTP_HEADER_CONTENT_ENCODING);
    if (encoding != NULL && strcasecmp(encoding, "identity") != 0)
        return tl_fail(error, TL_BAD_MEDIA_TYPE, "Content-Encoding is \"%.48s\"; use gzip, or none", encoding);
    if (tl_has_gzip_magic(text_of(request->body)))
        return tl_fail(error, TL_BAD_RECORD, "the body is gzipped; say so with Content-Encoding: gzip");
    *body = request->body;
    tl_array_share(body->untyped);
    return TL_APPEND(*body, NULL, 0) || tl_no_memory(error);
}

bool tl_json_body(const struct tl_request *request, struct tl_slice *text, struct tl_error *error)
{
    bool is_patch = strcmp(request->method, MHD_HTTP_METHOD_PATCH) == 0 &&
                    tl_header_is(request, MHD_HTTP_HEADER_CONTENT_TYPE, "application/merge-patch+json");
    if (!(is_patch || tl_header_is(request, MHD_HTTP_HEADER_CONTENT_TYPE, TL_JSON_TYPE)) ||
        tl_header(request, MHD_HTTP_HEADER_CONTENT_ENCODING) != NULL)
        return tl_fail(error, TL_BAD_MEDIA_TYPE,
                       "this route takes JSON; send Content-Type: " TL_JSON_TYPE ", and no Content-Encoding");
    struct tl_input input = {
        .window = {request->body.count > 0 ? (const char *)request->body.items : "", request->body.count}};
    tl_input_skip_mark(&input);
    *text = input.window;
    return true;
}
