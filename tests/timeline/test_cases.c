/* Small matches, each with one awkward situation and the answers expected of it. */
#include "formats/records/formats.h"
#include "tests/support.h"

static void lobby_pause_postgame(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':30}"
                                            "{'frame':24690,'event':'start'}"
                                            "{'frame':39000,'event':'pause'}"
                                            "{'frame':42600,'event':'resume'}"
                                            "{'frame':83280,'event':'end'}"
                                            "{'frame':86820}");
    assert_answer(match, "durations",
                  "{'match_us':1833000000, 'lobby_us':823000000, 'paused_us':120000000, 'post_us':118000000, "
                  "'recorded_us':2894000000, 'logic_us':1833000000, 'wall_us':null}");
    assert_answer(match, "seek?match=30:33", "{'frame':83280, 'phase':'post'}");
    assert_answer(match, "seek?match=30:34", "{'code':'not_recorded'}");
    tl_timeline_free(match);
}

static void frames_run_through_a_pause(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':30,'utc':'2026-03-01T20:00:00Z'}"
                                            "{'frame':3000,'event':'start'}"
                                            "{'frame':12000,'event':'pause'}"
                                            "{'frame':13800,'event':'resume'}"
                                            "{'frame':18000,'event':'end'}");
    assert_answer(match, "seek?frame=15000",
                  "{'epoch':0, 'session_us':500000000, 'match_us':340000000, 'logic_us':340000000, "
                  "'utc':'2026-03-01T20:08:20.000000Z', 'recorded_frame':13800, 'next_frame':18000}");
    assert_answer(match, "seek?match=5:00", "{'frame':13800, 'paused':false}");
    assert_answer(match, "seek?frame=13000", "{'match_us':300000000, 'paused':true}");
    assert_answer(match, "seek?match=-0:30", "{'frame':2100, 'phase':'lobby', 'logic_us':null}");
    tl_timeline_free(match);
}

static void frames_freeze_in_a_pause(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'session_s':0,'tick_rate':30,'event':'start'}"
                                            "{'frame':1800,'session_s':60,'event':'pause'}"
                                            "{'frame':1800,'session_s':159,'event':'resume'}"
                                            "{'frame':3600,'session_s':219,'event':'end'}");
    assert_answer(match, "durations", "{'match_us':120000000, 'paused_us':99000000, 'logic_us':120000000}");
    assert_answer(match, "seek?frame=2700", "{'session_us':189000000, 'match_us':90000000}");
    assert_answer(match, "seek?session=100", "{'frame':1800, 'match_us':60000000, 'paused':true}");
    tl_timeline_free(match);
}

static void recording_joins_late(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':36000,'tick_rate':30,'event':'start','match':'20:00'}"
                                            "{'frame':54000,'event':'end'}");
    assert_answer(match, "durations", "{'match_us':1800000000, 'played_us':600000000, 'unrecorded_us':1200000000}");
    assert_answer(match, "seek?match=25:00", "{'frame':45000}");
    assert_answer(match, "seek?match=10:00", "{'code':'not_recorded'}");
    tl_timeline_free(match);
}

static void fractional_tick_rate(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':22.4,'event':'start'}"
                                            "{'frame':13440,'event':'end'}");
    assert_answer(match, "durations", "{'match_us':600000000, 'logic_us':600000000}");
    assert_answer(match, "seek?match=5:00", "{'frame':6720}");
    tl_timeline_free(match);
}

static void declared_rate_is_wrong(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'session_s':7,'tick_rate':128,'event':'start'}"
                                            "{'frame':6400,'session_s':107,'event':'end'}");
    assert_answer(match, "durations", "{'match_us':100000000, 'logic_us':50000000}");
    assert_answer(match, "seek?match=50", "{'frame':3200}");
    tl_timeline_free(match);
}

static void tick_rate_changes(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':60,'event':'start'}"
                                            "{'frame':600,'tick_rate':10}"
                                            "{'frame':700,'tick_rate':60}"
                                            "{'frame':1300,'event':'end'}");
    assert_answer(match, "durations", "{'match_us':30000000, 'logic_us':30000000}");
    assert_answer(match, "seek?match=15", "{'frame':650}");
    tl_timeline_free(match);
}

