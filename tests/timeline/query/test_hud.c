/* Restarts, periods and the HUD clock. */
#include <inttypes.h>

#include <tickline_clock.h>

#include "formats/records/formats.h"
#include "tests/support.h"
#include "tickline/recorder.h"
#include "timeline/ingest/rules.h"

static void assert_answers(const char *log, const char *const *pairs)
{
    struct tl_timeline *timeline = timeline_of(log);
    for (; *pairs != NULL; pairs += 2)
        assert_answer(timeline, pairs[0], pairs[1]);
    tl_timeline_free(timeline);
}

#define ASSERT_ANSWERS(log, ...) assert_answers(log, (const char *[]){__VA_ARGS__, NULL})

static void assert_refuses(const char *log, const char *record, enum tl_code code, const char *detail_has)
{
    struct tl_error error;
    struct tl_timeline *timeline = timeline_of(log);
    uint64_t digest = timeline->digest;
    assert_false(append_text(timeline, &TL_JSON, record, TL_BACKWARDS_REFUSE, &error));
    assert_refused(&error, code, 1, detail_has);
    require(timeline->digest == digest);
    tl_timeline_free(timeline);
}

static void a_restart_turns_all_before_it_into_lobby(void **state)
{
    (void)state;
    static const char WARM_UP[] =
        "{'session_s':0,'utc':'2026-03-01T23:58:00Z','event':'start','hud':'9:00'}{'event':'period','label':'knife'}"
        "{'session_s':30,'event':'pause'}{'session_s':40,'event':'resume'}{'session_s':50,'event':'mark'}"
        "{'epoch':1,'session_s':0,'utc':'2026-03-01T23:59:50Z'}{'session_s':20,'event':'restart'}"
        "{'session_s':80,'event':'end'}";
    ASSERT_ANSWERS(WARM_UP, "",
                   "{'day':'2026-03-02','durations':{'match_us':60000000,'wall_us':60000000,'lobby_us':70000000}}", "",
                   "{'durations':{'paused_us':0,'superseded_us':0}}", "marks",
                   "[{'phase':'lobby','match_us':-20000000,'superseded':false,'period':null,'hud_us':null}]",
                   "seek?match=-0:45", "{'epoch':0,'session_us':15000000}", "seek?match=10",
                   "{'epoch':1,'period':null,'hud_us':null}", "pauses", "[]");
}

static void a_second_half_begins_at_45_and_supersedes_nothing(void **state)
{
    (void)state;
    ASSERT_ANSWERS("{'session_s':0,'event':'start','hud':0}{'event':'period','label':'H1'}"
                   "{'session_s':2850,'event':'period','label':'H2','hud':'45:00'}{'session_s':5700,'event':'end'}{'"
                   "session_s':6000}",
                   "durations", "{'superseded_us':0}", "seek?hud=60:00",
                   "{'period':'H2','elapsed_us':900000000,'match_us':3750000000}", "seek?hud=46:00",
                   "{'code':'ambiguous','candidates':[{'period':'H1'},{'period':'H2'}]}", "seek?hud=46:00&period=H1",
                   "{'session_us':2760000000}", "seek?session=5900", "{'hud_us':5550000000}", "seek?hud=93:00",
                   "{'code':'not_recorded'}");
}

#define ROUNDS \
    "{'session_s':0,'event':'period','label':'1'}{'session_s':10,'event':'start','hud':100,'hud_runs':'down'}" \
    "{'session_s':70,'event':'period','label':'2','hud':100}{'session_s':150,'event':'period','label':'3','hud':100}"

