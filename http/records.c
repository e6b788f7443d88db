/* A match's records: appending a batch, and exporting them all. */
#include "http/routes.h"
#include "timeline/file_write.h"
#include "timeline/text/reading.h"

enum { MOST_RECORDS = 5000000 };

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

static bool acknowledge(struct tl_request *request, const struct tl_match *match, const struct tl_reading *reading,
                        bool duplicate, struct tl_error *error)
{
    struct tl_summary summary;
    json_t *ignored = json_array();
    const char *name;
    json_t *unused;
    tl_summary_of(&match->timeline, &summary);
    json_object_foreach(reading->ignored, name, unused)
    {
        json_array_append_new(ignored, json_string(name));
    }
    return tl_reply_json(request,
                         json_pack("{sI sI sI so sb sI sI so}", "records", (json_int_t)reading->batch.records,
                                   "skipped", (json_int_t)reading->batch.skipped, "clamped",
                                   (json_int_t)reading->batch.clamped, "ignored", ignored, "duplicate", duplicate,
                                   "next_seq", (json_int_t)match->next_seq, "stored", (json_int_t)summary.stored,
                                   "digest", tl_json_digest(summary.digest)),
                         error);
}

static enum tl_verdict refuse_seq(struct tl_request *request, int64_t seq, int64_t next_seq, struct tl_error *error)
{
    request->reply.problem = json_pack("{sI}", "next_seq", (json_int_t)next_seq);
    tl_error_set(error, TL_WRONG_SEQ,
                 "seq is %" PRId64 "%s, and the match expects %" PRId64
                 "; read its summary, and go on from what it has",
                 seq, seq == next_seq - 1 ? " with another body than before" : "", next_seq);
    return TL_REFUSE;
}

static enum tl_verdict append(struct tl_request *request, struct tl_match *draft, struct tl_reading *reading,
                              tl_bytes *body, struct tl_error *error)
{
    const char *backwards = tl_argument(request, "backwards");
    int64_t seq = draft->next_seq;
    enum tl_format format;
    if (!tl_integer_argument(request, "seq", 0, TL_MAX_VALUE, &seq, error) ||
        (backwards != NULL && !tl_read_backwards(backwards, &reading->batch.backwards, error)) ||
        !read_format(request, &format, error) || !tl_decode_body(request, body, error))
        return TL_REFUSE;
    uint64_t hash = tl_hash_bytes(0, body->items, body->count);
    if (seq == draft->next_seq - 1 && hash == draft->last_body)
        return acknowledge(request, draft, reading, true, error) ? TL_LEAVE : TL_REFUSE;
    if (seq != draft->next_seq)
        return refuse_seq(request, seq, draft->next_seq, error);

    draft->next_seq++;
    draft->last_body = hash;
    draft->appended_us = tl_calendar_us();
    struct tl_input input = {.window = {(const char *)body->items, body->count}};
    return tl_read_records(reading, format, &input, error) && acknowledge(request, draft, reading, false, error)
               ? TL_WRITE
               : TL_REFUSE;
}

enum tl_verdict tl_post_records(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_reading reading = {.batch = {.draft = &draft->timeline, .most_records = MOST_RECORDS}};
    tl_bytes body = {0};
    enum tl_verdict verdict = append(request, draft, &reading, &body, error);
    json_decref(reading.ignored);
    TL_RELEASE(body);
    return verdict;
}

struct export
{
    struct tl_stream stream;
    struct tl_file_writer writer;
};

static bool next_block(struct tl_stream *stream, tl_bytes *out)
{
    struct tl_file_writer *writer = &((struct export *)stream)->writer;
    bool ok = tl_file_writer_next(writer, out);
    stream->done = writer->done;
    return ok;
}

static bool next_line(struct tl_stream *stream, tl_bytes *out)
{
    struct tl_walk *walk = &((struct export *)stream)->writer.walk;
    struct tl_entry entry;
    stream->done = !tl_walk_next(walk, &entry);
    return stream->done ? !walk->lookup.failed : tl_write_entry(&entry, out) || tl_no_memory(walk->lookup.error);
}

static void close_export(struct tl_stream *stream)
{
    tl_file_writer_end(&((struct export *)stream)->writer);
    free(stream);
}

bool tl_get_records(struct tl_request *request, struct tl_error *error)
{
    bool as_file = tl_header_lists(request, MHD_HTTP_HEADER_ACCEPT, TL_TKL_TYPE);
    struct export *export = malloc(sizeof *export);
    if (export == NULL)
        return tl_no_memory(error);
    export->stream = (struct tl_stream){.next = as_file ? next_block : next_line, .close = close_export};
    tl_file_writer_begin(&export->writer, &request->match->timeline, error);
    return tl_reply_stream(request, as_file ? TL_TKL_TYPE : TL_LINES_TYPE, &export->stream, error);
}
