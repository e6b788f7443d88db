/* Seeking: one query in the URL, or many in a body, as objects or as arrays. */
#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/answers/quick_query.h"
#include "formats/answers/seek_arrays.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/body.h"
#include "http/request/reply.h"
#include "http/request/seeker.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/attached/extras.h"

enum { MOST_QUERY_BYTES = 2048 };

/* A query's own `snap` or `in` goes before the URL's. */
static bool add_arguments(const struct tl_request *request, struct tl_question *question, struct tl_error *error)
{
    unsigned own = question->given;
    for (const struct tl_argument *argument = request->arguments;
         argument < request->arguments + request->argument_count; argument++) {
        bool is_overridden = own & (strcmp(argument->name, "in") == 0 ? TL_ASKS_IN : TL_ASKS_SNAP);
        if (!is_overridden && !tl_question_add(question, argument->name, tl_slice_of(argument->value), error))
            return false;
    }
    return true;
}

/* A seek by the HUD clock may look at every setting, and one by frame or session at every epoch. */
bool tl_is_slow_seek(const struct tl_request *request)
{
    enum { QUICK_SCENES = 1000, QUICK_EPOCHS = 8 };
    const struct tl_timeline *timeline = &request->match->timeline;
    return (timeline->scenes.count > QUICK_SCENES && strstr(request->target, "hud") != NULL) ||
           (tl_epoch_count(timeline) > QUICK_EPOCHS && strstr(request->target, "epoch=") == NULL);
}

bool tl_get_seek(struct tl_request *request, struct tl_error *error)
{
    struct tl_question question = {0};
    if (!add_arguments(request, &question, error) || !tl_question_finish(&question, error))
        return false;
    struct tl_seeker seeker = tl_seeker_of(request->match, error);
    bool found = tl_seeker_write(&seeker, &question, &request->reply.body, &request->reply.problem);
    tl_seeker_end(&seeker);
    return found && tl_reply_bytes(request, TL_JSON_TYPE, "\n", 1, error);
}

/* The body is parsed twice, once to check it and once as the answers go out, so that no query is held parsed. */
struct bulk {
    struct tl_stream stream;
    const struct tl_request *request;
    struct tl_seeker seeker;
    struct tl_input input;
    int64_t number;
};

/* An element of the body, which is quick if it has no `object`. */
struct element {
    struct tl_quick_query quick;
    json_t *object; /* For the caller to release. */
};

static bool next_element(struct tl_input *input, int64_t number, struct element *element, bool *ended,
                         struct tl_error *error)
{
    size_t length = 0;
    element->object = NULL;
    *ended = false;
    if (!tl_json_before_element(input, number, ended, error))
        return tl_fail_at_line(error, number);
    if (*ended)
        return true;
    if (tl_scan_quick_query(input->window, &element->quick))
        length = element->quick.length;
    else if ((element->object = tl_json_parse(input->window, &length, error)) == NULL)
        return tl_fail_at_line(error, number);
    tl_input_skip(input, length);
    return true;
}

static bool check_queries(struct tl_input input, struct tl_error *error)
{
    for (int64_t number = 1;; number++) {
        size_t left = input.window.length;
        struct element element;
        bool ended;
        bool ok = next_element(&input, number, &element, &ended, error);
        json_decref(element.object);
        if (!ok || ended)
            return ok;
        if (number > TL_MAX_SEEKS || left - input.window.length > MOST_QUERY_BYTES) {
            tl_error_set(error, TL_TOO_LARGE,
                         "a request holds at most 100,000 queries, of 2 KiB each; send fewer or less");
            return tl_fail_at_line(error, number);
        }
    }
}

/* False if memory runs out. */
static bool write_answer(struct bulk *bulk, const struct element *element, tl_bytes *out)
{
    struct tl_error *error = bulk->seeker.lookup.error;
    struct tl_question question;
    json_t *problem;
    tl_question_clear(&question, 0);
    if (!(element->object != NULL ? tl_question_add_object(&question, element->object, error)
                                  : tl_question_add_quick(&question, &element->quick, error)) ||
        !add_arguments(bulk->request, &question, error) || !tl_question_finish(&question, error))
        return tl_json_write(tl_json_problem(error), out);
    return tl_seeker_write(&bulk->seeker, &question, out, &problem) || tl_json_write(problem, out);
}

static bool next_answer(struct tl_stream *stream, tl_bytes *out)
{
    struct bulk *bulk = (struct bulk *)stream;
    struct tl_error *error = bulk->seeker.lookup.error;
    struct element element;
    if (!next_element(&bulk->input, ++bulk->number, &element, &stream->done, error))
        return false;
    bool ok = (bulk->number > 1 || tl_append_text(out, "{\"answers\":[")) &&
              (stream->done ? TL_APPEND(*out, "]}\n", 3)
                            : TL_APPEND(*out, ",", bulk->number > 1) && write_answer(bulk, &element, out));
    json_decref(element.object);
    return !bulk->seeker.lookup.failed && (ok || tl_no_memory(error));
}

static void close_bulk(struct tl_stream *stream)
{
    struct bulk *bulk = (struct bulk *)stream;
    tl_seeker_end(&bulk->seeker);
    free(bulk);
}

bool tl_post_seeks(struct tl_request *request, struct tl_error *error)
{
    struct bulk *bulk = malloc(sizeof *bulk);
    if (bulk == NULL)
        return tl_no_memory(error);
    *bulk = (struct bulk){{.next = next_answer, .close = close_bulk}, request, tl_seeker_of(request->match, error)};
    request->reply.stream = &bulk->stream;
    request->keeps_body = true;
    struct tl_question defaults = {0};
    return add_arguments(request, &defaults, error) &&
           (!(defaults.given & TL_ASKS_IN) || tl_seeker_use_video(&bulk->seeker, defaults.in)) &&
           tl_json_body(request, &bulk->input.window, error) && check_queries(bulk->input, error) &&
           tl_reply_stream(request, TL_JSON_TYPE, &bulk->stream, error);
}

struct mapping {
    struct tl_stream stream;
    struct tl_seek_arrays arrays;
    const struct tl_timeline *timeline;
    struct tl_error *error;
};

static bool next_cells(struct tl_stream *stream, tl_bytes *out)
{
    struct mapping *mapping = (struct mapping *)stream;
    bool ok = tl_write_seek_arrays(&mapping->arrays, mapping->timeline, out, mapping->error);
    stream->done = mapping->arrays.is_written;
    return ok;
}

static void close_mapping(struct tl_stream *stream)
{
    tl_seek_arrays_release(&((struct mapping *)stream)->arrays);
    free(stream);
}

bool tl_post_map(struct tl_request *request, struct tl_error *error)
{
    struct tl_slice body;
    bool snaps = false;
    if (!tl_flag_argument(request, "snap", &snaps, error) || !tl_json_body(request, &body, error))
        return false;
    struct mapping *mapping = malloc(sizeof *mapping);
    if (mapping == NULL)
        return tl_no_memory(error);
    *mapping = (struct mapping){
        {.next = next_cells, .close = close_mapping}, {.flags = snaps ? TL_SNAP : 0}, &request->match->timeline, error};
    request->reply.stream = &mapping->stream;
    /* The arrays' memory grows with the body's size, so the body stays counted while a slow client reads. */
    request->keeps_body = true;
    return tl_read_seek_arrays(&mapping->arrays, body, tl_argument(request, "to"), error) &&
           tl_reply_stream(request, TL_JSON_TYPE, &mapping->stream, error);
}
