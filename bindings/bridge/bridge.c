#include "bindings/bridge/bridge.h"

#include "bindings/bridge/answer.h"
#include "formats/answers/lists.h"
#include "formats/answers/seeker.h"
#include "formats/answers/warnings.h"
#include "formats/records/formats.h"
#include "formats/text/gzip.h"
#include "formats/text/json.h"
#include "timeline/model/walk.h"
#include "timeline/tkl/file_scan.h"

enum { MOST_FILE_BYTES = 1 << 30 };

void tl_bridge_init(tl_ask_zone *ask_zone)
{
    tl_json_init();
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
        if (!tl_is_log_option(name))
            return tl_fail(error, TL_BAD_REQUEST,
                           "a log has no option \"%.48s\"; use those of the command line, such as zone or column",
                           name);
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

static json_t *seek(const struct tl_timeline *timeline, const char *arguments, const char *video,
                    struct tl_error *error)
{
    struct tl_seeker seeker = {tl_lookup_for_seeks(timeline, error), give_video, video};
    struct tl_question question = {0};
    json_t *answer = NULL;
    json_t *object = tl_json_parse_all(tl_slice_of(arguments), error);
    if (object != NULL && tl_question_add_object(&question, object, error) && tl_question_finish(&question, error))
        tl_seeker_answer(&seeker, &question, &answer);
    tl_seeker_end(&seeker);
    json_decref(object);
    return answer;
}

char *tl_bridge_ask(const struct tl_timeline *timeline, const char *route, const char *arguments, const char *video)
{
    struct tl_error error;
    json_t *answer = *route == '\0'                    ? tl_json_file_summary(timeline, &error)
                     : strcmp(route, "seek") == 0      ? seek(timeline, arguments, video, &error)
                     : strcmp(route, "durations") == 0 ? tl_json_durations_of(timeline)
                     : strcmp(route, "entries") == 0   ? json_integer(tl_cursor_at_end(timeline).entries)
                                                       : tl_json_list(timeline, route, &error);
    return tl_bridge_answer(answer, &error);
}
