/* Snapping, periods, pauses, video, late records and restoring by frame. */
#include "formats/records/formats.h"
#include "tests/support.h"
#include "timeline/query/find.h"
#include "timeline/query/video.h"

static void a_snap_finds_the_nearest_recorded_instant(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of(
        "{'frame':100,'session_s':10,'tick_rate':10,'utc':'2026-03-01T20:00:00Z','event':'start','match':60}"
        "{'frame':400,'session_s':40}"
        "{'epoch':1,'frame':1000,'session_s':0,'utc':'2026-03-01T20:02:30Z','event':'restore','match':200}"
        "{'frame':1100,'session_s':10}");
    assert_answer(match, "seek?match=0&snap=true", "{'match_us':60000000, 'snapped':true}");
    assert_answer(match, "seek?match=70&snap=true", "{'match_us':70000000, 'snapped':false}");
    assert_answer(match, "seek?match=145&snap=true", "{'match_us':90000000}");
    assert_answer(match, "seek?logic=146&snap=true", "{'logic_us':200000000}");
    assert_answer(match, "seek?frame=701&snap=true", "{'frame':1000}");
    assert_answer(match, "seek?frame=701&epoch=0&snap=true", "{'frame':400}");
    assert_answer(match, "seek?utc=2026-03-01T20:02:00Z&snap=true", "{'epoch':1, 'session_us':0}");
    assert_answer(match, "seek?recorded=30", "{'epoch':1, 'session_us':0}");
    assert_answer(match, "seek?recorded=41", "{'code':'not_recorded'}");
    assert_answer(match, "seek?recorded=41&snap=true", "{'recorded_us':40000000}");
    tl_timeline_free(match);
}

/* Times of a few microseconds, so that every one of them can be tried. */
static void no_match_time_is_nearer_than_a_snap(void **state)
{
    (void)state;
    static const enum tl_event EVENTS[] = {TL_START, TL_RESTORE, TL_RESTORE, TL_PAUSE, TL_RESUME, TL_MARK};
    for (uint64_t round = 0; round < 2000; round++) {
        uint64_t seed = round << 32;
        struct tl_timeline match = tl_timeline_empty();
        struct tl_record record = {.has = TL_HAS_EPOCH | TL_HAS_SESSION | TL_HAS_MATCH};
        for (int i = 0; i < 7; i++) {
            record.epoch += draw(&seed, 5) == 0;
            record.session.us += draw(&seed, 3) * draw(&seed, 4);
            record.event = i == 6 && draw(&seed, 2) ? TL_END : EVENTS[draw(&seed, TL_COUNT(EVENTS))];
            record.match.us = draw(&seed, 8) * 5;
            require(tl_timeline_append(&match, &record, 1, TL_BACKWARDS_REFUSE, NULL));
        }
        for (int64_t wanted = -45; wanted < 80 && match.start != TL_UNKNOWN; wanted++) {
            int64_t nearest = wanted;
            for (int64_t step = 1; tl_find_match(&match, nearest) == TL_UNKNOWN; step++)
                nearest += step % 2 ? -step : step;
            struct tl_position at;
            require(tl_seek(&match, tl_snapped(tl_by_match((struct tl_match_time){wanted})), &at, NULL));
            assert_number(at.match.us, nearest);
        }
        tl_timeline_release(&match);
    }
}

static void add_period(void *periods, const struct tl_period *period)
{
    json_array_append_new(periods, json_sprintf("%s %d+%d", period->label, (int)(period->played_us / 1000000),
                                                (int)(period->paused_us / 1000000)));
}

