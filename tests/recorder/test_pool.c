/* A pool with no service. Uploads are in test_rooms_at_once.py, and power cuts in store/test_power.c. */
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/clocks.h"
#include "tests/faults.h"
#include "tests/support.h"
#include "tickline/recorder.h"

static struct tl_error error;

static struct tl_pool *open_pool(const char *name, struct tl_pool_options options)
{
    struct tl_pool *pool = tl_pool_open(scratch(name), &options, &error);
    assert_ok(pool != NULL, error);
    return pool;
}

static struct tl_recorder *try_room(struct tl_pool *pool, const char *id)
{
    return tl_pool_recorder(pool, id, &(struct tl_recorder_options){.tick_rate = 60}, &error);
}

static struct tl_recorder *play(struct tl_pool *pool, const char *id, int64_t frames)
{
    struct tl_recorder *recorder = try_room(pool, id);
    assert_ok(recorder != NULL, error);
    tl_recorder_start(recorder, NULL);
    for (int64_t frame = 0; frame < frames; frame++)
        assert_number(tl_recorder_frame(recorder, frame), TL_OK);
    return recorder;
}

static void assert_file(const char *name, const char *expected)
{
    struct tl_timeline *timeline = tl_timeline_open(scratch(name), &error);
    assert_ok(timeline != NULL, error);
    assert_answer(timeline, "", expected);
    tl_timeline_free(timeline);
}

static struct tl_pool_status status_of(struct tl_pool *pool)
{
    struct tl_pool_status status;
    tl_pool_status_of(pool, &status);
    return status;
}

static void opening_and_closing_wait_for_no_disk(void **state)
{
    (void)state;
    struct tl_pool *pool = open_pool("stalled", (struct tl_pool_options){.flush_ms = 1});
    writes_stall = true;
    struct tl_recorder *first = play(pool, "a", 10);
    for (int waited_ms = 0; status_of(pool).disk != TL_DISK_STALLED; waited_ms++, tl_sleep_ms(1))
        require(waited_ms < 20000);
    require(tl_recorder_close(first, NULL) && tl_recorder_close(play(pool, "eu:b", 20), NULL));
    assert_number(status_of(pool).owed, 2);
    writes_stall = false;
    assert_ok(tl_pool_close(pool, &error), error);
    assert_file("stalled/eu+b.tkl", "{'frames':20}");
}

static void a_match_goes_on_in_the_same_pool_or_the_next_until_it_ends(void **state)
{
    (void)state;
    struct tl_recorder_status status;
    struct tl_pool *pool = open_pool("again", (struct tl_pool_options){.manual = true});
    struct tl_recorder *recorder = play(pool, "m", 5);
    require(try_room(pool, "m") == NULL && error.code == TL_CONFLICT);
    require(tl_pool_open_sized(scratch("again"), NULL, 0, &error) == NULL && error.code == TL_CONFLICT);
    tl_recorder_close(recorder, NULL);
    play(pool, "m", 5);
    assert_ok(tl_pool_close(pool, &error), error);

    pool = open_pool("again", (struct tl_pool_options){.manual = true});
    recorder = play(pool, "m", 5);
    tl_recorder_status_of(recorder, &status);
    require(status.recovered && status.epoch == 2);
    tl_recorder_end(recorder, NULL);
    tl_recorder_close(recorder, NULL);
    require(try_room(pool, "m") == NULL && error.code == TL_MATCH_ENDED);

    /* The id stays taken once the pool has let the match go, and in the next pool. */
    for (int pools = 0; pools < 2; pools++) {
        require(tl_pool_pump(pool, NULL));
        require(try_room(pool, "m") == NULL && strstr(status_of(pool).refusal.detail, "m: an earlier match") != NULL);
        assert_ok(tl_pool_close(pool, &error), error);
        pool = open_pool("again", (struct tl_pool_options){.manual = true});
    }
    tl_pool_close(pool, NULL);
    assert_file("again/m.tkl", "{'frames':15, 'outcome':'ended'}");
}

