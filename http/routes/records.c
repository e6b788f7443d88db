/* A match's records: appending a batch, and exporting them all. */
#include "http/routes/records.h"
#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/records/formats.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/access.h"
#include "http/request/body.h"
#include "http/request/headers.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/attached/extras.h"
#include "store/attached/judged.h"
#include "store/attached/versions.h"
#include "store/attached/whole.h"
#include "system/clocks.h"
#include "timeline/tkl/file_write.h"

static bool write_field(tl_bytes *out, const char *opening, json_t *value)
{
    return tl_append_text(out, opening) && (value != NULL ? tl_json_write(value, out) : tl_append_text(out, "[]"));
}

/* A node writes tens of thousands a second, so the usual one is not built as JSON values first. */
bool tl_write_receipt(const struct tl_match *match, const struct tl_reading *reading, bool duplicate, tl_bytes *out)
{
    const struct tl_batch *batch = &reading->batch;
    struct tl_summary summary;
    char text[256];
    tl_summary_of(&match->timeline, &summary);
    snprintf(text, sizeof text,
             "{\"records\":%" PRId64 ",\"skipped\":%" PRId64 ",\"clamped\":%" PRId64
             ",\"duplicate\":%s,\"next_seq\":%" PRId64 ",\"stored\":%" PRId64 ",\"digest\":\"%016" PRIx64 "\"",
             batch->records, batch->skipped, batch->clamped, duplicate ? "true" : "false", match->next_seq,
             summary.stored, summary.digest);
    json_t *original = tl_json_original(match);
    bool ok = tl_append_text(out, text) &&
              write_field(out, ",\"ignored\":", reading->ignored != NULL ? tl_json_ignored(reading) : NULL) &&
              write_field(out, ",\"warnings\":", json_incref(reading->warnings)) &&
              (original == NULL || write_field(out, ",\"original\":", json_incref(original))) &&
              tl_append_text(out, "}");
    json_decref(original);
    return ok;
}

static bool acknowledge(struct tl_request *request, const struct tl_match *match, const struct tl_reading *reading,
                        bool duplicate, struct tl_error *error)
{
    request->reply.type = TL_JSON_TYPE;
    return (tl_write_receipt(match, reading, duplicate, &request->reply.body) &&
            tl_append_text(&request->reply.body, "\n")) ||
           tl_no_memory(error);
}

static bool may_write(const void *request, struct tl_error *error)
{
    return tl_check_need(request, TL_MAY_WRITE, error) ||
           tl_fail_within(error, "the file would give this match a video or a correction");
}

/* A trail is evidence. Only the service's own write token may bring one that does not say how it came. */
struct tl_merge tl_merge_for(const struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_merge merge = {request->server->store, draft, NULL, may_write, request, error};
    const char *holder = request->grant.holder;
    if (tl_is_signed(&request->grant) || !tl_check_need(request, TL_MAY_WRITE, NULL))
        merge.brought = json_pack("{ss? so}", "by", *holder != '\0' ? holder : NULL, "utc",
                                  tl_json_utc((struct tl_utc){tl_calendar_us()}));
    return merge;
}

static bool take_beside(const struct tl_request *request, struct tl_match *draft, bool was_over, struct tl_error *error)
{
    const struct tl_timeline *timeline = &draft->timeline;
    if (timeline->tags.count + timeline->parts.count + timeline->trail.count == 0)
        return true;
    struct tl_merge merge = tl_merge_for(request, draft, error);
    bool ok = tl_merge_batch(&merge, was_over);
    tl_merge_release(&merge);
    return ok;
}