static void a_round_that_is_restored_midway_counts_once(void **state)
{
    (void)state;
    struct tl_timeline *match = timeline_of(
        "{'session_s':0,'event':'start'} {'event':'period','label':'a'}"
        "{'session_s':50,'event':'period','label':'b'} {'session_s':90,'event':'period','label':'c'}"
        "{'session_s':95,'event':'restore','match':60,'paused':true} {'event':'period','label':'b'}"
        "{'session_s':100,'event':'resume'} {'session_s':120,'event':'period','label':'a'} {'session_s':130}");
    json_t *periods = json_array();
    require(tl_each_period(match, add_period, periods, NULL));
    char *text = json_dumps(periods, 0);
    assert_string_equal(text, "[\"a 50+0\", \"b 30+5\", \"a 10+0\"]");
    assert_answer(match, "seek?period=b&elapsed=0:15", "{'session_us':105000000}");
    assert_answer(match, "seek?period=b&elapsed=31", "{'code':'not_recorded'}");
    assert_answer(match, "seek?period=b&elapsed=31&snap=true", "{'match_us':80000000, 'snapped':true}");
    assert_answer(match, "seek?period=c", "{'code':'not_recorded'}");
    assert_answer(match, "seek?period=a", "{'code':'ambiguous', 'candidates':[{'match_us':0}, {'match_us':80000000}]}");
    assert_answer(match, "marks", "[]");
    free(text);
    json_decref(periods);
    tl_timeline_free(match);
}

static void keep_pause(void *last, const struct tl_span *pause)
{
    *(int64_t *)last = pause->length_us;
}

static void a_pause_across_a_restart_is_one(void **state)
{
    (void)state;
    struct tl_timeline *match =
        timeline_of("{'session_s':0,'event':'start'} {'session_s':5,'event':'pause','label':'tech'} {'session_s':8}"
                    "{'epoch':1,'session_s':0} {'session_s':4,'event':'resume'} {'session_s':9}");
    int64_t length_us = 0;
    require(tl_each_pause(match, keep_pause, &length_us, NULL));
    assert_number(length_us, SECONDS(7));
    tl_timeline_free(match);
}

static void a_restore_does_not_relabel_a_pause(void **state)
{
    (void)state;
    struct tl_timeline *match =
        timeline_of("{'session_s':0,'event':'start'} {'session_s':200,'event':'pause','label':'technical'}"
                    "{'session_s':205,'event':'restore','match':150,'label':'backup'} "
                    "{'session_s':265,'event':'pause','label':'tactical'}"
                    "{'session_s':270,'event':'resume'} "
                    "{'session_s':280,'event':'restore','match':0,'paused':true,'label':'again'} {'session_s':283}");
    assert_answer(match, "pauses",
                  "[{'label':'technical', 'length_us':65000000}, {'label':'tactical', 'length_us':5000000}, "
                  "{'label':'again', 'length_us':3000000}]");
    tl_timeline_free(match);
}

static int64_t video_at(const struct tl_video *video, int64_t epoch, int64_t seconds)
{
    int64_t us = tl_video_time_of(video, (struct tl_instant){epoch, {SECONDS(seconds)}}).us;
    return us == TL_UNKNOWN ? -1 : us / 1000000;
}

static void a_video_runs_with_real_time_between_its_points(void **state)
{
    (void)state;
    struct tl_timeline *match =
        timeline_of("{'session_s':0,'utc':'2026-03-01T20:00:00Z'} {'session_s':20,'event':'start'}"
                    "{'session_s':80,'event':'pause'} {'session_s':110,'event':'resume'} {'session_s':300}"
                    "{'epoch':1,'session_s':0,'utc':'2026-03-01T20:06:00Z'} {'session_s':100}"
                    "{'epoch':2,'session_s':0} {'session_s':10}");
    struct tl_video_point points[] = {{{SECONDS(5)}, {0, {SECONDS(20)}}}, {{SECONDS(200)}, {0, {SECONDS(250)}}}};
    struct tl_error error;
    struct tl_video *video = tl_video_new(match, points, 2, &error);
    assert_ok(video != NULL, error);
    assert_number(video_at(video, 0, 170), 155); /* Match 2:00, after a pause of 30 s. */
    assert_number(video_at(video, 0, 15), 0);
    assert_number(video_at(video, 0, 14), -1);
    assert_number(video_at(video, 0, 215), -1); /* Cut out. */
    assert_number(video_at(video, 1, 10), 320); /* After an outage of 60 s. */
    assert_number(video_at(video, 2, 5), -1);   /* After one of unknown length. */
    struct tl_query query;
    struct tl_position at;
    assert_false(tl_by_video(video, (struct tl_video_time){SECONDS(300)}, 0, &query, &error));
    require(tl_by_video(video, (struct tl_video_time){SECONDS(300)}, TL_SNAP, &query, NULL) &&
            tl_seek(match, query, &at, NULL));
    require(at.snapped && at.instant.epoch == 1 && at.instant.session.us == 0);
    tl_video_free(video);

    video = tl_video_new(match, &(struct tl_video_point){{SECONDS(1000)}, {1, {0}}}, 1, &error);
    assert_number(video_at(video, 0, 0), 640);
    tl_video_free(video);
    tl_timeline_free(match);
}

