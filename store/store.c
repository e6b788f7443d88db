#include "store/internal.h"

struct tl_store *tl_store_open(const char *location, size_t cache_bytes, struct tl_error *error)
{
    struct tl_store *store = calloc(1, sizeof *store);
    if (store == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    tl_cache_init(&store->cache, cache_bytes, tl_random());
    if (tl_database_open(&store->database, location, TL_TO_WRITE, error))
        store->queue = tl_queue_start(store, error);
    if (store->queue != NULL)
        return store;
    tl_store_close(store);
    return NULL;
}

void tl_store_close(struct tl_store *store)
{
    if (store == NULL)
        return;
    if (store->queue != NULL)
        tl_queue_stop(store->queue);
    tl_cache_destroy(&store->cache);
    tl_database_close(&store->database);
    free(store);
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
    return (struct tl_store_figures){store->commits, store->failed_commits, tl_cache_weight(&store->cache)};
}
