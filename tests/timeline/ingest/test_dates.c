/* Records that have a date and no session, or no time at all. */
#include "formats/records/formats.h"
#include "tests/support.h"

#define PUSHED "{'session_s':0,'utc':'2026-03-01T20:00:00Z','event':'start'}"
#define RECORDED "{'frame':0,'session_s':0,'utc':'2026-03-01T20:00:00Z','event':'start'} {'frame':6400,'session_s':100}"

/* Appends a batch. `told` is each warning as LINE:CODE, and then each ignored name. */
static void assert_told(struct tl_timeline *match, const char *batch, int64_t now_s, const char *told)
{
    struct tl_error error;
    char *text = with_double_quotes(batch);
    char got[512] = "";
    struct tl_reading reading = {.batch.draft = match, .now_us = SECONDS(now_s)};
    assert_ok(tl_read_records(&reading, &TL_JSON_LINES, &(struct tl_input){.window = tl_slice_of(text)}, &error),
              error);
    for (size_t i = 0; i < json_array_size(reading.warnings); i++) {
        json_t *warning = json_array_get(reading.warnings, i);
        snprintf(got + strlen(got), 64, "%lld:%s ", json_integer_value(json_object_get(warning, "line")),
                 json_string_value(json_object_get(warning, "code")));
    }
    tl_list_ignored(&reading, got + strlen(got), 256);
    assert_string_equal(got, told);
    tl_reading_release(&reading);
    free(text);
}

static void assert_append_refused(struct tl_timeline *match, const char *batch, enum tl_code code,
                                  const char *detail_has)
{
    struct tl_error error;
    assert_false(append_text(match, &TL_JSON_LINES, batch, TL_BACKWARDS_REFUSE, &error));
    assert_refused(&error, code, 1, detail_has);
}

static void a_pushed_feed_goes_on_by_its_dates(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of(PUSHED);
    assert_told(match, "{'utc':'2026-03-01T20:10:00Z','paused':true}\n{'utc':'2026-03-01T20:09:59Z','event':'mark'}", 0,
                "");
    assert_told(match, "{'utc':'2026-03-01T20:11:00Z','event':'resume'}\n{'utc':'2026-03-01T20:40:00Z','event':'end'}",
                0, "");
    assert_append_refused(match, "{'utc':'2026-03-01T20:10:00Z','event':'mark'}", TL_TIME_BACKWARDS,
                          "30:00 before the latest");
    assert_answer(
        match, "",
        "{'end_utc':'2026-03-01T20:40:00.000000Z', 'durations':{'match_us':2340000000, 'paused_us':60000000}}");
    assert_answer(match, "marks", "[{'match_us':600000000}]");
    tl_timeline_free(match);
}

static void a_date_moves_no_clock_where_there_are_frames(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of(RECORDED);
    assert_append_refused(match, "{'utc':'2026-03-01T20:01:10Z','event':'mark'}", TL_MISSING_TIME,
                          "2026-03-01T20:01:40");
    assert_told(match, "{'utc':'2026-03-01T20:01:41Z','event':'mark'}", 0, "");
    assert_append_refused(match, "{'utc':'2026-03-01T20:30:00Z','event':'end'}", TL_MISSING_TIME, "with no date");
    assert_append_refused(match, "{'utc':'2026-03-01T19:00:00Z','event':'resume'}", TL_MISSING_TIME, "with no date");
    assert_told(match, "{'event':'end'}", 0, "");
    assert_answer(match, "durations", "{'match_us':100000000}");
    tl_timeline_free(match);
}

static void an_abandon_days_later_adds_no_play(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of(PUSHED "{'session_s':60}");
    assert_told(match, "{'utc':'2026-03-04T09:00:00Z','event':'abandon'}", 0, "");
    assert_answer(match, "durations", "{'match_us':60000000}");
    tl_timeline_free(match);
}

static void a_restore_by_frame_is_dated_too(void **state)
{
    (void)state;
    struct tl_timeline *match =
        timeline_of(RECORDED "{'epoch':1,'session_s':0,'utc':'2026-03-01T20:05:00Z','paused':true}");
    assert_told(match, "{'utc':'2026-03-01T20:05:30Z','event':'restore','to_frame':3200}", 0, "");
    assert_answer(match, "durations", "{'match_us':50000000, 'paused_us':30000000, 'outage_us':200000000}");
    tl_timeline_free(match);
}

static void an_event_that_nothing_dates_is_refused(void **state)
{
    (void)state;
    /* The last of each is a part of the refusal, or NULL if the batch is taken. */
    static const char *const CASES[][3] = {
        {"{'event':'start'}", "{'event':'end'}", "stamp=now"},
        {"{'event':'start'}", "{'event':'end','utc':'2026-03-01T20:40:00Z'}", "from the first on"},
        {PUSHED, "{'paused':true}", "stamp=now"},
        {PUSHED, "{'event':'abandon'}"},
        {PUSHED, "{'session_s':5}\n{'event':'mark'}"},
        {PUSHED, "{'epoch':1,'utc':'2026-03-01T20:40:00Z'}\n{'event':'mark'}"},
        {RECORDED, "{'event':'end'}"},
    };
    for (size_t i = 0; i < TL_COUNT(CASES); i++) {
        struct tl_timeline *match = timeline_of(CASES[i][0]);
        if (CASES[i][2] != NULL)
            assert_append_refused(match, CASES[i][1], TL_MISSING_TIME, CASES[i][2]);
        else
            assert_told(match, CASES[i][1], 0, "");
        tl_timeline_free(match);
    }
}

static void the_service_can_date_records(void **state)
{
    (void)state;
    const int64_t evening_s = 1772395200;
    struct tl_timeline *match = tl_timeline_new(NULL);
    assert_told(match, "{'event':'start'}", evening_s, "");
    assert_told(match, "{'event':'mark'}", evening_s + 60, "");
    assert_told(match, "{'event':'end'}", evening_s + 59, "");
    assert_answer(match, "", "{'start_utc':'2026-03-01T20:00:00.000000Z', 'durations':{'match_us':60000000}}");
    tl_timeline_free(match);
}

static void known_fields_that_go_unused_are_named(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of(PUSHED);
    assert_told(match,
                "{'session_s':1,'event':'restore','match_ms':5,'label':'a'}\n{'session_s':2,'paused':true,'label':'b'}",
                0, "");
    assert_told(match, "{'session_s':9,'event':'mark','match_s':4}\n{'session_s':10,'label':'goal','match':'0:05'}", 0,
                "match_s, match, label");
    tl_timeline_free(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pushed_feed_goes_on_by_its_dates),
        cmocka_unit_test(a_date_moves_no_clock_where_there_are_frames),
        cmocka_unit_test(an_abandon_days_later_adds_no_play),
        cmocka_unit_test(a_restore_by_frame_is_dated_too),
        cmocka_unit_test(an_event_that_nothing_dates_is_refused),
        cmocka_unit_test(the_service_can_date_records),
        cmocka_unit_test(known_fields_that_go_unused_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