static void a_restore_to_a_period_begins_it_again(void **state)
{
    (void)state;
    ASSERT_ANSWERS(ROUNDS "{'session_s':160,'event':'restore','to_period':'2','hud':100}{'session_s':170}", "durations",
                   "{'match_us':70000000,'superseded_us':90000000}", "seek?period=2", "{'session_us':160000000}",
                   "seek?period=3", "{'code':'not_recorded'}", "seek?hud=95&period=2", "{'session_us':165000000}",
                   "seek?session=155", "{'period':'3','hud_us':95000000,'superseded':true}");
    ASSERT_ANSWERS(ROUNDS "{'session_s':160,'event':'restore','to_period':'1'}{'session_s':170}", "seek?match=5",
                   "{'period':'1','session_us':165000000}");
    assert_refuses(ROUNDS, "{'event':'restore','to_period':'4'}", TL_NOT_RECORDED, "no official period");
    assert_refuses(ROUNDS "{'session_s':155,'event':'period','label':'2'}", "{'event':'restore','to_period':'2'}",
                   TL_AMBIGUOUS, "give match");
    assert_refuses("{'event':'period','label':'1'}", "{'event':'restore','to_period':'1'}", TL_BAD_RECORD, "lobby");
    assert_refuses(ROUNDS "{'event':'end'}", "{'event':'restore','to_period':'2'}", TL_MATCH_ENDED, "ended");
    assert_refuses(ROUNDS, "{'event':'restore','to_period':'2','match':0}", TL_BAD_RECORD, "one target");
    assert_refuses(ROUNDS, "{'to_period':'2'}", TL_BAD_RECORD, "only with restore");
}

static void bad_settings_store_nothing(void **state)
{
    (void)state;
    assert_refuses(ROUNDS, "{'session_s':200,'hud_s':31622401}", TL_BAD_RECORD, "366 days");
    assert_refuses(ROUNDS, "{'hud':1,'hud_runs':'left'}", TL_BAD_RECORD, "up, down or no");
    assert_refuses(ROUNDS, "{'hud':1,'hud_by':'ticks'}", TL_BAD_RECORD, "time or frames");
    assert_refuses(ROUNDS, "{'hud':1,'hud_label':''}", TL_BAD_RECORD, "empty");
    assert_refuses(ROUNDS, "{'hud':1,'hud_label':'0123456789012345678901234567890123456789012345678901234567890123x'}",
                   TL_BAD_RECORD, "64 bytes");
    assert_refuses(ROUNDS "{'event':'end'}", "{'session_s':999,'event':'restart'}", TL_MATCH_ENDED, "ended");

    struct tl_error error;
    struct tl_timeline *timeline = timeline_of(ROUNDS);
    for (int i = 0; i < TL_MAX_RESTARTS; i++)
        assert_ok(append_text(timeline, &TL_JSON, "{'session_s':999,'event':'restart'}", TL_BACKWARDS_REFUSE, &error),
                  error);
    assert_false(append_text(timeline, &TL_JSON, "{'session_s':999,'event':'restart'}", TL_BACKWARDS_REFUSE, &error));
    assert_refused(&error, TL_TOO_LARGE, 1, "1,000 restarts");
    tl_timeline_free(timeline);
}

static void a_leap_of_the_frame_counter_begins_a_new_run(void **state)
{
    (void)state;
    ASSERT_ANSWERS("{'frame':0,'session_s':0,'tick_rate':10,'event':'start','hud':0,'hud_by':'frames'}"
                   "{'frame':10,'session_s':1}{'frame':110,'session_s':1}{'frame':120,'session_s':2}",
                   "seek?hud=5", "{'code':'not_recorded'}", "seek?hud=11", "{'frame':110}", "seek?hud=11.25",
                   "{'frame':113}");
    ASSERT_ANSWERS(
        "{'frame':0,'session_s':0,'hud':5,'hud_by':'frames'}{'session_s':1,'event':'start'}{'frame':10,'session_s':2}",
        "seek?session=0.5", "{'hud_us':5500000}", "seek?session=1.5", "{'hud_us':null}");
}