static void a_record_that_is_a_little_late_can_be_kept(void **state)
{
    (void)state;
    struct tl_error error;
    struct tl_timeline *match = timeline_of("{'frame':1,'session_ms':5000}");
    assert_ok(
        append_text(match, &TL_JSON_VALUES,
                    "{'session_ms':4982,'event':'start','utc':'2026-03-01T20:00:00.5Z'} {'frame':2,'session_ms':4000}",
                    TL_BACKWARDS_CLAMP, &error),
        error);
    assert_answer(match, "", "{'start_utc':'2026-03-01T20:00:00.518000Z', 'frames':2, 'durations':{'recorded_us':0}}");
    assert_false(append_text(match, &TL_JSON_VALUES, "{'session_ms':3999}", TL_BACKWARDS_CLAMP, &error));
    assert_refused(&error, TL_TIME_BACKWARDS, 1, "order of time");
    tl_timeline_free(match);
}

static int64_t restored(const char *records)
{
    struct tl_error error;
    struct tl_durations durations;
    /* It claims 64 Hz, and runs at 63. */
    struct tl_timeline *match =
        timeline_of("{'frame':-63,'session_s':-1,'tick_rate':64} {'frame':0,'session_s':0,'event':'start'}"
                    "{'frame':126000,'session_s':2000}");
    bool ok = append_text(match, &TL_JSON_VALUES, records, TL_BACKWARDS_REFUSE, &error);
    tl_durations_of(match, &durations);
    tl_timeline_free(match);
    return ok ? durations.match_us : -(int64_t)error.code;
}

static void a_restore_finds_its_frames_true_time(void **state)
{
    (void)state;
    assert_number(restored("{'event':'restore','to_frame':113400}"), SECONDS(1800));
    assert_number(restored("{'epoch':1,'frame':113400,'event':'restore','to_frame':113400}"), SECONDS(1800));
    assert_number(restored("{'frame':132300,'session_s':2100,'event':'restore','to_frame':129150}"), SECONDS(2050));
    assert_number(restored("{'epoch':1,'event':'restore','to_frame':126064}"), SECONDS(2001));
    assert_number(restored("{'epoch':1,'frame':0} {'event':'restore','to_frame':63,'to_epoch':0}"), SECONDS(1));
    assert_number(restored("{'epoch':1,'frame':0} {'event':'restore','to_frame':63}"), -TL_AMBIGUOUS);
    assert_number(restored("{'event':'restore','to_frame':126065}"), -TL_NOT_RECORDED);
    assert_number(restored("{'event':'restore','to_frame':-1}"), -TL_BAD_RECORD);
    assert_number(restored("{'session_s':2001,'event':'restore','match':5} {'event':'restore','to_frame':630}"),
                  -TL_BAD_RECORD);
    assert_number(restored("{'event':'restore','to_frame':63,'match':1}"), -TL_BAD_RECORD);
    assert_number(restored("{'event':'start','to_frame':63}"), -TL_BAD_RECORD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snap_finds_the_nearest_recorded_instant),
        cmocka_unit_test(no_match_time_is_nearer_than_a_snap),
        cmocka_unit_test(a_round_that_is_restored_midway_counts_once),
        cmocka_unit_test(a_pause_across_a_restart_is_one),
        cmocka_unit_test(a_restore_does_not_relabel_a_pause),
        cmocka_unit_test(a_video_runs_with_real_time_between_its_points),
        cmocka_unit_test(a_record_that_is_a_little_late_can_be_kept),
        cmocka_unit_test(a_restore_finds_its_frames_true_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
