/* What appending records and appending claims share. */
#include "http/routes.h"

static bool read_format(const struct tl_request *request, enum tl_format *format, struct tl_error *error)
{
    static const char *const TYPES[] = {
        [TL_CSV] = TL_CSV_TYPE, [TL_JSON] = TL_JSON_TYPE, [TL_JSON_LINES] = TL_LINES_TYPE, [TL_TKL] = TL_TKL_TYPE};
    for (size_t i = 0; i < TL_COUNT(TYPES); i++) {
        *format = (enum tl_format)i;
        if (TYPES[i] != NULL && tl_header_is(request, MHD_HTTP_HEADER_CONTENT_TYPE, TYPES[i]))
            return true;
    }
    const char *type = tl_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    return tl_fail(error, TL_BAD_MEDIA_TYPE,
                   "Content-Type is \"%.64s\"; use " TL_LINES_TYPE ", " TL_JSON_TYPE ", text/csv or " TL_TKL_TYPE,
                   type != NULL ? type : "");
}

static enum tl_verdict refuse_seq(struct tl_request *request, int64_t seq, int64_t next_seq, struct tl_error *error)
{
    request->reply.problem = json_pack("{sI}", "next_seq", (json_int_t)next_seq);
    tl_error_set(error, TL_WRONG_SEQ,
                 "seq is %" PRId64 "%s, and the service expects %" PRId64 "; go on from what it has", seq,
                 seq == next_seq - 1 ? " with another body than before" : "", next_seq);
    return TL_REFUSE;
}

enum tl_verdict tl_take_batch(struct tl_request *request, int64_t next_seq, uint64_t last_hash,
                              struct tl_posted *posted, struct tl_error *error)
{
    int64_t seq = next_seq;
    if (!tl_integer_argument(request, "seq", 0, TL_MAX_VALUE, &seq, error) ||
        !read_format(request, &posted->format, error) || !tl_decode_body(request, &posted->body, error))
        return TL_REFUSE;
    posted->hash = tl_hash_bytes(0, posted->body.items, posted->body.count);
    if (seq == next_seq - 1 && posted->hash == last_hash)
        return TL_LEAVE;
    return seq == next_seq ? TL_WRITE : refuse_seq(request, seq, next_seq, error);
}

json_t *tl_json_ignored(const struct tl_reading *reading)
{
    json_t *names = json_array();
    const char *name;
    json_t *unused;
    json_object_foreach(reading->ignored, name, unused) json_array_append_new(names, json_string(name));
    return names;
}