static void the_golden_file_of_version_2_opens_whole_and_is_written_the_same(void **state)
{
    (void)state;
    struct tl_error error;
    tl_bytes log = read_file(fixture("golden-v2.jsonl"));
    require(TL_APPEND(log, "", 1));
    struct tl_timeline *want = timeline_of((const char *)log.items);
    struct tl_timeline *file = tl_timeline_open(fixture("golden-v2.tkl"), &error);
    assert_ok(file != NULL && tl_timeline_save(want, scratch("again.tkl"), &error), error);
    assert_same_answers(file, want);
    assert_answer(file, "seek?hud=0:30&hud_label=bomb", "{'period':'round 2','frame':12800,'match_us':170000000}");
    tl_bytes golden = read_file(fixture("golden-v2.tkl"));
    tl_bytes again = read_file(scratch("again.tkl"));
    require(golden.count == again.count && memcmp(golden.items, again.items, again.count) == 0);
    TL_RELEASE(golden);
    TL_RELEASE(again);
    TL_RELEASE(log);
    tl_timeline_free(file);
    tl_timeline_free(want);
}

/* A game that counts ticks, with hitches, slow motion, pauses, backups and crashes. It tells the recorder its clock on
 * every tick, and keeps its own account of what players saw.
 */

enum { RATE = 50, TICK_US = 20000, MOST_TICKS = 4000 };

struct tick {
    int64_t epoch, frame, session_us, round, left;
};

struct game {
    struct tl_recorder *recorder;
    uint64_t seed;
    struct tick now;
    bool paused;
    struct tick official[MOST_TICKS]; /* The ticks of play that stand. */
    size_t count;
};

static struct tl_session_time session_clock(void *game)
{
    /* Each call takes a moment, as it does on a real clock. */
    return (struct tl_session_time){((struct game *)game)->now.session_us += 3};
}

static struct tl_utc no_calendar(void *game)
{
    (void)game;
    return (struct tl_utc){0};
}

static const char *round_name(int64_t round)
{
    static char name[32];
    snprintf(name, sizeof name, "round %" PRId64, round);
    return name;
}

static void boot(struct game *game)
{
    struct tl_error error;
    struct tl_recorder_options options = {RATE, session_clock,  no_calendar,
                                          game, .manual = true, .tick_window_us = TICK_US};
    game->recorder = tl_recorder_open(scratch("game.tkl"), &options, &error);
    assert_ok(game->recorder != NULL, error);
    assert_number(tl_recorder_frame(game->recorder, game->now.frame = 0), TL_OK);
}

static void begin_round(struct game *game, int64_t round)
{
    game->now.round = round;
    game->now.left = 300 + 20 * round;
    while (game->count > 0 && game->official[game->count - 1].round >= round)
        game->count--;
}

static void crash_and_load_backup(struct game *game)
{
    struct tl_match_snapshot before;
    struct tl_match_snapshot after;
    tl_recorder_match_snapshot(game->recorder, &before);
    require(tl_recorder_close(game->recorder, NULL));
    game->now.epoch++;
    boot(game);
    tl_recorder_match_snapshot(game->recorder, &after);
    require(after.match_id == before.match_id && after.hud.us == before.hud.us &&
            strcmp(after.period, before.period) == 0);
    begin_round(game, tl_max(1, game->now.round - draw(&game->seed, 2)));
    assert_number(tl_recorder_restore_to_period(game->recorder, round_name(game->now.round), NULL), TL_OK);
    game->paused = true;
}

static void play_tick(struct game *game)
{
    bool is_slow = game->now.frame / 200 % 3 == 1;
    game->now.session_us += draw(&game->seed, 300) == 0 ? SECONDS(2) : is_slow ? 3 * TICK_US : TICK_US;
    tl_recorder_frame(game->recorder, ++game->now.frame);
    if (!game->paused && --game->now.left == 0) {
        begin_round(game, game->now.round + 1);
        tl_recorder_period(game->recorder, round_name(game->now.round));
    } else if (draw(&game->seed, game->paused ? 20 : 150) == 0) {
        game->paused = !game->paused;
        (game->paused ? tl_recorder_pause : tl_recorder_resume)(game->recorder, NULL);
    } else if (!game->paused && draw(&game->seed, 700) == 0) {
        crash_and_load_backup(game);
    }
    assert_number(tl_recorder_hud(game->recorder, (struct tl_hud_time){game->now.left * TICK_US}, TL_HUD_DOWN,
                                  TL_HUD_BY_FRAMES, "round"),
                  TL_OK);
    if (!game->paused)
        game->official[game->count++] = game->now;

    struct tl_match_snapshot snapshot;
    tl_recorder_match_snapshot(game->recorder, &snapshot);
    assert_number(snapshot.hud.us, game->now.left * TICK_US);
    assert_string_equal(snapshot.period, round_name(game->now.round));
}

