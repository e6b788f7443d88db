
#include "store/store.h"
#include "store/drivers.h"
#include "store/matches/commit.h"
#include "store/matches/jobs.h"
#include "store/matches/load.h"
#include "store/open.h"

#include "base/error.h"

struct tl_store *tl_store_open(const char *location, size_t cache_bytes, struct tl_error *error)
{
    struct tl_store *store = tl_store_load(location, TL_TO_WRITE, cache_bytes, error);
    if (store == NULL || (store->queue = tl_jobs_start(store, error)) != NULL)
        return store;
    tl_store_unload(store);
    return NULL;
}

void tl_store_close(struct tl_store *store)
{
    if (store == NULL)
        return;
    if (store->queue != NULL)
        tl_jobs_stop(store->queue);
    /* This only spares the next start its replay. */
    tl_store_fold(store, &(struct tl_error){0});
    tl_store_unload(store);
}

bool tl_store_check(struct tl_store *store, struct tl_error *error)
{
    /* A node that is taken out of service for this gets no write that could clear it, so it must wear off. */
    enum { FAILURE_LASTS_S = 5 };
    if (llabs(time(NULL) - store->failing_at) < FAILURE_LASTS_S)
        return tl_fail(error, TL_UNAVAILABLE, "the store's latest commit failed; check its disk or its server");
    /* Anybody may ask this, so the cause, which names hosts, is left out. */
    return tl_database_read(&store->database, error, "SELECT 1 FROM matches LIMIT 1") ||
           tl_fail(error, TL_UNAVAILABLE, "the store does not answer; ask /v1/days for the cause");
}

bool tl_store_is_shared(const struct tl_store *store)
{
    return store->database.driver->shared;
}

struct tl_store_figures tl_store_figures(struct tl_store *store)
{
    return (struct tl_store_figures){store->commits, store->failed_commits, store->repairs,
                                     tl_cache_weight(&store->cache)};
}

struct tl_match *tl_store_get(struct tl_store *store, const char *id, struct tl_error *error)
{
    return tl_store_find(store, id, true, error);
}

size_t tl_store_waiting_jobs(const struct tl_store *store)
{
    return store->waiting_jobs;
}

bool tl_store_submit(struct tl_store *store, struct tl_job *job)
{
    return tl_jobs_submit(store, job);
}

struct tl_match *tl_store_get_if_at_hand(struct tl_store *store, const char *id)
{
    struct tl_match *match = (struct tl_match *)tl_cache_get(&store->cache, id, strlen(id), &(uint64_t){0});
    bool is_current = false;
    if (match != NULL && tl_check_current(store, match, &is_current, &(struct tl_error){0}) && is_current)
        return match;
    tl_match_release(match);
    return NULL;
}

bool tl_store_backup(const char *location, const char *out, struct tl_error *error)
{
    const struct tl_driver *from = tl_driver_for(location, error);
    const struct tl_driver *to = tl_driver_for(out, error);
    if (from == NULL || to == NULL)
        return false;
    if (from->back_up == NULL || to != from)
        return tl_fail(error, TL_BAD_REQUEST,
                       "this copies one SQLite file to another; for PostgreSQL, use pg_dump or tickline copy");
    return from->back_up(location, out, error);
}
