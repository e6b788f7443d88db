/* The fast paths give exactly what the plain ones give. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/answers/answers.h"
#include "formats/answers/position.h"
#include "formats/answers/question.h"
#include "formats/answers/quick_query.h"
#include "formats/records/formats.h"
#include "formats/records/quick_record.h"
#include "formats/text/json.h"
#include "tests/support.h"
#include "timeline/model/lookup.h"

static int64_t any_value(uint64_t *seed)
{
    int64_t size = draw(seed, INT64_C(1) << draw(seed, 54));
    return draw(seed, 8) == 0 ? TL_UNKNOWN : draw(seed, 4) == 0 ? -size : size;
}

static void a_written_position_is_its_json(void **state)
{
    (void)state;
    for (uint64_t seed = 0, round = 0; round < 20000; round++) {
        struct tl_position position = {
            .phase = (enum tl_phase)draw(&seed, 3), .paused = round & 1, .superseded = round & 2};
        int64_t *values[] = {&position.instant.epoch,  &position.instant.session.us,
                             &position.frame,          &position.match.us,
                             &position.logic.us,       &position.utc.us,
                             &position.recorded_frame, &position.next_frame,
                             &position.recorded_us,    &position.elapsed_us,
                             &position.hud.us};
        const char *const labels[] = {NULL, "", "round 1", "\"a\\b\"\n\x01", "r\xC3\xA9sum\xC3\xA9"};
        position.period = labels[draw(&seed, TL_COUNT(labels))];
        position.hud_label = labels[draw(&seed, TL_COUNT(labels))];
        for (size_t i = 0; i < TL_COUNT(values); i++)
            *values[i] = any_value(&seed);
        tl_bytes got = {0};
        tl_bytes want = {0};
        require(tl_write_position(&position, &got) && TL_PUSH(got, 0));
        require(tl_json_write(tl_json_position(&position), &want) && TL_PUSH(want, 0));
        assert_string_equal(got.items, want.items);
        TL_RELEASE(got);
        TL_RELEASE(want);
    }
}

/* Plain records, of which some have a character added, changed or dropped. */
static void write_records(uint64_t *seed, char *text, size_t size)
{
    static const char NOISE[] = "0019 \n\r\t,.-e[]{}\":";
    FILE *out = fmemopen(text, size, "w");
    int64_t frame = 0;
    int64_t time = draw(seed, 4) == 0 ? (int64_t[]){999999999990000, TL_MAX_VALUE - 30000}[draw(seed, 2)] : 0;
    for (int64_t records = 1 + draw(seed, 3); records > 0; records--) {
        int64_t times = draw(seed, 4);
        fprintf(out, "{\"frame\":%s%" PRId64 ",\"session_us\":%s", times % 2 ? " " : "", frame, times > 0 ? "[" : "");
        for (int64_t i = 0; i < times + (times == 0); i++, frame++)
            fprintf(out, "%s%" PRId64, i > 0 ? ", " : "", time += draw(seed, 20000));
        fprintf(out, "%s}%s", times > 0 ? "]" : "", records > 1 || draw(seed, 2) ? "\n" : "");
    }
    fclose(out);
    for (int64_t edits = draw(seed, 3); edits > 0; edits--) {
        char *at = text + draw(seed, (int64_t)strlen(text));
        int64_t adds = draw(seed, 2);
        int64_t drops = adds ? draw(seed, 2) : 1;
        memmove(at + adds, at + drops, strlen(at + drops) + 1);
        if (adds)
            *at = NOISE[draw(seed, sizeof NOISE - 1)];
    }
}

/* A reading that has a --column takes no fast path, and this one changes nothing else. */
static struct tl_error read_as(const struct tl_format *format, const char *text, bool through_jansson, uint64_t *digest)
{
    struct tl_timeline timeline = tl_timeline_empty();
    struct tl_reading reading = {.batch.draft = &timeline, .adapter.options.adapts = through_jansson};
    struct tl_error error = {0};
    tl_read_records(&reading, format, &(struct tl_input){.window = tl_slice_of(text)}, &error);
    *digest = timeline.digest + (uint64_t)reading.batch.records + (uint64_t)timeline.epoch.to_us;
    tl_reading_release(&reading);
    tl_timeline_release(&timeline);
    return error;
}

static void quick_records_are_taken_and_refused_as_any_other(void **state)
{
    (void)state;
    int plain = 0;
    for (uint64_t seed = 0, round = 0; round < 60000; round++) {
        char text[1024];
        uint64_t digests[2];
        const struct tl_format *format =
            (const struct tl_format *[]){&TL_JSON, &TL_JSON_LINES, &TL_JSON_VALUES}[round % 3];
        write_records(&seed, text, sizeof text);
        plain += tl_scan_quick_record(tl_slice_of(text), &(struct tl_quick_record){0});
        struct tl_error got = read_as(format, text, false, &digests[0]);
        struct tl_error want = read_as(format, text, true, &digests[1]);
        assert_string_equal(got.detail, want.detail);
        require(got.code == want.code && got.line == want.line && digests[0] == digests[1]);
    }
    require(plain > 15000 && plain < 50000);
}