static void overloaded_server(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'session_s':0,'tick_rate':60,'event':'start'}"
                                            "{'frame':3600,'session_s':84,'event':'end'}");
    assert_answer(match, "durations", "{'match_us':84000000, 'logic_us':60000000}");
    assert_answer(match, "seek?logic=30", "{'frame':1800, 'match_us':42000000}");
    tl_timeline_free(match);
}

static void round_restore(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':64,'event':'start'}"
                                            "{'frame':44800,'event':'restore','match':'10:00','paused':true}"
                                            "{'frame':48640,'event':'resume'}"
                                            "{'frame':61440,'event':'end'}");
    assert_answer(match, "durations",
                  "{'match_us':800000000, 'played_us':800000000, 'superseded_us':100000000, 'paused_us':60000000}");
    assert_answer(match, "seek?match=10:50", "{'frame':51840, 'superseded':false}");
    assert_answer(match, "seek?frame=41600", "{'match_us':650000000, 'superseded':true, 'logic_us':null}");
    tl_timeline_free(match);
}

static void crash_and_backup(void **state)
{
    (void)state;
    struct tl_timeline *match =
        timeline_of("{'frame':0,'session_s':1000,'tick_rate':64,'utc':'2026-03-03T20:00:00Z','event':'start'}"
                    "{'frame':64000,'session_s':2000}"
                    "{'epoch':1,'frame':0,'session_s':5,'utc':'2026-03-03T20:19:40Z','event':'restore','match':'15:00'}"
                    "{'frame':32000,'session_s':505,'event':'end'}");
    assert_answer(match, "durations",
                  "{'match_us':1400000000, 'superseded_us':100000000, 'outage_us':180000000, 'recorded_us':1500000000, "
                  "'wall_us':1680000000}");
    assert_answer(
        match, "seek?frame=6400",
        "{'code':'ambiguous', 'candidates':[{'epoch':0, 'match_us':100000000}, {'epoch':1, 'match_us':1000000000}]}");
    assert_answer(match, "seek?frame=6400&epoch=1", "{'utc':'2026-03-03T20:21:20.000000Z'}");
    assert_answer(match, "seek?match=16:00", "{'epoch':1, 'frame':3840}");
    assert_answer(match, "seek?utc=2026-03-03T20:18:00Z", "{'code':'not_recorded'}");
    tl_timeline_free(match);
}

typedef TL_ARRAY(struct tl_position) position_list;

static void add_position(void *list, const struct tl_position *position)
{
    require(TL_PUSH(*(position_list *)list, *position));
}

static void frame_in_two_epochs(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':10,'event':'start'}"
                                            "{'frame':100}"
                                            "{'epoch':1,'frame':0}"
                                            "{'frame':50}");
    struct tl_error error;
    position_list found = {0};
    assert_ok(tl_each_candidate(match, tl_by_frame(TL_ANY_EPOCH, 101), add_position, &found, &error), error);
    assert_number((int64_t)found.count, 0);
    assert_ok(tl_each_candidate(match, tl_by_frame(TL_ANY_EPOCH, 30), add_position, &found, &error), error);
    require(found.count == 2);
    assert_number(found.items[0].instant.epoch, 0);
    assert_number(found.items[0].match.us, SECONDS(3));
    assert_number(found.items[1].instant.epoch, 1);
    assert_number(found.items[1].match.us, SECONDS(13));
    TL_RELEASE(found);
    tl_timeline_free(match);
}

static void rollback_netcode(void **state)
{
    (void)state;
    struct tl_timeline *match = tl_timeline_new(NULL);
    struct tl_error error;
    const char *log = "{'frame':-123,'tick_rate':60}"
                      "{'frame':0,'event':'start'}"
                      "{'frame':1}"
                      "{'frame':2}"
                      "{'frame':3}"
                      "{'frame':2}"
                      "{'frame':3}"
                      "{'frame':4}"
                      "{'frame':600,'event':'end'}";
    assert_ok(append_text(match, &TL_JSON_VALUES, log, TL_BACKWARDS_SKIP, &error), error);
    assert_answer(match, "", "{'frames':7}");
    assert_answer(match, "durations", "{'match_us':10000000, 'lobby_us':2050000}");
    assert_answer(match, "seek?frame=-60", "{'match_us':-1000000}");
    tl_timeline_free(match);
}

