/* Sets of annotations: what somebody else knows about a match. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "formats/records/annotation_reading.h"
#include "formats/records/formats.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/batch.h"
#include "http/request/headers.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/seeker.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/attached/extras.h"
#include "store/attached/sets.h"
#include "timeline/query/position.h"

/* Writing */

bool tl_has_set(const struct tl_match *match, const char *name)
{
    return tl_set_state_of(match, name, &(struct tl_set_state){0});
}

static bool read_table_options(const struct tl_request *request, struct tl_annotation_reading *self,
                               struct tl_error *error)
{
    for (size_t i = 0; i < request->argument_count; i++) {
        const struct tl_argument *argument = &request->arguments[i];
        if (strcmp(argument->name, "by") == 0 && !tl_add_seek_column(&self->columns, argument->value, error))
            return false;
    }
    self->label_column = tl_argument(request, "label");
    return tl_flag_argument(request, "snap", &self->columns.snaps, error) &&
           (self->columns.count == 0 || tl_check_seek_columns(&self->columns, error));
}

static bool read_body(const struct tl_request *request, const struct tl_posted *posted,
                      struct tl_annotation_reading *self, struct tl_error *error)
{
    struct tl_input input = {.window = {(const char *)posted->body.items, posted->body.count}};
    bool is_table = posted->format == &TL_CSV;
    if (!tl_has_rows(posted->format))
        return tl_fail(error, TL_BAD_MEDIA_TYPE,
                       "a timeline or a game's file holds no annotations; give them as JSON or CSV");
    if (!is_table && request->argument_count > (tl_argument(request, "seq") != NULL))
        return tl_fail(error, TL_BAD_REQUEST,
                       "by, label and snap go only with CSV; in JSON, each annotation has its own at and label");
    /* An empty PUT is more likely a pipeline that failed than a wish to empty the set. */
    if (posted->body.count == 0)
        return tl_fail(error, TL_EMPTY_BATCH, "the body is empty; give the annotations, or [] for none");
    return read_table_options(request, self, error) &&
           tl_read_text(&self->reading,
                        &(struct tl_format){.read = is_table ? tl_read_csv_annotations : tl_read_json_annotations},
                        &input, error);
}

/* The seeks are made here, and not in the job. What they find stays recorded, whatever is appended meanwhile. */
bool tl_prepare_annotations(struct tl_request *request, struct tl_error *error)
{
    struct tl_annotation_reading self = {.seeker = tl_seeker_of(request->match, error), .columns.option = "by"};
    struct tl_posted posted = {0};
    struct tl_set_state state;
    tl_set_state_of(request->match, request->name, &state);
    enum tl_action action = tl_take_batch(request, state.next_seq, (uint64_t)state.last_body, &posted, error);
    bool ok = action == TL_LEAVE || (action == TL_WRITE && read_body(request, &posted, &self, error));
    request->prepared = (struct tl_prepared){self.batch, posted.hash, tl_json_ignored(&self.reading)};
    tl_reading_release(&self.reading);
    tl_seeker_end(&self.seeker);
    TL_RELEASE(posted.body);
    return ok;
}

static bool check_same_match(const struct tl_request *request, const struct tl_match *draft, struct tl_error *error)
{
    return draft->incarnation == request->match->incarnation ||
           tl_fail(error, TL_NO_SUCH_MATCH,
                   "the match was deleted as the annotations were read; send them again if it is back");
}

static bool acknowledge(struct tl_request *request, const struct tl_set_state *state, bool duplicate,
                        struct tl_error *error)
{
    return tl_reply_json(request,
                         json_pack("{sI sO sb sI}", "count", (json_int_t)state->count, "ignored",
                                   request->prepared.ignored, "duplicate", duplicate, "next_seq",
                                   (json_int_t)state->next_seq),
                         error);
}

enum tl_action tl_put_annotations(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_set_state state = {0};
    bool ok = check_same_match(request, draft, error) && tl_match_drop_set(draft, request->name, error) &&
              tl_match_add_to_set(draft, request->name, &state, &request->prepared.annotations, error) &&
              acknowledge(request, &state, false, error);
    return ok ? TL_WRITE : TL_REFUSE;
}

enum tl_action tl_post_annotations(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    struct tl_set_state state;
    if (!check_same_match(request, draft, error))
        return TL_REFUSE;
    tl_set_state_of(draft, request->name, &state);
    enum tl_action action =
        tl_judge_seq(request, state.next_seq, (uint64_t)state.last_body, request->prepared.body_hash, error);
    bool ok = action != TL_REFUSE;
    if (action == TL_WRITE) {
        state.next_seq++;
        state.last_body = (int64_t)request->prepared.body_hash;
        ok = request->prepared.annotations.count > 0
                 ? tl_match_add_to_set(draft, request->name, &state, &request->prepared.annotations, error)
                 : tl_fail(error, TL_EMPTY_BATCH, "there are no annotations in it; give at least one");
    }
    return ok && acknowledge(request, &state, action == TL_LEAVE, error) ? action : TL_REFUSE;
}

enum tl_action tl_delete_annotations(struct tl_request *request, struct tl_match *draft, struct tl_error *error)
{
    bool ok = tl_check_exists(draft, error) &&
              (tl_has_set(draft, request->name) || tl_no_such_set(request->name, error)) &&
              tl_match_drop_set(draft, request->name, error);
    return ok ? TL_WRITE : TL_REFUSE;
}

