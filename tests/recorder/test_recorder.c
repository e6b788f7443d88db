#include <stdio.h>
#include <sys/stat.h>
#include <tickline_clock.h>
#include <unistd.h>

#include "recorder/queue.h"
#include "system/clocks.h"
#include "tests/faults.h"
#include "tests/support.h"
#include "tickline/recorder.h"

static const int64_t EVENING_US = INT64_C(1772395200000000); /* 2026-03-01T20:00:00Z */

struct game {
    struct tl_recorder *recorder;
    int64_t session_us, offset_us, frame;
    struct tl_error error;
};

static struct tl_session_time session_clock(void *game)
{
    return (struct tl_session_time){((struct game *)game)->session_us};
}

static struct tl_utc utc_clock(void *game)
{
    return (struct tl_utc){((struct game *)game)->session_us + ((struct game *)game)->offset_us};
}

static bool try_boot(struct game *game, const char *name, int64_t offset_us, bool manual)
{
    *game = (struct game){.offset_us = offset_us};
    struct tl_recorder_options options = {10, session_clock, utc_clock, game, .flush_ms = 2, .manual = manual};
    game->recorder = tl_recorder_open(scratch(name), &options, &game->error);
    return game->recorder != NULL;
}

static void boot(struct game *game, const char *name, int64_t offset_us)
{
    assert_ok(try_boot(game, name, offset_us, true), game->error);
}

/* At 10 Hz. */
static void tick(struct game *game, int64_t frames)
{
    for (; frames > 0; frames--) {
        game->session_us += 100000;
        tl_recorder_frame(game->recorder, ++game->frame);
    }
}

static struct tl_recorder_status status_of(struct game *game)
{
    struct tl_recorder_status status;
    tl_recorder_status_of(game->recorder, &status);
    return status;
}

static void assert_file(const char *name, const char *route, const char *expected)
{
    struct tl_error error;
    struct tl_timeline *timeline = tl_timeline_open(scratch(name), &error);
    assert_ok(timeline != NULL, error);
    assert_answer(timeline, route, expected);
    tl_timeline_free(timeline);
}

static void shut_down(struct game *game)
{
    assert_ok(tl_recorder_close(game->recorder, &game->error), game->error);
}

static void a_match_is_recorded_as_it_is_played(void **state)
{
    (void)state;
    struct game game;
    boot(&game, "played.tkl", EVENING_US);
    tick(&game, 100);
    tl_recorder_start(game.recorder, NULL);
    tick(&game, 600);
    tl_recorder_pause(game.recorder, "timeout");
    tick(&game, 300);
    tl_recorder_restore(game.recorder, (struct tl_match_time){SECONDS(45)}, NULL);
    tl_recorder_resume(game.recorder, NULL);
    tl_recorder_mark(game.recorder, "goal");
    assert_number(tl_recorder_frame(game.recorder, 0), TL_FRAME_BACKWARDS);
    assert_number(tl_recorder_period(game.recorder, NULL), TL_BAD_RECORD);
    tl_recorder_new_epoch(game.recorder);
    assert_number(tl_recorder_frame(game.recorder, game.frame = 0), TL_OK);
    tick(&game, 150);
    tl_recorder_end(game.recorder, NULL);
    assert_number(tl_recorder_start(game.recorder, NULL), TL_MATCH_ENDED);
    require(status_of(&game).dropped_frames == 1 && status_of(&game).dropped_events == 2);
    shut_down(&game);
    assert_file(
        "played.tkl", "",
        "{'start_utc':'2026-03-01T20:00:10.000000Z', 'frames':1151, 'durations':{'match_us':60000000, "
        "'logic_us':60000000, 'lobby_us':10000000, 'paused_us':30000000, 'superseded_us':15000000, 'outage_us':0}}");
    assert_file("played.tkl", "marks", "[{'label':'goal', 'match_us':45000000, 'superseded':false}]");
    assert_false(try_boot(&game, "played.tkl", EVENING_US, true));
    assert_refused(&game.error, TL_MATCH_ENDED, 0, "new file");
}

