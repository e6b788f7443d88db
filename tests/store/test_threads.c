/* Appends, seeks and deletes at once, with a cache too small for them. It is also run under ThreadSanitizer. */
#include <semaphore.h>

#include "store/matches/state.h"
#include "store/queries/days.h"
#include "store/queries/feed.h"
#include "store/queries/lists.h"
#include "store/store.h"
#include "tests/store/edits.h"

enum { NODES = 2, WRITERS = 4, READERS = 3, ROUNDS = 150, BATCH = 300, TICK_US = 15625 };

static const char *const IDS[] = {"kept", "deleted"};

static struct {
    struct tl_store *nodes[NODES]; /* The same one twice, unless the database is shared. */
    atomic_int writing, wrong;
    _Atomic int64_t acknowledged; /* Frames of the match that is kept. */
} shared;

/* A test cannot be failed from another thread. This says what was not true, and counts it for the test to fail on. */
static void note_unless(bool is_true, const char *what, const char *why, int line)
{
    if (!is_true && shared.wrong++ < 10)
        print_error("line %d: %s: %s\n", line, what, why);
}

#define expect(condition) note_unless(condition, #condition, "not true", __LINE__)
#define expect_ok(call, error) note_unless(call, #call, (error).detail, __LINE__)

struct turn {
    struct tl_job job;
    bool deletes;
    sem_t done;
};

static int64_t time_of(int64_t frame)
{
    return frame * TICK_US + frame * frame % 251;
}

static enum tl_action edit(struct tl_job *job, struct tl_match *draft)
{
    struct tl_record records[BATCH];
    if (((struct turn *)job)->deletes)
        return draft->revision > 0 ? TL_DELETE : TL_LEAVE;
    for (int64_t i = 0, frame = draft->timeline.frames; i < BATCH; i++, frame++)
        records[i] =
            (struct tl_record){.has = TL_HAS_FRAME | TL_HAS_SESSION, .frame = frame, .session = {time_of(frame)}};
    records[0].event = TL_START;
    return tl_timeline_append(&draft->timeline, records, BATCH, TL_BACKWARDS_REFUSE, &job->error) ? TL_WRITE
                                                                                                  : TL_REFUSE;
}

static void done(struct tl_job *job)
{
    sem_post(&((struct turn *)job)->done);
}

static void *write_matches(void *store)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct turn turn = {{.id = IDS[round % 2], .edit = edit, .done = done}, round % 30 == 29};
        sem_init(&turn.done, 0, 0);
        if (tl_store_submit(store, &turn.job))
            sem_wait(&turn.done);
        expect_ok(turn.job.ok, turn.job.error);
        shared.acknowledged += round % 2 == 0 ? BATCH : 0;
    }
    shared.writing--;
    return NULL;
}

static void *read_matches(void *store)
{
    for (uint64_t seed = 0, round = 0; shared.writing > 0; round++) {
        struct tl_error error;
        struct tl_position at;
        int64_t at_least = round % 2 == 0 ? shared.acknowledged : 0;
        struct tl_match *match = tl_store_get(store, IDS[round % 2], &error);
        int64_t frames = match != NULL ? match->timeline.frames : 0;
        int64_t frame = draw(&seed, frames + (frames == 0));
        bool found = match != NULL && tl_seek(&match->timeline, tl_by_frame(0, frame), &at, &error);
        expect(frames >= at_least);
        expect(frames % BATCH == 0);
        expect_ok(found || error.code == TL_NO_SUCH_MATCH, error);
        expect(!found || at.instant.session.us == time_of(frame));
        tl_match_release(match);
    }
    return NULL;
}