static void units_are_named(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_ms':1500,'utc_ns':1772755200000000500,'event':'start'}"
                                            "{'session_s':61.5}"
                                            "{'session_ns':1801500000499,'event':'end'}");
    assert_answer(match, "", "{'start_utc':'2026-03-06T00:00:00.000001Z', 'frames':0}");
    assert_answer(match, "durations", "{'match_us':1800000000}");
    assert_answer(match, "seek?match_ms=90000", "{'session_us':91500000, 'frame':null}");
    tl_timeline_free(match);
}

static void halves_round_up(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_ns':-2500}"
                                            "{'session_ns':2500}");
    assert_answer(match, "", "{'epochs':[{'from_us':-2, 'to_us':3}]}");
    tl_timeline_free(match);
}

static void products_need_128_bits(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':1000000,'event':'start'}"
                                            "{'frame':86400000000}");
    assert_answer(match, "durations", "{'match_us':86400000000, 'logic_us':86400000000}");
    assert_answer(match, "seek?frame=43200000001", "{'session_us':43200000001}");
    assert_answer(match, "seek?match=18:00:00", "{'frame':64800000000}");
    tl_timeline_free(match);
}

static void first_frames_in_a_burst(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'tick_rate':10,'event':'start'}"
                                            "{'frame':50,'session_s':[1,1,1,2]}");
    assert_answer(match, "durations", "{'match_us':2000000, 'logic_us':300000}");
    tl_timeline_free(match);
}

static void sparse_frames(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':100,'tick_rate':50,'event':'start'}"
                                            "{'frame':102}"
                                            "{'frame':104}"
                                            "{'frame':110}");
    assert_answer(match, "seek?frame=107", "{'match_us':140000, 'recorded_frame':104, 'next_frame':110}");
    assert_answer(match, "seek?frame=110", "{'recorded_frame':110, 'next_frame':null}");
    assert_answer(match, "seek?frame=111", "{'code':'not_recorded'}");
    tl_timeline_free(match);
}

static void frame_round_trip(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':60,'event':'start'}"
                                            "{'frame':5184000}");
    assert_answer(match, "seek?frame=1", "{'session_us':16667}");
    assert_answer(match, "seek?session_us=16667", "{'frame':1}");
    assert_answer(match, "seek?session_us=16666", "{'frame':0}");
    assert_answer(match, "seek?match=24:00:00", "{'frame':5184000}");
    tl_timeline_free(match);
}

static void utc_learnt_at_the_end(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'frame':0,'tick_rate':64,'event':'start'}"
                                            "{'frame':153600,'event':'end','utc':'2026-03-08 08:10:00+08:00'}");
    assert_answer(match, "", "{'day':'2026-03-07', 'start_utc':'2026-03-07T23:30:00.000000Z'}");
    assert_answer(match, "seek?utc=2026-03-08T08:00:00+08:00", "{'match_us':1800000000}");
    tl_timeline_free(match);
}

static void pause_across_midnight(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'utc':'2026-03-10T23:50:00Z','event':'start'}"
                                            "{'utc':'2026-03-10T23:58:00Z','event':'pause'}"
                                            "{'utc':'2026-03-11T00:03:00Z','event':'resume'}"
                                            "{'utc':'2026-03-11T00:20:00Z','event':'end'}");
    assert_answer(match, "days",
                  "{'2026-03-10':{'matches':1, 'ended':1, 'played_us':480000000, 'paused_us':120000000, "
                  "'match_us':{'total':1500000000, 'p50':1500000000}}}");
    assert_answer(match, "days",
                  "{'2026-03-11':{'matches':0, 'match_us':null, 'played_us':1020000000, 'paused_us':180000000}}");
    tl_timeline_free(match);
}

static void wall_clock_steps_back(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'utc':'2026-03-13T12:00:00Z','event':'start'}"
                                            "{'session_s':300,'utc':'2026-03-13T12:04:30Z'}"
                                            "{'session_s':600,'event':'end'}");
    assert_answer(match, "durations", "{'match_us':600000000, 'wall_us':570000000}");
    assert_answer(match, "seek?utc=2026-03-13T12:04:45Z",
                  "{'code':'ambiguous', 'candidates':[{'match_us':285000000}, {'match_us':315000000}]}");
    tl_timeline_free(match);
}

static void small_step_waits_a_minute(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'utc':'2026-03-14T12:00:00.5Z'}"
                                            "{'session_s':59.9,'utc':'2026-03-14T12:01:00.65Z'}"
                                            "{'session_s':60,'utc':'2026-03-14T12:01:00.75Z'}");
    assert_answer(match, "seek?session=59.9", "{'utc':'2026-03-14T12:01:00.400000Z'}");
    assert_answer(match, "seek?session=60", "{'utc':'2026-03-14T12:01:00.750000Z'}");
    tl_timeline_free(match);
}

