/* Questions about one match, and deleting it. */
#include "base/error.h"
#include "formats/answers/chapters.h"
#include "formats/answers/warnings.h"
#include "formats/beside/doubts.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/seeker.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/attached/extras.h"
#include "store/attached/sets.h"
#include "store/attached/versions.h"
#include "timeline/ingest/thin.h"

bool tl_get_summary(struct tl_request *request, struct tl_error *error)
{
    const struct tl_match *match = request->match;
    json_t *doubts = tl_doubts_of(match);
    json_t *warnings = tl_json_summary_warnings(&match->timeline, doubts, match->version, error);
    int64_t open_doubts = tl_count_open_doubts(doubts, match->version);
    json_decref(doubts);
    if (warnings == NULL)
        return false;
    json_t *summary = tl_with_extras(tl_json_summary(match->id, match->next_seq, &match->timeline),
                                     tl_text_of(tl_match_document(match, TL_EXTRAS)));
    json_object_set_new(summary, "doubts", json_integer(open_doubts));
    json_object_set_new(summary, "version", json_integer(match->version));
    json_object_set_new(summary, "warnings", warnings);
    json_object_set_new(summary, "original", tl_json_original(match));
    return tl_reply_json(request, summary, error);
}

bool tl_get_durations(struct tl_request *request, struct tl_error *error)
{
    return tl_reply_json(request, tl_json_durations_of(&request->match->timeline), error);
}

static json_t *next_item(struct tl_list *list)
{
    return tl_next_item(&list->listing);
}

/* The route's last word names the list. */
bool tl_get_list(struct tl_request *request, struct tl_error *error)
{
    const char *name = strrchr(request->route->path, '/') + 1;
    struct tl_list list = {.key = name, .next = next_item, .listing.kind = tl_list_named(name)};
    if (tl_seeker_for_request(request, &list.seeker, error))
        return tl_reply_list(request, list, error);
    tl_seeker_end(&list.seeker);
    return false;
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
    self->intervals.spreads = tl_is_thinned(timeline);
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
    return tl_add_chapter_points(&self->chapters, &request->match->timeline, set->annotations, error);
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
