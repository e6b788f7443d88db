/* Cuts the power before every sync and after every acknowledgement. What was acknowledged must be there. */
#include <inttypes.h>
#include <stdio.h>

#include "store/matches/state.h"
#include "store/store.h"
#include "tests/power.h"
#include "tests/store/edits.h"
#include "tickline/recorder.h"

static _Atomic int64_t acknowledged, sent; /* Frames. */
static _Atomic int cuts;
static void (*check_survivor)(void);

static void cut_power(void)
{
    for (int keeps_names = 0; keeps_names < 2; keeps_names++, cuts++)
        after_power_cut(scratch("cut"), keeps_names, check_survivor);
}

static void begin(const char *folder, void (*check)(void))
{
    acknowledged = 0;
    sent = 0;
    cuts = 0;
    check_survivor = check;
    watch_power(scratch(folder), cut_power);
}

static void assert_whole_prefix(const struct tl_timeline *timeline)
{
    if (timeline->frames < acknowledged || timeline->frames > sent)
        fail_msg("%" PRId64 " frames are left, of %" PRId64 " that were acknowledged", timeline->frames, acknowledged);
    require(timeline->frames == 0 || timeline->epoch.last.frame == timeline->frames - 1);
    require(is_prefix(timeline, timeline));
}

static void check_file(void)
{
    struct tl_error error;
    struct tl_timeline *timeline = tl_timeline_open(scratch("cut/match.tkl"), &error);
    assert_ok(timeline != NULL || acknowledged == 0, error);
    if (timeline != NULL)
        assert_whole_prefix(timeline);
    tl_timeline_free(timeline);

    /* The game must also be able to go on. */
    struct tl_recorder *again =
        tl_recorder_open(scratch("cut/match.tkl"), &(struct tl_recorder_options){.manual = true}, &error);
    assert_ok(again != NULL && tl_recorder_close(again, &error), error);
}

static void a_recorders_file_has_all_that_was_pumped(void **state)
{
    (void)state;
    struct tl_error error;
    begin("game", check_file);
    struct tl_recorder *recorder =
        tl_recorder_open(scratch("game/match.tkl"), &(struct tl_recorder_options){.manual = true}, &error);
    assert_ok(recorder != NULL, error);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 700; i++)
            assert_number(tl_recorder_frame(recorder, sent++), TL_OK);
        assert_ok(round < 7 ? tl_recorder_pump(recorder, &error) : tl_recorder_close(recorder, &error), error);
        acknowledged = sent;
        cut_power();
    }
    stop_watching_power();
    require(cuts > 30);
}

enum { ROOMS = 3 };

static void check_pool(void)
{
    struct tl_error error;
    struct tl_pool *again = tl_pool_open(scratch("cut"), &(struct tl_pool_options){.manual = true}, &error);
    assert_ok(again != NULL && tl_pool_close(again, &error), error);
    for (int room = 0; room < ROOMS; room++) {
        char name[16];
        snprintf(name, sizeof name, "cut/%d.tkl", room);
        struct tl_timeline *timeline = tl_timeline_open(scratch(name), &error);
        assert_ok(timeline != NULL || acknowledged == 0, error);
        if (timeline != NULL && !tl_is_empty(timeline))
            assert_whole_prefix(timeline);
        require(acknowledged == 0 || (timeline != NULL && timeline->frames > 0 && timeline->tags.count > 0));
        tl_timeline_free(timeline);
    }
}

/* The small bound makes the pool begin a new redo log every few rounds. */
static void a_pools_files_have_all_that_was_pumped(void **state)
{
    (void)state;
    struct tl_error error;
    struct tl_recorder *rooms[ROOMS];
    begin("pool", check_pool);
    struct tl_pool *pool =
        tl_pool_open(scratch("pool"), (&(struct tl_pool_options){.manual = true, .most_bytes = 50000}), &error);
    assert_ok(pool != NULL, error);
    for (int room = 0; room < ROOMS; room++) {
        rooms[room] = tl_pool_recorder_sized(pool, (char[]){(char)('0' + room), '\0'}, NULL, 0, &error);
        assert_number(tl_recorder_tag(rooms[room], "map", "mine"), TL_OK);
    }
    for (int round = 0; round < 12; round++) {
        for (int i = 0; i < 300 * ROOMS; sent += ++i % ROOMS == 0)
            assert_number(tl_recorder_frame(rooms[i % ROOMS], sent), TL_OK);
        assert_ok(round < 11 ? tl_pool_pump(pool, &error) : tl_pool_close(pool, &error), error);
        acknowledged = sent;
        cut_power();
    }
    stop_watching_power();
    require(cuts > 60);
}

static void check_store(void)
{
    struct tl_error error;
    struct tl_store *store = open_store(scratch("cut/store.db"), 1 << 20);
    struct tl_match *match = tl_store_get(store, "m", &error);
    assert_ok(match != NULL || (acknowledged == 0 && error.code == TL_NO_SUCH_MATCH), error);
    if (match != NULL) {
        assert_whole_prefix(&match->timeline);
        require(match->timeline.frames == acknowledged || match->timeline.frames == sent);
    }
    tl_match_release(match);
    tl_store_close(store);
}

/* Most of these batches go to the journal, and those that fill a chunk go to the match's rows. */
static void a_store_has_every_batch_that_it_acknowledged(void **state)
{
    (void)state;
    static struct tl_record batch[300];
    begin("service", check_store);
    struct tl_store *store = open_store(scratch("service/store.db"), 1 << 20);
    for (int round = 0; round < 12; round++) {
        for (size_t i = 0; i < TL_COUNT(batch); i++) {
            int64_t frame = sent++;
            batch[i] = (struct tl_record){
                .has = TL_HAS_FRAME | TL_HAS_SESSION, .frame = frame, .session = {frame * 15625 + frame * frame % 251}};
        }
        assert_number(apply(store, "m", batch, TL_COUNT(batch)), TL_OK);
        acknowledged = sent;
        cut_power();
    }
    tl_store_close(store);
    cut_power();
    stop_watching_power();
    require(cuts > 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recorders_file_has_all_that_was_pumped),
        cmocka_unit_test(a_pools_files_have_all_that_was_pumped),
        cmocka_unit_test(a_store_has_every_batch_that_it_acknowledged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