static void a_match_that_nobody_resumes_is_abandoned(void **state)
{
    (void)state;
    struct tl_pool *pool =
        tl_pool_open(scratch("left"), &(struct tl_pool_options){.manual = true, .resume_within_ms = 1}, &error);
    play(pool, "m", 5);
    assert_ok(tl_pool_close(pool, &error), error);
    assert_file("left/m.tkl", "{'frames':5, 'outcome':null}");

    pool = open_pool("left", (struct tl_pool_options){.manual = true, .resume_within_ms = 1});
    tl_sleep_ms(3);
    require(tl_pool_pump(pool, NULL) && try_room(pool, "m") == NULL);
    assert_file("left/m.tkl", "{'frames':5, 'outcome':'abandoned'}");
    assert_ok(tl_pool_close(pool, &error), error);
}

static void leave_sent(const char *folder, int number, size_t bytes)
{
    for (int is_mark = 0; is_mark < 2; is_mark++) {
        char name[64];
        snprintf(name, sizeof name, "%s/old-%d.%s", folder, number, is_mark ? "sent" : "tkl");
        FILE *file = fopen(scratch(name), "wb");
        require(file != NULL && ftruncate(fileno(file), is_mark ? 0 : (off_t)bytes) == 0 && fclose(file) == 0);
    }
}

static void files_that_were_sent_make_way(void **state)
{
    (void)state;
    enum { SENT = 20, EACH = 10000, MOST = 100000 };
    require(mkdir(scratch("full"), 0777) == 0);
    for (int i = 0; i < SENT; i++)
        leave_sent("full", i, EACH);
    struct tl_pool *pool = open_pool("full", (struct tl_pool_options){.manual = true, .most_bytes = MOST});
    assert_number(status_of(pool).bytes, (int64_t)SENT * EACH);
    play(pool, "new", 50);
    require(tl_pool_pump(pool, NULL));
    require(status_of(pool).bytes <= MOST && status_of(pool).bytes > EACH);
    for (int i = 0; i < SENT; i++) {
        char id[16];
        snprintf(id, sizeof id, "old-%d", i);
        require(try_room(pool, id) == NULL && error.code == TL_CONFLICT);
    }
    assert_ok(tl_pool_close(pool, &error), error);
    assert_file("full/new.tkl", "{'frames':50}");
}

static void a_full_folder_refuses_matches_and_then_frames_but_keeps_the_end(void **state)
{
    (void)state;
    struct tl_recorder_status status = {0};
    struct tl_pool *pool = open_pool("full", (struct tl_pool_options){.manual = true, .most_bytes = 4000});
    struct tl_recorder *recorder = play(pool, "m", 0);
    for (int64_t frame = 0; status.dropped_frames == 0; frame++) {
        require(frame < 1000 && tl_recorder_frame(recorder, frame) == TL_OK && tl_pool_pump(pool, NULL));
        tl_recorder_status_of(recorder, &status);
    }
    require(strstr(status.drop_error.detail, "most_bytes") != NULL && status_of(pool).bytes < 4200);
    require(try_room(pool, "next") == NULL && error.code == TL_TOO_LARGE && status_of(pool).refused == 1);
    tl_recorder_end(recorder, NULL);
    assert_ok(tl_pool_close(pool, &error), error);
    assert_file("full/m.tkl", "{'outcome':'ended'}");
}

static void a_file_that_cannot_be_written_holds_up_no_other_and_loses_nothing(void **state)
{
    (void)state;
    struct tl_pool *pool = open_pool("trouble", (struct tl_pool_options){.manual = true});
    struct tl_recorder *rooms[] = {play(pool, "bad", 1), play(pool, "good", 1)};
    require(tl_pool_pump(pool, NULL) && unlink(scratch("trouble/bad.tkl")) == 0 &&
            mkdir(scratch("trouble/bad.tkl"), 0700) == 0);
    for (int64_t frame = 1; frame < 4; frame++) {
        tl_recorder_frame(rooms[0], frame);
        tl_recorder_frame(rooms[1], frame);
        tl_pool_pump(pool, NULL);
    }
    assert_number(status_of(pool).disk, TL_DISK_FAILING);
    assert_file("trouble/good.tkl", "{'frames':4}");
    require(rmdir(scratch("trouble/bad.tkl")) == 0);
    assert_ok(tl_pool_close(pool, &error), error);
    assert_file("trouble/bad.tkl", "{'frames':4}");
}

