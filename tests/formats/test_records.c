/* What the readers accept and refuse. */
#include "formats/records/formats.h"
#include "tests/support.h"

struct refusal {
    const char *text;
    enum tl_code code;
    int64_t line;
    const char *detail_has;
};

static void assert_all_refused(const struct tl_format *format, const struct refusal *refusals, size_t count)
{
    static const char OPENING[] = "{'epoch':2,'frame':100,'session_s':10,'event':'start'}";
    struct tl_timeline *match = timeline_of(OPENING);
    struct tl_timeline *untouched = timeline_of(OPENING);
    for (const struct refusal *refusal = refusals; refusal < refusals + count; refusal++) {
        struct tl_error error;
        assert_false(append_text(match, format, refusal->text, TL_BACKWARDS_REFUSE, &error));
        assert_refused(&error, refusal->code, refusal->line, refusal->detail_has);
        assert_same_answers(match, untouched);
    }
    tl_timeline_free(match);
    tl_timeline_free(untouched);
}

#define GOOD "{'frame':101,'session_s':11,'event':'pause'}\r\n\n"

static void a_bad_line_of_json_is_named_and_leaves_no_trace(void **state)
{
    (void)state;
    static const struct refusal REFUSALS[] = {
        {GOOD "{'frame':99,'session_s':10.99}", TL_TIME_BACKWARDS, 3, "backwards=skip"},
        {GOOD "{'frame':99,'session_s':1}", TL_TIME_BACKWARDS, 3, "new epoch"},
        {GOOD "{'frame':100,'session_s':12}", TL_FRAME_BACKWARDS, 3, "new epoch"},
        {GOOD "{'epoch':1}", TL_STALE_EPOCH, 3, "epoch 2"},
        {GOOD "{'frame':102}", TL_MISSING_TIME, 3, "tick_rate"},
        {GOOD "{'epoch':3}\n{'session_s':1}", TL_MISSING_TIME, 4, "origin"},
        {GOOD "{'event':'end'}\n{'event':'restore','match':5}", TL_MATCH_ENDED, 4, "new match"},
        {GOOD "{'session_s':2678411}", TL_TOO_LARGE, 3, "31 days"},
        {GOOD "{'session_s':12,'session_ms':12000}", TL_BAD_RECORD, 3, "once"},
        {GOOD "{'frame':102,'frame':103}", TL_BAD_RECORD, 3, "duplicate"},
        {GOOD "{'frame':102,'session_s':[]}", TL_BAD_RECORD, 3, "wrong type"},
        {GOOD "{'frame':102,'session_s':[12,11]}", TL_TIME_BACKWARDS, 3, "time 2 of the array"},
        {GOOD "{'session_s':[12]}", TL_BAD_RECORD, 3, "no frame"},
        {GOOD "{'utc_ms':1772409000}", TL_BAD_RECORD, 3, "before 1990"},
        {GOOD "{'utc':'2026-03-01T12:00:00'}", TL_BAD_RECORD, 3, "time zone"},
        {GOOD "{'event':'begin'}", TL_BAD_RECORD, 3, "unknown"},
        {GOOD "{'event':'restore'}", TL_BAD_RECORD, 3, "match time"},
        {GOOD "{'event':'start','match_s':31622401}", TL_BAD_RECORD, 3, "366 days"},
        {GOOD "{'paused':1}", TL_BAD_RECORD, 3, "true or false"},
        {GOOD "{'tick_rate':0.0009}", TL_BAD_RECORD, 3, "0.001"},
        {GOOD "{'time':1,'tick':2}", TL_BAD_RECORD, 3, "--column session_s=time --column frame=tick"},
        {GOOD "{'frame':null}", TL_BAD_RECORD, 3, "no known field"},
        {GOOD "{'event':'mark'} {'event':'mark'}", TL_BAD_RECORD, 3, "one on each line"},
        {"\xFF\xFE{", TL_BAD_RECORD, 1, "UTF-16"},
        {" \n\n", TL_EMPTY_BATCH, 0, "no records"},
    };
    assert_all_refused(&TL_JSON_LINES, REFUSALS, TL_COUNT(REFUSALS));
}

static void a_bad_element_is_named_by_its_place(void **state)
{
    (void)state;
    static const struct refusal REFUSALS[] = {
        {"[" GOOD ",\n\n7]", TL_BAD_RECORD, 2, "object"}, {"[" GOOD, TL_BAD_RECORD, 2, "closing ]"},
        {"[" GOOD ",]", TL_BAD_RECORD, 2, "invalid"},     {"[" GOOD "] 1", TL_BAD_RECORD, 2, "more follows"},
        {GOOD GOOD, TL_BAD_RECORD, 1, "more follows"},    {"[ ]", TL_EMPTY_BATCH, 0, "no records"},
    };
    assert_all_refused(&TL_JSON, REFUSALS, TL_COUNT(REFUSALS));
}