static void a_quick_record_is_not_read_past_its_end(void **state)
{
    (void)state;
    struct tl_slice whole = tl_slice_of("{\"frame\": 12, \"session_us\": [34, 56]}");
    for (size_t length = 0; length <= whole.length; length++)
        require(tl_scan_quick_record((struct tl_slice){whole.at, length}, &(struct tl_quick_record){0}) ==
                (length == whole.length));
}

static void a_guessed_search_finds_the_frame_at_every_time(void **state)
{
    (void)state;
    enum { FRAMES = 2500 };
    static struct tl_record records[FRAMES];
    for (uint64_t seed = 0, round = 0; round < 12; round++) {
        for (int64_t frame = 0, time = 0; frame < FRAMES; frame++) {
            records[frame] =
                (struct tl_record){.has = TL_HAS_FRAME | TL_HAS_SESSION, .frame = frame, .session = {time}};
            time += draw(&seed, 200) < (int64_t)round ? draw(&seed, 1000000) : draw(&seed, 3) * 10;
        }
        struct tl_timeline *timeline = timeline_from((record_list){.items = records, .count = FRAMES}, FRAMES);
        struct tl_lookup lookup = tl_lookup_in(timeline, NULL);
        for (int64_t frame = 0; frame < FRAMES - 1; frame++) {
            int64_t time = records[frame].session.us;
            int64_t next = records[frame + 1].session.us;
            assert_number(tl_time_of_frame(&lookup, &timeline->epoch, frame), time);
            require(next == time || (tl_frame_at(&lookup, &timeline->epoch, time) == frame &&
                                     tl_frame_at(&lookup, &timeline->epoch, next - 1) == frame));
        }
        require(tl_lookup_end(&lookup));
        tl_timeline_free(timeline);
    }
}

static void a_quick_query_is_read_as_jansson_reads_it(void **state)
{
    (void)state;
    static const char *const NAMES[] = {
        "\"frame\"", "\"epoch\"", " \"match_ms\" ", "\"snap\"",        "\"period\"",
        "\"x\"",     "\"\"",      "frame",          "\"fr\\u0061me\"", "\"a_name_of_over_15_letters\"",
        "\"frame "};
    static const char *const VALUES[] = {
        "0", "-0", "-7", " 12 ", "012", "1.5", "1e3", "- 1", "", "99999999999999999", "99999999999999999999"};
    int plain_ones = 0;
    for (uint64_t seed = 0, round = 0; round < 60000; round++) {
        char text[200] = "{";
        for (int64_t left = draw(&seed, 4); left > 0; left--)
            snprintf(text + strlen(text), 50, "%s:%s%s", NAMES[draw(&seed, TL_COUNT(NAMES))],
                     VALUES[draw(&seed, TL_COUNT(VALUES))], left > 1 || draw(&seed, 9) == 0 ? "," : "}");
        struct tl_quick_query plain;
        struct tl_question quick = {0};
        struct tl_question slow = {0};
        struct tl_error errors[2] = {{TL_OK}};
        size_t used;
        if (!tl_scan_quick_query(tl_slice_of(text), &plain))
            continue;
        json_t *object = tl_json_parse(tl_slice_of(text), &used, NULL);
        assert_number((int64_t)json_object_size(object), (int64_t)plain.count);
        require(object != NULL && used == plain.length);
        require(tl_question_add_quick(&quick, &plain, &errors[0]) == tl_question_add_object(&slow, object, &errors[1]));
        require(quick.given == slow.given && quick.query.value == slow.query.value &&
                quick.query.epoch == slow.query.epoch && quick.query.clock == slow.query.clock &&
                quick.query.flags == slow.query.flags);
        assert_string_equal(quick.period, slow.period);
        assert_string_equal(errors[0].detail, errors[1].detail);
        json_decref(object);
        plain_ones++;
    }
    require(plain_ones > 1000);
}

static bool is_percentile(const int64_t *values, int64_t count, int64_t value, int64_t percent)
{
    int64_t below = 0;
    int64_t up_to = 0;
    for (int64_t i = 0; i < count; i++) {
        below += values[i] < value;
        up_to += values[i] <= value;
    }
    return below * 100 < count * percent && up_to * 100 >= count * percent;
}

static void counted_percentiles_are_the_nearest_rank(void **state)
{
    (void)state;
    for (uint64_t seed = 0, round = 0; round < 5000; round++) {
        int64_t values[300];
        int64_t count = 1 + draw(&seed, TL_COUNT(values));
        int64_t range = INT64_C(1) << draw(&seed, 54);
        for (int64_t i = 0; i < count; i++)
            values[i] = draw(&seed, round % 2 ? range : 1 + draw(&seed, range)) - range / 4;
        struct tl_spread spread = tl_spread_of(values, (size_t)count);
        require(is_percentile(values, count, spread.p50, 50) && is_percentile(values, count, spread.p95, 95));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_written_position_is_its_json),
        cmocka_unit_test(a_quick_query_is_read_as_jansson_reads_it),
        cmocka_unit_test(a_guessed_search_finds_the_frame_at_every_time),
        cmocka_unit_test(a_quick_record_is_not_read_past_its_end),
        cmocka_unit_test(counted_percentiles_are_the_nearest_rank),
        cmocka_unit_test(quick_records_are_taken_and_refused_as_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