static void a_cut_or_closed_file_goes_on_in_a_new_epoch_paused(void **state)
{
    (void)state;
    struct game game;
    struct game rival;
    boot(&game, "closed.tkl", EVENING_US);
    assert_false(try_boot(&rival, "closed.tkl", EVENING_US, true));
    assert_refused(&rival.error, TL_CONFLICT, 0, "in use");
    tl_recorder_start(game.recorder, NULL);
    tick(&game, 200);
    require(tl_recorder_pump(game.recorder, NULL));
    tl_bytes live = read_file(scratch("closed.tkl"));
    require(TL_APPEND(live, (char[300]){1}, 300));
    write_file(scratch("cut.tkl"), live.items, live.count);
    TL_RELEASE(live);
    shut_down(&game);
    for (int i = 0; i < 2; i++) {
        const char *name = i == 0 ? "closed.tkl" : "cut.tkl";
        boot(&game, name, EVENING_US + SECONDS(80));
        require(status_of(&game).recovered && status_of(&game).epoch == 1);
        tick(&game, 50);
        require(tl_recorder_pump(game.recorder, NULL));
        assert_file(name, "durations", "{'match_us':20000000, 'paused_us':5000000, 'outage_us':60000000}");
        shut_down(&game);
    }
}

static void the_calendar_is_anchored_when_it_is_set_and_when_it_steps(void **state)
{
    (void)state;
    struct game game;
    boot(&game, "steps.tkl", 0);
    tl_recorder_start(game.recorder, NULL);
    tick(&game, 100);
    require(tl_recorder_pump(game.recorder, NULL));
    assert_file("steps.tkl", "", "{'start_utc':null}");
    game.offset_us = EVENING_US;
    tick(&game, 100);
    game.offset_us -= SECONDS(5);
    tick(&game, 100);
    game.session_us = 0;
    tick(&game, 1);
    shut_down(&game);
    assert_file("steps.tkl", "",
                "{'start_utc':'2026-03-01T20:00:00.000000Z', 'epochs':[{'to_us':30000000}, {'frames':1}]}");
    assert_file("steps.tkl", "seek?frame=200", "{'utc':'2026-03-01T20:00:20.000000Z'}");
    assert_file("steps.tkl", "seek?frame=201", "{'utc':'2026-03-01T20:00:15.100000Z'}");
}

static void an_event_with_a_bad_label_is_kept(void **state)
{
    (void)state;
    struct game game;
    char label[301] = "";
    char spans[512];
    for (size_t i = 0; i < 100; i++)
        strncat(label, "\xE6\x9A\x82", 4);
    boot(&game, "labels.tkl", EVENING_US);
    tl_recorder_start(game.recorder, "fine");
    tick(&game, 10);
    assert_number(tl_recorder_pause(game.recorder, "Ren\xE9"), TL_OK);
    tick(&game, 10);
    assert_number(tl_recorder_end(game.recorder, label), TL_OK);
    tick(&game, 10);
    assert_number(status_of(&game).mended_labels, 2);
    shut_down(&game);
    snprintf(spans, sizeof spans,
             "[{'label':'fine'}, {'label':'Ren\xEF\xBF\xBD', 'paused':true}, {'label':'%.255s', 'phase':'post'}]",
             label);
    assert_file("labels.tkl", "spans", spans);
}

static void a_backup_is_restored_by_its_frame(void **state)
{
    (void)state;
    struct game game;
    boot(&game, "frame.tkl", EVENING_US);
    tl_recorder_start(game.recorder, NULL);
    tl_recorder_period(game.recorder, "round 1");
    tick(&game, 300);
    assert_number(tl_recorder_restore_to_frame(game.recorder, TL_ANY_EPOCH, 311, NULL), TL_NOT_RECORDED);
    assert_number(tl_recorder_restore_to_frame(game.recorder, 0, 120, NULL), TL_OK);
    shut_down(&game);
    assert_file("frame.tkl", "seek?period=round 1&elapsed=99&snap=true", "{'match_us':12000000}");
}

static void an_abandoned_match_is_over(void **state)
{
    (void)state;
    struct game game;
    boot(&game, "abandoned.tkl", EVENING_US);
    tl_recorder_start(game.recorder, NULL);
    tick(&game, 50);
    assert_number(tl_recorder_abandon(game.recorder, "forfeit"), TL_OK);
    tick(&game, 20);
    assert_number(tl_recorder_start(game.recorder, NULL), TL_MATCH_ENDED);
    shut_down(&game);
    assert_file("abandoned.tkl", "", "{'outcome':'abandoned', 'durations':{'match_us':5000000, 'post_us':2000000}}");
}

static void a_new_tick_rate_changes_logic_time_from_then_on(void **state)
{
    (void)state;
    struct game game;
    boot(&game, "rate.tkl", EVENING_US);
    tl_recorder_frame(game.recorder, 0);
    tl_recorder_start(game.recorder, NULL);
    tick(&game, 100);
    assert_number(tl_recorder_set_tick_rate(game.recorder, 20), TL_OK);
    assert_number(tl_recorder_set_tick_rate(game.recorder, -1), TL_BAD_RECORD);
    tick(&game, 100);
    shut_down(&game);
    assert_file("rate.tkl", "durations", "{'match_us':20000000, 'logic_us':15000000}");
    assert_file("rate.tkl", "seek?frame=100", "{'logic_us':10000000}");
}

