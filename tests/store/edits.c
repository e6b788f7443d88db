#include "tests/store/edits.h"

#include <semaphore.h>

#include "store/matches/state.h"
#include "store/store.h"

struct waited {
    struct tl_job job;
    struct edit edit;
    sem_t done;
};

static enum tl_action carry_out(struct tl_job *job, struct tl_match *draft)
{
    struct edit edit = ((struct waited *)job)->edit;
    if (edit.extras != NULL && draft->revision > 0)
        return tl_match_set_document(draft, TL_EXTRAS, edit.extras, strlen(edit.extras)) ? TL_WRITE : TL_REFUSE;
    if (edit.count == 0)
        return draft->revision > 0 ? TL_DELETE : TL_LEAVE;
    draft->last_body = tl_hash_word(0, (uint64_t)draft->next_seq++);
    draft->arrival = (struct tl_arrival){edit.arrival_us, edit.arrival_us - 1};
    return tl_timeline_append(&draft->timeline, edit.records, edit.count, TL_BACKWARDS_REFUSE, &job->error) ? TL_WRITE
                                                                                                            : TL_REFUSE;
}

static void done(struct tl_job *job)
{
    sem_post(&((struct waited *)job)->done);
}

enum tl_code apply_edit(struct tl_store *store, const char *id, struct edit edit)
{
    struct waited waited = {{.id = id, .edit = carry_out, .done = done}, edit};
    sem_init(&waited.done, 0, 0);
    if (tl_store_submit(store, &waited.job))
        sem_wait(&waited.done);
    sem_destroy(&waited.done);
    return waited.job.ok ? TL_OK : waited.job.error.code;
}

struct tl_store *open_store(const char *location, size_t cache_bytes)
{
    struct tl_error error;
    struct tl_store *store = tl_store_open(location, cache_bytes, &error);
    assert_ok(store != NULL, error);
    return store;
}