/* Reading */

bool tl_get_sets(struct tl_request *request, struct tl_error *error)
{
    json_t *digests = tl_extras_of_kind(request->match, "annotations");
    json_t *sets = json_array();
    const char *name;
    json_t *digest;
    json_object_foreach(digests, name, digest)
    {
        struct tl_set_state state;
        tl_set_state_of(request->match, name, &state);
        json_array_append_new(sets, json_pack("{ss sI sI}", "name", name, "count", (json_int_t)state.count, "next_seq",
                                              (json_int_t)state.next_seq));
    }
    json_decref(digests);
    return tl_reply_json(request, json_pack("{so}", "sets", sets), error);
}

struct page {
    struct tl_stream stream;
    struct tl_set *set;
    struct tl_seeker seeker;
    bool as_lines; /* Then each is written as it could be sent again. */
    int64_t from_us, to_us, limit;
    const char *label;
    size_t next;
    int64_t written, last_number;
};

/* Moves on to the next that was asked for, and gives its place. An earlier version may end before some. */
static int64_t find_next(struct page *page)
{
    const struct tl_timeline *timeline = page->seeker.lookup.timeline;
    for (; page->next < page->set->annotations.count; page->next++) {
        const struct tl_annotation *annotation = &page->set->annotations.items[page->next];
        int64_t place = tl_find_instant(timeline, annotation->instant);
        if (place == TL_UNKNOWN || (page->label != NULL && !tl_same_label(page->label, annotation->label)))
            continue;
        int64_t recorded_us = tl_recorded_before(tl_epoch_at(timeline, place), place);
        if (recorded_us >= page->from_us)
            return recorded_us <= page->to_us ? place : TL_UNKNOWN;
    }
    return TL_UNKNOWN;
}

static bool write_next(struct page *page, int64_t place, tl_bytes *out)
{
    const struct tl_annotation *annotation = &page->set->annotations.items[page->next++];
    page->last_number = annotation->number;
    page->written++;
    if (page->as_lines)
        return tl_write_annotation(json_pack("{so}", "at", tl_json_instant(annotation->instant)), annotation, out) &&
               TL_APPEND(*out, "\n", 1);
    struct tl_position position = tl_describe(&page->seeker.lookup, place);
    return TL_APPEND(*out, ",", page->written > 1) &&
           tl_write_annotation(tl_with_video(&page->seeker, annotation->instant, tl_json_position(&position)),
                               annotation, out);
}

static bool next_piece(struct tl_stream *stream, tl_bytes *out)
{
    struct page *page = (struct page *)stream;
    int64_t place = find_next(page);
    bool ok = page->as_lines || page->written > 0 || tl_append_text(out, "{\"annotations\":[");
    stream->done = place == TL_UNKNOWN || page->written == page->limit;
    if (!stream->done)
        ok = ok && write_next(page, place, out);
    else if (!page->as_lines)
        ok =
            ok && tl_end_json_array(json_pack("{so?}", "next",
                                              place != TL_UNKNOWN ? json_sprintf("%" PRId64, page->last_number) : NULL),
                                    out);
    return !page->seeker.lookup.failed && (ok || tl_no_memory(page->seeker.lookup.error));
}

static void close_page(struct tl_stream *stream)
{
    struct page *page = (struct page *)stream;
    tl_set_release(page->set);
    tl_seeker_end(&page->seeker);
    free(page);
}

/* `after` is the number of the last annotation of the page before, which later additions to the set do not change. */
static bool read_range(const struct tl_request *request, struct page *page, struct tl_error *error)
{
    int64_t after = TL_UNKNOWN;
    if (!tl_integer_argument(request, "from_us", 0, TL_MAX_VALUE, &page->from_us, error) ||
        !tl_integer_argument(request, "to_us", page->from_us, TL_MAX_VALUE, &page->to_us, error) ||
        !tl_integer_argument(request, "limit", 1, TL_MAX_ANNOTATIONS, &page->limit, error) ||
        !tl_integer_argument(request, "after", 0, TL_MAX_VALUE, &after, error))
        return false;
    for (size_t i = 0; after != TL_UNKNOWN && page->next == 0 && i < page->set->annotations.count; i++)
        page->next = page->set->annotations.items[i].number == after ? i + 1 : 0;
    return after == TL_UNKNOWN || page->next > 0 ||
           tl_fail(error, TL_BAD_REQUEST,
                   "after is not from this set, which may have been replaced; start again without it");
}

bool tl_get_annotations(struct tl_request *request, struct tl_error *error)
{
    struct page *page = malloc(sizeof *page);
    if (page == NULL)
        return tl_no_memory(error);
    *page = (struct page){{.next = next_piece, .close = close_page},
                          .to_us = TL_MAX_VALUE,
                          .limit = TL_MAX_ANNOTATIONS,
                          .label = tl_argument(request, "label")};
    request->reply.stream = &page->stream;
    page->as_lines = tl_prefers(request, MHD_HTTP_HEADER_ACCEPT, TL_LINES_TYPE, TL_JSON_TYPE);
    page->set = tl_read_set(request->server->store, request->match, request->name, &request->is_stale, error);
    return page->set != NULL && tl_seeker_for_request(request, &page->seeker, error) &&
           read_range(request, page, error) &&
           tl_reply_stream(request, page->as_lines ? TL_LINES_TYPE : TL_JSON_TYPE, &page->stream, error);
}
