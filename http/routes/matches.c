/* Questions about one match, and deleting it. */
#include "base/error.h"
#include "formats/answers/chapters.h"
#include "formats/answers/warnings.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/extras.h"
#include "http/routes/handlers.h"
#include "store/attached/sets.h"
#include "timeline/ingest/thin.h"
#include "timeline/query/periods.h"
#include "timeline/query/spans.h"

bool tl_get_summary(struct tl_request *request, struct tl_error *error)
{
    const struct tl_match *match = request->match;
    json_t *warnings = tl_json_summary_warnings(&match->timeline, error);
    if (warnings == NULL)
        return false;
    json_t *summary =
        tl_with_extras(tl_json_summary(match->id, match->next_seq, &match->timeline), tl_extras_of(match));
    json_object_set_new(summary, "version", json_integer(match->version));
    json_object_set_new(summary, "warnings", warnings);
    json_object_set_new(summary, "original", tl_json_original(match));
    return tl_reply_json(request, summary, error);
}

bool tl_get_durations(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_json(request, tl_json_durations_of(&request->match->timeline), error);
}

static bool reply_with_links(struct tl_request *request, struct tl_list list, struct tl_error *error)
{
    if (tl_seeker_for_request(request, &list.seeker, error))
        return tl_reply_list(request, list, error);
    tl_seeker_end(&list.seeker);
    return false;
}

static json_t *next_span(struct tl_list *list)
{
    struct tl_span span;
    return tl_next_span(&list->lookup, &list->cursor, &span) ? tl_json_span(&span) : NULL;
}

bool tl_get_spans(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_list(request, (struct tl_list){.key = "spans", .next = next_span}, error);
}

static json_t *next_mark(struct tl_list *list)
{
    struct tl_mark mark;
    return tl_next_mark(&list->lookup, &list->cursor, &mark)
               ? tl_with_video(&list->seeker, mark.at.instant, tl_json_mark(&mark))
               : NULL;
}

bool tl_get_marks(struct tl_request *request, struct tl_error *error)
{
    return reply_with_links(request, (struct tl_list){.key = "marks", .next = next_mark}, error);
}

static json_t *next_period(struct tl_list *list)
{
    struct tl_period period;
    return tl_next_period(&list->lookup, &list->cursor, &period)
               ? tl_with_video(&list->seeker, period.start.instant, tl_json_period(&period))
               : NULL;
}

bool tl_get_periods(struct tl_request *request, struct tl_error *error)
{
    return reply_with_links(request, (struct tl_list){.key = "periods", .next = next_period}, error);
}

static json_t *next_pause(struct tl_list *list)
{
    struct tl_span pause;
    if (!tl_next_pause(&list->lookup, &list->cursor, &pause))
        return NULL;
    tl_tally_pause(&list->pauses, &pause);
    return tl_json_span(&pause);
}

static json_t *pause_totals(struct tl_list *list)
{
    return tl_json_pause_totals(&list->pauses);
}

bool tl_get_pauses(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_list(request, (struct tl_list){.key = "pauses", .next = next_pause, .more_fields = pause_totals},
                         error);
}

struct interval_stream {
    struct tl_stream stream;
    struct tl_intervals intervals;
};

static bool next_of_intervals(struct tl_stream *stream, tl_bytes *out)
{
    struct tl_intervals *intervals = &((struct interval_stream *)stream)->intervals;
    stream->done = !tl_intervals_step(intervals);
    if (!stream->done || intervals->lookup.failed)
        return !intervals->lookup.failed;
    json_t *buckets = json_array();
    for (size_t i = 0; i < intervals->buckets.count; i++)
        json_array_append_new(buckets, tl_json_bucket(&intervals->buckets.items[i]));
    return (tl_json_write(json_pack("{so}", "buckets", buckets), out) && TL_APPEND(*out, "\n", 1)) ||
           tl_no_memory(intervals->lookup.error);
}

static void close_intervals(struct tl_stream *stream)
{
    tl_intervals_end(&((struct interval_stream *)stream)->intervals);
    free(stream);
}

