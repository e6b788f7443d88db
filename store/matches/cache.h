/* Keeps what was used last, up to a number of bytes. Items never change, and outlive eviction while they are in use. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "store/sql/hashing.h"

enum tl_cached_kind { TL_CACHED_MATCH, TL_CACHED_CHUNK, TL_CACHED_KINDS };

/* The first member of anything that is cached. */
struct tl_cached {
    atomic_size_t users;
    void (*destroy)(struct tl_cached *item);
    const void *key;
    size_t key_length;
    size_t weight;
    enum tl_cached_kind kind;
    atomic_bool is_pinned; /* Something else keeps it in memory, so evicting it would free nothing. */
    UT_hash_handle hh;
    struct tl_cached *prev, *next;
};

enum { TL_CACHE_STRIPES = 4096 };

struct tl_cache {
    pthread_mutex_t lock; /* Guards all of it, and the links in its items. An item's `users` is atomic. */
    uint64_t seed;
    size_t budget, weights[TL_CACHED_KINDS];
    struct tl_cached *table, *oldest[TL_CACHED_KINDS];
    /* A thread may load a match just before a commit changes it, and offer it just after. To notice that, each
     * replacement is counted here under the hash of its key. A ticket is that count as it was before the load.
     */
    uint64_t changes[TL_CACHE_STRIPES];
    unsigned turned_away[TL_CACHE_STRIPES];
};

void tl_cache_init(struct tl_cache *cache, size_t budget, uint64_t seed);

/* The item, for the caller to release, or NULL. `ticket` is for offering one that the caller then loads. */
struct tl_cached *tl_cache_get(struct tl_cache *cache, const void *key, size_t length, uint64_t *ticket);
/* Keeps an item that was loaded, unless its key may have been replaced since the ticket: it could be stale. */
void tl_cache_offer(struct tl_cache *cache, struct tl_cached *item, uint64_t ticket);
/* Says that the key's value has changed to `item`, or to something unknown if that is NULL. */
void tl_cache_replace(struct tl_cache *cache, const void *key, size_t length, struct tl_cached *item);

/* The same for every key. It leaves nothing to free. */
void tl_cache_clear(struct tl_cache *cache);
size_t tl_cache_weight(struct tl_cache *cache);

void tl_cached_release(struct tl_cached *item);