static void check_tick(const struct tl_timeline *timeline, struct tick tick)
{
    struct tl_error error;
    struct tl_position at;
    struct tl_position found;
    assert_ok(tl_seek(timeline, tl_by_frame(tick.epoch, tick.frame), &at, &error), error);
    assert_number(at.hud.us, tick.left * TICK_US);
    assert_string_equal(at.period, round_name(tick.round));

    /* A value between two ticks is reached by the later. Where play had stood still, it was first read before that. */
    struct tl_hud_time value = {at.hud.us + (tick.left < 300 + 20 * tick.round ? tick.frame % 2 * 7000 : 0)};
    assert_ok(tl_seek_hud(timeline, value, round_name(tick.round), "round", &found, &error), error);
    require(found.hud.us == at.hud.us && found.match.us == at.match.us && found.recorded_us <= at.recorded_us &&
            !found.superseded);
}

static void a_clock_by_frames_reads_what_the_game_showed(void **state)
{
    (void)state;
    static struct game game;
    for (uint64_t seed = 0; seed < 12; seed++) {
        remove(scratch("game.tkl"));
        game = (struct game){.seed = seed << 32};
        boot(&game);
        tl_recorder_start(game.recorder, NULL);
        game.now.session_us += SECONDS(5);
        tl_recorder_frame(game.recorder, game.now.frame = 250);
        tl_recorder_restart(game.recorder, NULL);
        begin_round(&game, 1);
        tl_recorder_period(game.recorder, round_name(1));
        tl_recorder_hud(game.recorder, (struct tl_hud_time){game.now.left * TICK_US}, TL_HUD_DOWN, TL_HUD_BY_FRAMES,
                        "round");
        for (int i = 0; i < MOST_TICKS; i++)
            play_tick(&game);
        require(tl_recorder_close(game.recorder, NULL));

        struct tl_timeline *timeline = tl_timeline_open(scratch("game.tkl"), NULL);
        require(timeline != NULL && game.count > 200 && timeline->settings.count < 150);
        assert_answer(timeline, "seek?frame=250&epoch=0", "{'phase':'play','match_us':0}");
        for (size_t i = 0; i < game.count; i++)
            check_tick(timeline, game.official[i]);
        tl_timeline_free(timeline);
    }
}

static void check_span(void *timeline, const struct tl_span *span)
{
    const struct tl_position *at = &span->start;
    struct tl_position found;
    struct tl_error error;
    if (at->hud.us != TL_UNKNOWN && tl_seek_hud(timeline, at->hud, at->period, at->hud_label, &found, &error))
        require(!found.superseded && found.hud.us != TL_UNKNOWN &&
                (at->period == NULL || strcmp(found.period, at->period) == 0));
    else if (at->hud.us != TL_UNKNOWN)
        require(error.code == TL_AMBIGUOUS || at->superseded || at->phase == TL_POST || at->paused);
}

static void every_official_reading_can_be_sought(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed < 400; seed += 2) {
        record_list records = random_match(seed);
        struct tl_timeline *timeline = timeline_from(records, records.count);
        require(tl_each_span(timeline, check_span, timeline, NULL));
        tl_timeline_free(timeline);
        TL_RELEASE(records);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restart_turns_all_before_it_into_lobby),
        cmocka_unit_test(a_second_half_begins_at_45_and_supersedes_nothing),
        cmocka_unit_test(a_restore_to_a_period_begins_it_again),
        cmocka_unit_test(bad_settings_store_nothing),
        cmocka_unit_test(a_leap_of_the_frame_counter_begins_a_new_run),
        cmocka_unit_test(the_golden_file_of_version_2_opens_whole_and_is_written_the_same),
        cmocka_unit_test(a_clock_by_frames_reads_what_the_game_showed),
        cmocka_unit_test(every_official_reading_can_be_sought),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
