#include "bindings/bridge/bridge.h"

#include "bindings/bridge/answer.h"
#include "formats/answers/chapters.h"
#include "formats/answers/file.h"
#include "formats/answers/lists.h"
#include "formats/records/formats.h"
#include "formats/text/gzip.h"
#include "formats/text/json.h"
#include "timeline/model/walk.h"
#include "timeline/tkl/file_scan.h"

enum { MOST_FILE_BYTES = 1 << 30 };

void tl_bridge_init(tl_ask_zone *ask_zone)
{
    tl_zones_init(ask_zone);
}

void tl_bridge_free(void *memory)
{
    free(memory);
}

/* They come as an array of [name, value], since some may repeat. */
static bool set_options(struct tl_log_options *options, const json_t *pairs, struct tl_error *error)
{
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const char *name = json_string_value(json_array_get(json_array_get(pairs, i), 0));
        if (name == NULL || tl_log_option_named(name) == NULL)
            return tl_fail(error, TL_BAD_REQUEST,
                           "a log has no option \"%.48s\"; use those of the command line, such as zone or column",
                           name != NULL ? name : "");
        if (!tl_set_log_option(options, name, json_string_value(json_array_get(json_array_get(pairs, i), 1)), error))
            return false;
    }
    return true;
}

static bool read_file(struct tl_reading *reading, const char *name, struct tl_slice bytes, struct tl_error *error)
{
    tl_bytes plain = {0};
    struct tl_input input = {bytes};
    bool ok = !tl_has_gzip_magic(bytes) || tl_gunzip(bytes, MOST_FILE_BYTES, &plain, &input.is_cut, error);
    if (tl_has_gzip_magic(bytes))
        input.window = (struct tl_slice){(const char *)plain.items, plain.count};
    ok = ok && tl_read_file(reading, tl_format_of_file(name, input.window), &input, error);
    TL_RELEASE(plain);
    return ok;
}

static json_t *notes_on(struct tl_reading *reading)
{
    if (reading->batch.draft->cut_bytes > 0)
        tl_warn(reading, "cut", "the file ends in an unfinished write, which was passed over");
    return json_pack("{so so so}", "ignored", tl_json_ignored(reading), "warnings",
                     reading->warnings != NULL ? json_incref(reading->warnings) : json_array(), "matches",
                     reading->matches != NULL ? json_incref(reading->matches) : json_array());
}

char *tl_bridge_read(struct tl_timeline *timeline, const char *name, const char *bytes, size_t length,
                     const char *options)
{
    struct tl_error error;
    tl_bridge_begin();
    struct tl_timeline draft = tl_timeline_copy(timeline);
    struct tl_reading reading = {.batch.draft = &draft};
    json_t *pairs = tl_json_parse_all(tl_slice_of(options), &error);
    bool ok = pairs != NULL && set_options(&reading.adapter.options, pairs, &error) &&
              read_file(&reading, name, (struct tl_slice){bytes, length}, &error) &&
              (!tl_is_empty(&draft) ||
               tl_fail(&error, TL_EMPTY_BATCH, "it has no whole record; wait for its recorder, or use another copy"));
    json_t *notes = ok ? notes_on(&reading) : NULL;
    tl_timeline_adopt(timeline, &draft, ok);
    tl_reading_release(&reading);
    json_decref(pairs);
    return tl_bridge_answer(notes, &error);
}

static json_t *give_video(const void *description, const char *name, struct tl_error *error)
{
    (void)name;
    return tl_json_parse_all(tl_slice_of(description), error);
}

static json_t *seek(struct tl_seeker *seeker, json_t *arguments)
{
    struct tl_question question = {0};
    json_t *answer = NULL;
    if (tl_question_add_object(&question, arguments, seeker->lookup.error) &&
        tl_question_finish(&question, seeker->lookup.error))
        tl_seeker_answer(seeker, &question, &answer);
    return answer;
}

static json_t *chapters(struct tl_seeker *seeker, const json_t *arguments)
{
    tl_bytes text = {0};
    bool ok = tl_write_file_chapters(seeker, 1, tl_text_at(arguments, "format"), tl_text_at(arguments, "from"), &text);
    json_t *answer = ok ? json_stringn((const char *)text.items, text.count) : NULL;
    TL_RELEASE(text);
    return answer;
}

/* They go as a string of JSON, so that the numbers in their data reach the package as they were written. */
static json_t *annotations(struct tl_seeker *seeker, const char *set)
{
    tl_bytes text = {0};
    json_t *answer =
        tl_write_file_annotations(seeker, set, &text) ? json_stringn((const char *)text.items, text.count) : NULL;
    TL_RELEASE(text);
    return answer;
}

static json_t *answer_to(struct tl_seeker *seeker, struct tl_slice route, json_t *arguments)
{
    const struct tl_timeline *timeline = seeker->lookup.timeline;
    struct tl_error *error = seeker->lookup.error;
    if (tl_slice_is(route, "seek"))
        return seek(seeker, arguments);
    if (tl_text_at(arguments, "in") != NULL && !tl_seeker_use_video(seeker, tl_text_at(arguments, "in")))
        return NULL;
    if (tl_accept(&route, "annotations/"))
        return annotations(seeker, route.at);
    if (tl_accept(&route, "videos/"))
        return tl_video_in(timeline, route.at, error);
    return route.length == 0                 ? tl_json_file_summary(timeline, error)
           : tl_slice_is(route, "durations") ? tl_json_durations_of(timeline)
           : tl_slice_is(route, "versions")  ? tl_json_file_versions(timeline, error)
           : tl_slice_is(route, "chapters")  ? chapters(seeker, arguments)
           : tl_slice_is(route, "entries")   ? json_integer(tl_cursor_at_end(timeline).entries)
                                             : tl_json_list(seeker, route.at);
}

char *tl_bridge_ask(const struct tl_timeline *timeline, const char *route, const char *arguments, const char *video)
{
    struct tl_error error;
    tl_bridge_begin();
    struct tl_seeker seeker = {tl_lookup_for_seeks(timeline, &error), strcmp(video, "null") != 0 ? give_video : NULL,
                               video};
    json_t *object = tl_json_parse_all(tl_slice_of(arguments), &error);
    json_t *answer = object != NULL ? answer_to(&seeker, tl_slice_of(route), object) : NULL;
    tl_seeker_end(&seeker);
    json_decref(object);
    return tl_bridge_answer(answer, &error);
}