static void csv_that_would_lose_data_is_refused(void **state)
{
    (void)state;
    static const struct refusal REFUSALS[] = {
        {"session_s,frame,\n11,101,,7\n", TL_BAD_RECORD, 2, "header has"},
        {"frame\tsession_us\n101\t100,000\n", TL_BAD_RECORD, 2, "thousands"},
        {"frame;session_s\n12.000;11\n", TL_BAD_RECORD, 2, "thousands"},
        {"utc_ms\n1.7724E+12\n", TL_BAD_RECORD, 2, "spreadsheet"},
        {"event,label\nmark,'two\nlines'\nmark,'open\n", TL_BAD_RECORD, 4, "never closed"},
        {"event,label\nmark,'a'b\n", TL_BAD_RECORD, 2, "double the quotes"},
        {"event,note\nmark,caf\xE9\n", TL_BAD_RECORD, 2, "not UTF-8"},
        {"frame,session_s\r101,11\r", TL_BAD_RECORD, 1, "carriage return"},
        {"frame;session_s\n101;1.234,5\n", TL_BAD_RECORD, 2, "not a number"},
        {"Log\nTick,GameTime_ms\n1,2\n", TL_BAD_RECORD, 2, "--column session_ms=GameTime_ms --column frame=Tick"},
        {"Runtime,TimeInSeconds,QPCTime\n", TL_BAD_RECORD, 1, "--column session_s=TimeInSeconds"},
        {"Frame,Session Ms\n101,11000\n", TL_MISSING_TIME, 2, "ignored: Session Ms"},
        {"frame,session_s\n", TL_EMPTY_BATCH, 0, "no records"},
    };
    assert_all_refused(&TL_CSV, REFUSALS, TL_COUNT(REFUSALS));
}

static void csv_is_read_as_people_save_it(void **state)
{
    (void)state;
    static const char *const SAVED[] = {
        "\xEF\xBB\xBFSession_S,FRAME,Event,Label\r\n1.5,0,Start,'a ''b'', c'\r\n\r\n71.75,600,END\r\n",
        ("sep=;\n'Final' at home\nFinal, map 2;;\n;;\n"
         "session_s;frame;event;label\n1,5;0;start;a 'b', c\n;;\n71,75;600;end"),
        "frame\t session \tevent\tlabel\t\n0\t0:01,5\tstart\ta 'b', c\n600.0\t 1:11.75\tend\t\t\t\n",
        "frame,session_us,event,label\n0.000,1500000.000,start,'a ''b'', c'\n600.000,71750000.000,end\n",
        ",'session_ms' , 'frame',event,label\n0, '1500',0,start,'a ''b'', c'\n1,71750,600,end,''\n",
    };
    struct tl_timeline *clean = timeline_of("{'session_s':1.5,'frame':0,'event':'start','label':'a \\'b\\', c'}"
                                            "{'session_s':71.75,'frame':600,'event':'end'}");
    for (size_t i = 0; i < TL_COUNT(SAVED); i++) {
        struct tl_error error;
        struct tl_timeline *saved = tl_timeline_new(&error);
        assert_ok(append_text(saved, &TL_CSV, SAVED[i], TL_BACKWARDS_REFUSE, &error), error);
        assert_same_answers(saved, clean);
        tl_timeline_free(saved);
    }
    tl_timeline_free(clean);
}

static void a_caller_built_against_other_struct_sizes_works(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'event':'start'}");
    struct {
        struct tl_record record;
        int64_t later_field;
    } longer[] = {{{.has = TL_HAS_SESSION, .session = {5}}, 0}, {{.has = TL_HAS_SESSION, .session = {9}}, 0}};
    require(tl_timeline_append_sized(match, &longer[0].record, sizeof *longer, 2, TL_BACKWARDS_REFUSE, NULL));
    struct tl_durations shorter = {.played_us = -1};
    tl_durations_sized(match, &shorter, sizeof shorter.match_us);
    assert_number(shorter.match_us, 9);
    assert_number(shorter.played_us, -1);
    tl_timeline_free(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_line_of_json_is_named_and_leaves_no_trace),
        cmocka_unit_test(a_bad_element_is_named_by_its_place),
        cmocka_unit_test(csv_that_would_lose_data_is_refused),
        cmocka_unit_test(csv_is_read_as_people_save_it),
        cmocka_unit_test(a_caller_built_against_other_struct_sizes_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