static void snapshots_with_dropouts(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'frame':0,'tick_rate':30,'paused':false}"
                                            "{'session_s':180,'frame':0,'event':'start'}"
                                            "{'session_s':185,'frame':150,'paused':true}"
                                            "{'session_s':190,'frame':150,'paused':true}"
                                            "{'session_s':195,'frame':150,'paused':false}"
                                            "{'session_s':400,'frame':6300,'paused':false}"
                                            "{'session_s':900,'frame':21300,'paused':false}"
                                            "{'session_s':2600,'frame':72300,'paused':true}"
                                            "{'session_s':2630,'frame':72300,'paused':false}"
                                            "{'session_s':2680,'frame':73800,'event':'end'}");
    assert_answer(match, "durations",
                  "{'match_us':2460000000, 'logic_us':2460000000, 'lobby_us':180000000, 'paused_us':40000000}");
    assert_answer(match, "seek?match=32:41", "{'frame':58830, 'session_us':2151000000}");
    tl_timeline_free(match);
}

static void timeout_turns_technical(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'event':'pause'}"
                                            "{'session_s':20,'event':'start'}"
                                            "{'session_s':80,'event':'pause','label':'tactical:red'}"
                                            "{'session_s':110,'event':'pause','label':'technical:blue'}"
                                            "{'session_s':710,'event':'resume'}"
                                            "{'session_s':750,'event':'end'}");
    assert_answer(match, "spans",
                  "[{'phase':'lobby', 'paused':true}, {'paused':false, 'length_us':60000000}, {'label':'tactical:red', "
                  "'length_us':30000000}, {'label':'technical:blue', 'length_us':600000000}, {'label':null, "
                  "'match_us':60000000, 'length_us':40000000}]");
    tl_timeline_free(match);
}

static void replayed_round_has_one_mark(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':0,'event':'start'}"
                                            "{'session_s':100,'event':'mark','label':'round 2'}"
                                            "{'session_s':150,'event':'restore','match_s':100}"
                                            "{'event':'mark','label':'round 2'}"
                                            "{'session_s':200}");
    assert_answer(match, "marks",
                  "[{'session_us':100000000, 'superseded':true}, {'session_us':150000000, 'match_us':100000000, "
                  "'superseded':false}]");
    tl_timeline_free(match);
}

static void abandoned_and_swept_up(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of("{'session_s':50,'utc':'2026-03-15T01:00:00Z','event':'start'}"
                                            "{'session_s':650}"
                                            "{'event':'abandon','utc':'2026-03-15T09:00:00Z'}");
    assert_answer(match, "", "{'outcome':'abandoned', 'durations':{'match_us':600000000}}");
    assert_answer(match, "days", "{'2026-03-15':{'matches':1, 'ended':0, 'match_us':null, 'played_us':600000000}}");
    tl_timeline_free(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lobby_pause_postgame),
        cmocka_unit_test(frames_run_through_a_pause),
        cmocka_unit_test(frames_freeze_in_a_pause),
        cmocka_unit_test(recording_joins_late),
        cmocka_unit_test(fractional_tick_rate),
        cmocka_unit_test(declared_rate_is_wrong),
        cmocka_unit_test(tick_rate_changes),
        cmocka_unit_test(overloaded_server),
        cmocka_unit_test(round_restore),
        cmocka_unit_test(crash_and_backup),
        cmocka_unit_test(frame_in_two_epochs),
        cmocka_unit_test(rollback_netcode),
        cmocka_unit_test(units_are_named),
        cmocka_unit_test(halves_round_up),
        cmocka_unit_test(products_need_128_bits),
        cmocka_unit_test(first_frames_in_a_burst),
        cmocka_unit_test(sparse_frames),
        cmocka_unit_test(frame_round_trip),
        cmocka_unit_test(utc_learnt_at_the_end),
        cmocka_unit_test(pause_across_midnight),
        cmocka_unit_test(wall_clock_steps_back),
        cmocka_unit_test(small_step_waits_a_minute),
        cmocka_unit_test(snapshots_with_dropouts),
        cmocka_unit_test(timeout_turns_technical),
        cmocka_unit_test(replayed_round_has_one_mark),
        cmocka_unit_test(abandoned_and_swept_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