bool tl_get_intervals(struct tl_request *request, struct tl_error *error)
{
    enum { USUAL_BUCKETS = 200, MOST_BUCKETS = 10000 };
    const struct tl_timeline *timeline = &request->match->timeline;
    struct tl_durations durations;
    tl_durations_of(timeline, &durations);
    int64_t count = USUAL_BUCKETS;
    int64_t from_us = 0;
    int64_t to_us = durations.recorded_us;
    struct interval_stream *self = malloc(sizeof *self);
    if (self == NULL)
        return tl_no_memory(error);
    *self = (struct interval_stream){{.next = next_of_intervals, .close = close_intervals}};
    bool ok = tl_reply_stream(request, TL_JSON_TYPE, &self->stream, error) &&
              tl_integer_argument(request, "buckets", 1, MOST_BUCKETS, &count, error) &&
              tl_integer_argument(request, "from_us", 0, TL_MAX_VALUE, &from_us, error) &&
              tl_integer_argument(request, "to_us", from_us, TL_MAX_VALUE, &to_us, error) &&
              tl_intervals_begin(&self->intervals, timeline, from_us, to_us, count, error);
    self->intervals.spreads = tl_thinning_of(timeline, &(struct tl_thinning){0});
    return ok;
}

struct chapter_stream {
    struct tl_stream stream;
    struct tl_chapters chapters;
    size_t next;
    struct tl_request *request;
    struct tl_set *sets[TL_MAX_SETS]; /* They have the labels of some chapters. */
    size_t set_count;
};

static bool next_chapter(struct tl_stream *stream, tl_bytes *out)
{
    struct chapter_stream *self = (struct chapter_stream *)stream;
    stream->done = self->next + 1 == self->chapters.list.count;
    return tl_write_chapter(&self->chapters, self->next++, out) || tl_no_memory(&self->request->job.error);
}

static void close_chapters(struct tl_stream *stream)
{
    struct chapter_stream *self = (struct chapter_stream *)stream;
    while (self->set_count > 0)
        tl_set_release(self->sets[--self->set_count]);
    TL_RELEASE(self->chapters.list);
    TL_RELEASE(self->chapters.points);
    free(self);
}

static bool add_set(void *context, const char *name, struct tl_error *error)
{
    struct chapter_stream *self = context;
    struct tl_request *request = self->request;
    if (self->set_count == TL_MAX_SETS)
        return tl_fail(error, TL_BAD_REQUEST, "from names over %d sets; name each once", TL_MAX_SETS);
    struct tl_set *set = tl_read_set(request->server->store, request->match, name, &request->is_stale, error);
    if (set == NULL)
        return false;
    self->sets[self->set_count++] = set;
    for (size_t i = 0; i < set->annotations.count; i++) {
        const struct tl_annotation *annotation = &set->annotations.items[i];
        struct tl_chapter_point point = {tl_find_instant(&request->match->timeline, annotation->instant),
                                         annotation->label};
        if (point.place != TL_UNKNOWN && !TL_PUSH(self->chapters.points, point))
            return tl_no_memory(error);
    }
    return true;
}

bool tl_get_chapters(struct tl_request *request, struct tl_error *error)
{
    struct chapter_stream *self = malloc(sizeof *self);
    if (self == NULL)
        return tl_no_memory(error);
    *self = (struct chapter_stream){{.next = next_chapter, .close = close_chapters}, .request = request};
    request->reply.stream = &self->stream;
    struct tl_seeker seeker = {0};
    bool ok = tl_read_chapter_format(tl_argument(request, "format"), &self->chapters.format, error) &&
              tl_read_chapter_sources(tl_argument(request, "from"), &self->chapters, add_set, self, error) &&
              tl_seeker_for_request(request, &seeker, error) &&
              tl_list_chapters(&request->match->timeline, seeker.link.video, &self->chapters, error);
    tl_seeker_end(&seeker);
    const char *type = self->chapters.format == TL_WEBVTT ? "text/vtt; charset=utf-8" : "text/plain; charset=utf-8";
    return ok && tl_reply_stream(request, type, &self->stream, error);
}

enum tl_action tl_delete_match(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    (void)request;
    return tl_check_exists(draft, error) ? TL_DELETE : TL_REFUSE;
}
