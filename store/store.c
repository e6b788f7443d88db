#include "store/internal.h"

static void destroy(struct tl_store *store)
{
    tl_backlog_destroy(&store->backlog);
    tl_cache_clear(&store->cache);
    tl_database_close(&store->database);
    free(store);
}

struct tl_store *tl_store_load(const char *location, enum tl_use use, size_t cache_bytes, struct tl_error *error)
{
    struct tl_store *store = calloc(1, sizeof *store);
    if (store == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    store->cached_stamp = INT64_MAX;
    tl_cache_init(&store->cache, cache_bytes, tl_random());
    tl_backlog_init(&store->backlog, store->cache.seed);
    if (tl_database_open(&store->database, location, use, error) && tl_recover(store, error))
        return store;
    destroy(store);
    return NULL;
}

struct tl_store *tl_store_open(const char *location, size_t cache_bytes, struct tl_error *error)
{
    struct tl_store *store = tl_store_load(location, TL_TO_WRITE, cache_bytes, error);
    if (store == NULL || (store->queue = tl_queue_start(store, error)) != NULL)
        return store;
    destroy(store);
    return NULL;
}

bool tl_store_fold(struct tl_store *store, struct tl_error *error)
{
    return store->backlog.lags == NULL || tl_commit(store, NULL, 0, error) == TL_COMMITTED;
}

void tl_store_close(struct tl_store *store)
{
    if (store == NULL)
        return;
    if (store->queue != NULL)
        tl_queue_stop(store->queue);
    /* This only spares the next start its replay. */
    tl_store_fold(store, &(struct tl_error){0});
    destroy(store);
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
