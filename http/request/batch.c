#include "http/request/batch.h"

#include "base/error.h"
#include "formats/records/formats.h"
#include "formats/text/media_types.h"
#include "http/request/body.h"
#include "http/request/headers.h"
#include "http/request/target.h"

static bool read_format(const struct tl_request *request, const struct tl_format **format, struct tl_error *error)
{
    *format = tl_format_of_body(request);
    if (*format != NULL || tl_is_any_file(request))
        return true;
    char known[256] = TL_ANY_FILE_TYPE;
    for (const struct tl_format *const *other = TL_FORMATS; *other != NULL; other++) {
        if ((*other)->media_type != NULL)
            snprintf(known + strlen(known), sizeof known - strlen(known), ", %s", (*other)->media_type);
    }
    const char *type = tl_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    return tl_fail(error, TL_BAD_MEDIA_TYPE, "Content-Type is \"%.64s\"; use one of %s", type != NULL ? type : "",
                   known);
}

enum tl_action tl_judge_batch(int64_t seq, int64_t next_seq, bool repeats_body, struct tl_error *error)
{
    if (seq == next_seq || (seq == next_seq - 1 && repeats_body))
        return seq == next_seq ? TL_WRITE : TL_LEAVE;
    tl_error_set(error, TL_WRONG_SEQ,
                 "seq is %" PRId64 "%s, and the service expects %" PRId64 "; go on from what it has", seq,
                 seq == next_seq - 1 ? " with another body or other options than before" : "", next_seq);
    return TL_REFUSE;
}

enum tl_action tl_judge_seq(struct tl_request *request, int64_t next_seq, uint64_t last_hash, uint64_t hash,
                            struct tl_error *error)
{
    int64_t seq = next_seq;
    if (!tl_integer_argument(request, "seq", 0, TL_MAX_VALUE, &seq, error))
        return TL_REFUSE;
    enum tl_action action = tl_judge_batch(seq, next_seq, hash == last_hash, error);
    if (action == TL_REFUSE)
        request->reply.problem = json_pack("{sI}", "next_seq", (json_int_t)next_seq);
    return action;
}

/* The same bytes with other options are another batch. A client may send the options in any order. */
static uint64_t hash_of_options(const struct tl_request *request)
{
    uint64_t sum = 0;
    for (const struct tl_argument *given = request->arguments; given < request->arguments + request->argument_count;
         given++) {
        if (strcmp(given->name, "seq") != 0)
            sum +=
                tl_hash_bytes(tl_hash_bytes(0, given->name, strlen(given->name)), given->value, strlen(given->value));
    }
    return sum;
}

enum tl_action tl_take_batch(struct tl_request *request, int64_t next_seq, uint64_t last_hash, struct tl_posted *posted,
                             struct tl_error *error)
{
    if (!read_format(request, &posted->format, error) ||
        !tl_decode_body(request, &posted->body, &posted->is_cut, error))
        return TL_REFUSE;
    if (posted->format == NULL)
        posted->format = tl_format_of_file("", (struct tl_slice){(const char *)posted->body.items, posted->body.count});
    if (posted->is_cut && !posted->format->is_game) {
        tl_fail_as_bad_gzip(error);
        return TL_REFUSE;
    }
    posted->hash = tl_hash_bytes(0, posted->body.items, posted->body.count) + hash_of_options(request);
    return tl_judge_seq(request, next_seq, last_hash, posted->hash, error);
}