static void no_read_is_stale_or_torn(void **state)
{
    (void)state;
    struct tl_error error;
    pthread_t threads[WRITERS + READERS];
    for (size_t i = 0; i < NODES; i++) {
        bool opens = i == 0 || tl_store_is_shared(shared.nodes[0]);
        shared.nodes[i] = opens ? tl_store_open(scratch_store("threads"), 64 << 10, &error) : shared.nodes[0];
        assert_ok(shared.nodes[i] != NULL, error);
    }
    shared.writing = WRITERS;
    for (size_t i = 0; i < TL_COUNT(threads); i++)
        require(pthread_create(&threads[i], NULL, i < WRITERS ? write_matches : read_matches,
                               shared.nodes[i % NODES]) == 0);
    for (size_t i = 0; i < TL_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    struct tl_match *match = tl_store_get(shared.nodes[0], IDS[0], &error);
    assert_ok(match != NULL, error);
    assert_number(match->timeline.frames, WRITERS * ROUNDS / 2 * BATCH);
    assert_number(shared.wrong, 0);
    tl_match_release(match);
    if (shared.nodes[1] != shared.nodes[0])
        tl_store_close(shared.nodes[1]);
    tl_store_close(shared.nodes[0]);
}

/* Each frame is a second of play, so every kind of answer tells how many there are. */
static struct {
    struct tl_store *store;
    _Atomic int64_t sent, acknowledged; /* Of all matches. */
} live;

static void *play_match(void *id)
{
    for (int64_t frame = 0; frame < 4 * ROUNDS; frame++) {
        struct tl_record record = {.has = TL_HAS_FRAME | TL_HAS_SESSION | TL_HAS_UTC,
                                   .event = frame == 0       ? TL_START
                                            : frame % 7 == 0 ? TL_MARK
                                                             : TL_NO_EVENT,
                                   .frame = frame,
                                   .session = {SECONDS(frame)},
                                   .utc = {20000 * TL_DAY_US + SECONDS(frame)}};
        live.sent += frame > 0;
        expect(apply(live.store, id, &record, 1) == TL_OK);
        live.acknowledged += frame > 0;
    }
    shared.writing--;
    return NULL;
}

static void add_listed(void *played_us, const struct tl_listed *match)
{
    *(int64_t *)played_us += match->durations.played_us;
}

static void *add_up(void *unused)
{
    (void)unused;
    struct tl_filter any = TL_ANY_MATCH;
    for (uint64_t round = 0; shared.writing > 0; round++) {
        struct tl_error error;
        tl_days days = {0};
        int64_t played_us = 0;
        int64_t at_least = live.acknowledged;
        if (round % 2)
            expect_ok(tl_store_list(live.store, &any, add_listed, &played_us, &error), error);
        else
            expect_ok(tl_store_days(live.store, &TL_ANY_MATCH, &days, &error), error);
        played_us += days.count > 0 ? days.items->sum.played_us : 0;
        expect(played_us >= SECONDS(at_least));
        expect(played_us <= SECONDS(live.sent));
        TL_RELEASE(days);
    }
    return NULL;
}

struct follower {
    int64_t serial, frames[WRITERS];
};

static void read_changed(void *context, const struct tl_changed *change)
{
    struct follower *follower = context;
    struct tl_match *match = tl_store_get(live.store, change->id, &(struct tl_error){0});
    expect(match != NULL);
    expect(change->serial > follower->serial);
    follower->serial = change->serial;
    follower->frames[*change->id - 'a'] = match != NULL ? match->timeline.frames : 0;
    tl_match_release(match);
}

static int64_t frames_seen(const struct follower *follower)
{
    int64_t frames = 0;
    for (size_t i = 0; i < WRITERS; i++)
        frames += follower->frames[i];
    return frames;
}

static void sums_and_the_feed_count_each_batch_once(void **state)
{
    (void)state;
    static char ids[WRITERS][2] = {"a", "b", "c", "d"};
    pthread_t threads[WRITERS + 1];
    struct follower follower = {0};
    live.store = open_store(scratch_store("live"), 1 << 20);
    shared.writing = WRITERS;
    for (size_t i = 0; i < TL_COUNT(threads); i++)
        require(pthread_create(&threads[i], NULL, i < WRITERS ? play_match : add_up, ids[i % WRITERS]) == 0);
    struct tl_feed_cursor cursor = {0};
    for (bool goes_on = true; goes_on;) {
        goes_on = shared.writing > 0;
        struct tl_error error;
        expect_ok(tl_store_changes(live.store, &(struct tl_following){.limit = 100}, &cursor, read_changed, &follower,
                                   &error),
                  error);
        /* Without gaps in the serials, each is one frame. */
        expect(tl_store_is_shared(live.store) || frames_seen(&follower) >= follower.serial);
    }
    for (size_t i = 0; i < TL_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    tl_store_close(live.store);
    assert_number(frames_seen(&follower), WRITERS * 4 * ROUNDS);
    assert_number(shared.wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_read_is_stale_or_torn),
        cmocka_unit_test(sums_and_the_feed_count_each_batch_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
