/* Appends, seeks and deletes at once, with a cache too small for them. It is also run under ThreadSanitizer. */
#include <semaphore.h>

#include "store/store.h"
#include "tests/support.h"

enum { NODES = 2, WRITERS = 4, READERS = 3, ROUNDS = 150, BATCH = 300, TICK_US = 15625 };

static const char *const IDS[] = {"kept", "deleted"};

static struct {
    struct tl_store *nodes[NODES]; /* The same one twice, unless the database is shared. */
    atomic_int writing, wrong;
    _Atomic int64_t acknowledged; /* Frames of the match that is kept. */
} shared;

struct turn {
    struct tl_job job;
    bool deletes;
    sem_t done;
};

static int64_t time_of(int64_t frame)
{
    return frame * TICK_US + frame * frame % 251;
}

static enum tl_verdict edit(struct tl_job *job, struct tl_match *draft)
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
        shared.wrong += !turn.job.ok;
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
        shared.wrong += frames < at_least || frames % BATCH != 0;
        shared.wrong += found ? at.instant.session.us != time_of(frame) : error.code != TL_NO_SUCH_MATCH;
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_read_is_stale_or_torn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
