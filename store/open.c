#include "store/open.h"

#include "base/error.h"
#include "store/drivers.h"
#include "store/matches/journaling.h"
#include "store/sql/hashing.h"

struct tl_store *tl_store_load(const char *location, enum tl_use use, size_t cache_bytes, struct tl_error *error)
{
    const struct tl_driver *driver = tl_driver_for(location, error);
    if (driver == NULL)
        return NULL;
    struct tl_store *store = calloc(1, sizeof *store);
    if (store == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    store->cached_serial = INT64_MAX;
    tl_cache_init(&store->cache, cache_bytes, tl_random());
    if (tl_database_open(&store->database, driver, location, use, error) && tl_journal_open(store, error))
        return store;
    tl_store_unload(store);
    return NULL;
}

void tl_store_unload(struct tl_store *store)
{
    tl_journal_close(store);
    tl_cache_clear(&store->cache);
    tl_database_close(&store->database);
    free(store);
}