static void marks_never_crowd_out_what_decides_the_duration(void **state)
{
    (void)state;
    struct game game;
    boot(&game, "crowded.tkl", EVENING_US);
    tl_recorder_start(game.recorder, NULL);
    tick(&game, 20);
    enum tl_code code = TL_OK;
    for (int marks = 1; code == TL_OK; marks++) {
        code = tl_recorder_mark(game.recorder, NULL);
        require(marks % 500 != 0 || tl_recorder_pump(game.recorder, NULL));
    }
    assert_number(code, TL_TOO_LARGE);
    shut_down(&game);
    boot(&game, "crowded.tkl", EVENING_US + SECONDS(600));
    tick(&game, 50);
    shut_down(&game);
    assert_file("crowded.tkl", "", "{'frames':70, 'durations':{'match_us':2000000}}");
}

static void a_file_is_held_whatever_it_is_called_and_wherever_the_game_goes(void **state)
{
    (void)state;
    struct tl_error error;
    require(chdir(scratch("")) == 0 && mkdir("elsewhere", 0700) == 0);
    write_file("elsewhere/held.tkl", "mine", 4);
    struct tl_recorder *recorder = tl_recorder_open_sized("held.tkl", NULL, 0, &error);
    require(link("held.tkl", "alias.tkl") == 0 && tl_recorder_open_sized("alias.tkl", NULL, 0, &error) == NULL);
    require(error.code == TL_CONFLICT && chdir("elsewhere") == 0 && tl_recorder_close(recorder, &error));
    tl_bytes other = read_file("held.tkl");
    require(other.count == 4 && access("../held.tkl.lock", F_OK) != 0);
    TL_RELEASE(other);
}

static void await_disk(struct game *game, enum tl_disk_state wanted)
{
    for (int waited_ms = 0; status_of(game).disk != wanted; waited_ms++) {
        require(waited_ms < 20000);
        tl_sleep_ms(1);
    }
}

static void a_bad_disk_sheds_frames_before_events_and_recording_goes_on(void **state)
{
    (void)state;
    for (int stalls = 0; stalls < 2; stalls++) {
        struct game game;
        const char *name = stalls ? "stalled.tkl" : "full.tkl";
        assert_ok(try_boot(&game, name, EVENING_US, false), game.error);
        writes_stall = stalls;
        arm_fault(stalls ? FAULT_KINDS : FAIL_WRITE, 1, true);
        tl_recorder_start(game.recorder, NULL);
        tick(&game, TL_QUEUED_FRAMES + 464);
        assert_number(tl_recorder_pause(game.recorder, NULL), TL_OK);
        await_disk(&game, stalls ? TL_DISK_STALLED : TL_DISK_FAILING);
        require(status_of(&game).dropped_frames == 464 && status_of(&game).dropped_events == 0);
        writes_stall = false;
        disarm_fault();
        await_disk(&game, TL_DISK_OK);
        require(tl_recorder_pump(game.recorder, NULL));
        tick(&game, 10);
        shut_down(&game);
        assert_file(name, "", "{'frames':65546, 'durations':{'match_us':6600000000, 'paused_us':1000000}}");
    }
}

static void the_game_never_allocates_or_writes(void **state)
{
    (void)state;
    struct game game;
    boot(&game, "quiet.tkl", EVENING_US);
    for (int kind = 0; kind < FAULT_KINDS; kind++) {
        arm_fault((enum fault)kind, 1, true);
        tick(&game, 5000);
        assert_number(tl_recorder_mark(game.recorder, "here"), TL_OK);
        assert_number(status_of(&game).dropped_frames, 0);
        assert_false(disarm_fault());
    }
    shut_down(&game);
}

static void the_writer_keeps_the_order_of_frames_and_events(void **state)
{
    (void)state;
    struct game game;
    assert_ok(try_boot(&game, "raced.tkl", EVENING_US, false), game.error);
    tl_recorder_start(game.recorder, NULL);
    for (int round = 0; round < 300; round++) {
        tick(&game, 90);
        tl_recorder_pause(game.recorder, NULL);
        tick(&game, 10);
        tl_recorder_resume(game.recorder, NULL);
        tl_sleep_ms(round % 4 == 0);
    }
    shut_down(&game);
    assert_file("raced.tkl", "", "{'frames':30000, 'durations':{'match_us':2700000000, 'paused_us':300000000}}");
}