bool tl_append_posted(const struct tl_request *request, struct tl_match *draft, struct tl_reading *reading,
                      const struct tl_posted *posted, struct tl_error *error)
{
    struct tl_epoch_row before = draft->timeline.epoch;
    struct tl_input input = {.window = {(const char *)posted->body.items, posted->body.count},
                             .is_cut = posted->is_cut};
    int64_t now_us = tl_calendar_us();
    struct tl_cursor end = tl_cursor_at_end(&draft->timeline);
    bool is_beginning = draft->timeline.notes < 2;
    bool was_over = draft->timeline.outcome != TL_NO_OUTCOME;
    reading->batch = (struct tl_batch){.draft = &draft->timeline, .most_records = TL_MAX_RECORDS_IN_BATCH};
    if (!tl_read_records(reading, posted->format, &input, error) || !tl_check_storable(reading, error) ||
        !tl_extend_original(draft, end, error))
        return false;
    if (reading->batch.records > 0 && !tl_note_ruling(draft, error))
        return false;
    draft->arrival =
        tl_next_arrival(draft->arrival, draft->revision > 0 ? &before : NULL, &draft->timeline.epoch, now_us);
    draft->next_seq++;
    draft->last_body = posted->hash;
    return take_beside(request, draft, was_over, error) && (!is_beginning || tl_note_thinning(draft, error));
}

/* Records are dated by when their request came, however long it then waits for its turn. */
bool tl_read_log_arguments(const struct tl_request *request, struct tl_reading *reading, struct tl_error *error)
{
    const char *stamp = tl_argument(request, "stamp");
    if (stamp != NULL && strcmp(stamp, "now") != 0)
        return tl_fail(error, TL_BAD_REQUEST, "stamp is \"%.48s\"; use now, or leave it out", stamp);
    if (stamp != NULL)
        reading->now_us = tl_calendar_us() - (tl_monotonic_us() - request->began_us);
    for (size_t i = 0; i < request->argument_count; i++) {
        if (!tl_set_log_option(&reading->adapter.options, request->arguments[i].name, request->arguments[i].value,
                               error))
            return false;
    }
    return true;
}

enum tl_action tl_post_records(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_reading reading = {.is_file = tl_is_any_file(request)};
    struct tl_posted posted = {0};
    enum tl_action action = tl_read_log_arguments(request, &reading, error)
                                ? tl_take_batch(request, draft->next_seq, draft->last_body, &posted, error)
                                : TL_REFUSE;
    bool ok =
        (action == TL_LEAVE || (action == TL_WRITE && tl_append_posted(request, draft, &reading, &posted, error))) &&
        acknowledge(request, draft, &reading, action == TL_LEAVE, error);
    if (!ok && action == TL_WRITE)
        request->reply.problem = tl_json_remedy(&reading);
    tl_reading_release(&reading);
    TL_RELEASE(posted.body);
    return ok ? action : TL_REFUSE;
}

/* Stores nothing. On a shared database its commit waits for the standby, and so vouches for all that came before. */
enum tl_action tl_post_confirm(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    bool ok = tl_check_exists(draft, error) && acknowledge(request, draft, &(struct tl_reading){0}, false, error);
    return ok ? TL_LEAVE : TL_REFUSE;
}

struct export
{
    struct tl_stream stream;
    struct tl_timeline file;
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
    tl_timeline_release(&((struct export *)stream)->file);
    free(stream);
}

bool tl_get_records(struct tl_request *request, struct tl_error *error)
{
    bool as_file = tl_prefers(request, MHD_HTTP_HEADER_ACCEPT, TL_TKL_TYPE, TL_LINES_TYPE);
    int64_t after = 0;
    if (!tl_integer_argument(request, "after", 0, TL_MAX_VALUE, &after, error))
        return false;
    if (as_file && after > 0)
        return tl_fail(error, TL_BAD_REQUEST, "a .tkl is a whole match; leave out after, or ask for " TL_LINES_TYPE);
    struct tl_timeline file = as_file ? tl_timeline_empty() : tl_timeline_copy(&request->match->timeline);
    struct export *export = NULL;
    if ((as_file && !tl_export_match(request->server->store, request->match, &file, &request->is_stale, error)) ||
        ((export = malloc(sizeof *export)) == NULL && !tl_no_memory(error))) {
        tl_timeline_release(&file);
        return false;
    }
    *export = (struct export){{.next = as_file ? next_block : next_line, .close = close_export}, file};
    tl_file_writer_begin(&export->writer, &export->file, error);
    tl_walk_begin(&export->writer.walk, &export->file, tl_cursor_after(&file, after), error);
    return tl_reply_stream(request, as_file ? TL_TKL_TYPE : TL_LINES_TYPE, &export->stream, error);
}