static void tags_travel_in_the_file_live_and_packed(void **state)
{
    (void)state;
    static const char TAGS[] = "mode\0duel\0map\0mine";
    struct tl_pool *pool = open_pool("tags", (struct tl_pool_options){.manual = true});
    struct tl_recorder *recorder = play(pool, "m", 3);
    tl_recorder_tag(recorder, "map", "harbour");
    tl_recorder_tag(recorder, "mode", "duel");
    require(tl_pool_pump(pool, NULL) && tl_recorder_tag(recorder, "map", "mine") == TL_OK && tl_pool_pump(pool, NULL));
    assert_number(tl_recorder_tag(recorder, "a:b", "c"), TL_BAD_RECORD);
    for (int packed = 0; packed < 2; packed++) {
        require(!packed || tl_pool_close(pool, NULL));
        struct tl_timeline *file = tl_timeline_open(scratch("tags/m.tkl"), NULL);
        require(file != NULL && file->tags.count == sizeof TAGS && memcmp(file->tags.items, TAGS, sizeof TAGS) == 0);
        tl_timeline_free(file);
    }
}

static bool record_through(enum fault kind, long nth, bool lasting)
{
    remove_tree(scratch("faults"));
    int64_t synced = 0;
    struct tl_pool_options options = {.manual = true, .most_bytes = 10000};
    arm_fault(kind, nth, lasting);
    struct tl_pool *pool = tl_pool_open(scratch("faults"), &options, &error);
    struct tl_recorder *recorder = pool != NULL ? try_room(pool, "m") : NULL;
    for (int64_t frame = 0; recorder != NULL && frame < 8; frame++) {
        tl_recorder_frame(recorder, frame);
        synced = tl_pool_pump(pool, NULL) ? frame + 1 : synced;
    }
    bool closed = tl_pool_close(pool, &error) && recorder != NULL;
    bool met = disarm_fault();
    require((closed || met) && tl_pool_close(open_pool("faults", options), NULL));
    struct tl_timeline *file = tl_timeline_open(scratch("faults/m.tkl"), &error);
    require((file != NULL ? file->frames : 0) >= (closed ? 8 : synced));
    tl_timeline_free(file);
    return met;
}

static void no_fault_loses_a_synced_frame(void **state)
{
    (void)state;
    require(for_every_fault(record_through, FAULT_KINDS) > 100);
}

enum { THREADS = 4, MATCHES = 25 };

static void *host(void *pool)
{
    static atomic_int next;
    for (int i = 0; i < MATCHES; i++) {
        char id[16];
        snprintf(id, sizeof id, "m%d", next++);
        for (int epoch = 0; epoch < 2; epoch++) {
            struct tl_recorder *recorder = tl_pool_recorder_sized(pool, id, NULL, 0, NULL);
            for (int64_t frame = 0; frame < 300; frame++)
                require(tl_recorder_frame(recorder, frame) == TL_OK);
            tl_sleep_ms(i % 3);
            require(status_of(pool).open > 0 && (epoch == 0 || tl_recorder_end(recorder, NULL) == TL_OK));
            tl_recorder_close(recorder, NULL);
        }
    }
    return NULL;
}

static void rooms_live_on_different_threads(void **state)
{
    (void)state;
    pthread_t threads[THREADS];
    struct tl_pool *pool = open_pool("threads", (struct tl_pool_options){.flush_ms = 1});
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, host, pool) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_ok(tl_pool_close(pool, &error), error);
    for (int i = 0; i < THREADS * MATCHES; i++) {
        char name[32];
        snprintf(name, sizeof name, "threads/m%d.tkl", i);
        assert_file(name, "{'frames':600, 'outcome':'ended'}");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opening_and_closing_wait_for_no_disk),
        cmocka_unit_test(a_match_goes_on_in_the_same_pool_or_the_next_until_it_ends),
        cmocka_unit_test(a_match_that_nobody_resumes_is_abandoned),
        cmocka_unit_test(files_that_were_sent_make_way),
        cmocka_unit_test(a_full_folder_refuses_matches_and_then_frames_but_keeps_the_end),
        cmocka_unit_test(a_file_that_cannot_be_written_holds_up_no_other_and_loses_nothing),
        cmocka_unit_test(tags_travel_in_the_file_live_and_packed),
        cmocka_unit_test(no_fault_loses_a_synced_frame),
        cmocka_unit_test(rooms_live_on_different_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