static bool record_through(enum fault kind, long nth, bool lasting)
{
    struct game game;
    remove(scratch("faults.tkl"));
    arm_fault(kind, nth, lasting);
    if (!try_boot(&game, "faults.tkl", EVENING_US, true)) {
        require(disarm_fault() && game.error.code == TL_UNAVAILABLE);
        boot(&game, "faults.tkl", EVENING_US);
        shut_down(&game);
        return true;
    }
    tl_recorder_start(game.recorder, NULL);
    int64_t synced = 0;
    for (int round = 0; round < 3; round++) {
        tick(&game, 1500);
        synced = tl_recorder_pump(game.recorder, &game.error) ? game.frame : synced;
    }
    bool closed = tl_recorder_close(game.recorder, &game.error);
    bool met = disarm_fault();
    struct tl_timeline *file = tl_timeline_open(scratch("faults.tkl"), &game.error);
    assert_ok(file != NULL, game.error);
    require(file->frames >= (closed ? game.frame : synced) && file->frame_records == file->epoch.last.frame);
    require(closed || met);
    tl_timeline_free(file);
    return met;
}

static void no_fault_loses_a_synced_frame(void **state)
{
    (void)state;
    require(for_every_fault(record_through, FAULT_KINDS) > 50);
}

static void assert_snapshot(struct game *game, int64_t epoch, int64_t match_us, bool paused, int64_t restores)
{
    struct tl_match_snapshot all;
    tl_recorder_match_snapshot(game->recorder, &all);
    struct tl_snapshot now = all.snapshot;
    assert_number(now.epoch, epoch);
    assert_number(now.server.us, game->session_us);
    assert_number(now.match.us, match_us);
    assert_number(now.paused, paused);
    assert_number(now.restores, restores);
}

static void snapshots_follow_the_match_clock_through_a_restart(void **state)
{
    (void)state;
    struct game game;
    struct tl_time_reply reply;
    boot(&game, "snapshots.tkl", EVENING_US);
    tick(&game, 10);
    assert_snapshot(&game, 0, 0, true, 0);
    tl_recorder_start(game.recorder, NULL);
    tick(&game, 50);
    tl_recorder_restore(game.recorder, (struct tl_match_time){SECONDS(2)}, NULL);
    tick(&game, 10);
    game.session_us += 500;
    assert_snapshot(&game, 0, SECONDS(3) + 500, false, 1);
    tl_recorder_new_epoch(game.recorder);
    assert_snapshot(&game, 1, SECONDS(3), false, 1);
    shut_down(&game);

    boot(&game, "snapshots.tkl", EVENING_US);
    tick(&game, 10);
    assert_snapshot(&game, 2, SECONDS(3), true, 1);
    tl_recorder_resume(game.recorder, NULL);
    struct tl_instant received = tl_recorder_now(game.recorder);
    tick(&game, 10);
    tl_recorder_answer(game.recorder, 7, received, &reply);
    require(reply.request == 7 && reply.epoch == 2 && reply.received.us == SECONDS(1) && reply.sent.us == SECONDS(2));
    tl_recorder_end(game.recorder, NULL);
    tick(&game, 10);
    assert_snapshot(&game, 2, SECONDS(4), true, 1);
    shut_down(&game);
    assert_file("snapshots.tkl", "durations", "{'match_us': 4000000}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshots_follow_the_match_clock_through_a_restart),
        cmocka_unit_test(a_match_is_recorded_as_it_is_played),
        cmocka_unit_test(a_cut_or_closed_file_goes_on_in_a_new_epoch_paused),
        cmocka_unit_test(the_calendar_is_anchored_when_it_is_set_and_when_it_steps),
        cmocka_unit_test(an_event_with_a_bad_label_is_kept),
        cmocka_unit_test(a_backup_is_restored_by_its_frame),
        cmocka_unit_test(an_abandoned_match_is_over),
        cmocka_unit_test(a_new_tick_rate_changes_logic_time_from_then_on),
        cmocka_unit_test(marks_never_crowd_out_what_decides_the_duration),
        cmocka_unit_test(a_file_is_held_whatever_it_is_called_and_wherever_the_game_goes),
        cmocka_unit_test(a_bad_disk_sheds_frames_before_events_and_recording_goes_on),
        cmocka_unit_test(the_game_never_allocates_or_writes),
        cmocka_unit_test(the_writer_keeps_the_order_of_frames_and_events),
        cmocka_unit_test(no_fault_loses_a_synced_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
