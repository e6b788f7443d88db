#include "store/cache.h"

void tl_cached_release(struct tl_cached *item)
{
    if (item != NULL && atomic_fetch_sub(&item->users, 1) == 1)
        item->destroy(item);
}

static struct tl_cached *find(const struct tl_cache *cache, const void *key, size_t length, unsigned hash)
{
    struct tl_cached *item;
    HASH_FIND_BYHASHVALUE(hh, cache->table, key, (unsigned)length, hash, item);
    return item;
}

static void evict(struct tl_cache *cache, struct tl_cached *item)
{
    HASH_DELETE(hh, cache->table, item);
    DL_DELETE(cache->oldest, item);
    cache->weight -= item->weight;
    tl_cached_release(item);
}

/* The newest item stays even if it is over the budget alone, or a huge match would be loaded for every append. */
static void insert(struct tl_cache *cache, struct tl_cached *item, unsigned hash)
{
    while (cache->table != NULL && cache->weight + item->weight > cache->budget)
        evict(cache, cache->oldest);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, cache->table, item->key, (unsigned)item->key_length, hash, item);
    if (!TL_WAS_ADDED(item))
        return;
    atomic_fetch_add(&item->users, 1);
    DL_APPEND(cache->oldest, item);
    cache->weight += item->weight;
}

static void put(struct tl_cache *cache, const void *key, size_t length, struct tl_cached *item, unsigned hash)
{
    struct tl_cached *old = find(cache, key, length, hash);
    if (old != NULL)
        evict(cache, old);
    if (item != NULL)
        insert(cache, item, hash);
}

void tl_cache_init(struct tl_cache *cache, size_t budget, uint64_t seed)
{
    *cache = (struct tl_cache){.lock = PTHREAD_MUTEX_INITIALIZER, .seed = seed, .budget = budget};
}

void tl_cache_destroy(struct tl_cache *cache)
{
    while (cache->table != NULL)
        evict(cache, cache->oldest);
}

struct tl_cached *tl_cache_get(struct tl_cache *cache, const void *key, size_t length, uint64_t *ticket)
{
    unsigned hash = tl_seeded_hash(cache->seed, key, length);
    pthread_mutex_lock(&cache->lock);
    struct tl_cached *item = find(cache, key, length, hash);
    *ticket = cache->changes[hash % TL_CACHE_STRIPES];
    if (item != NULL) {
        atomic_fetch_add(&item->users, 1);
        DL_DELETE(cache->oldest, item);
        DL_APPEND(cache->oldest, item);
    }
    pthread_mutex_unlock(&cache->lock);
    return item;
}

void tl_cache_offer(struct tl_cache *cache, struct tl_cached *item, uint64_t ticket)
{
    unsigned hash = tl_seeded_hash(cache->seed, item->key, item->key_length);
    pthread_mutex_lock(&cache->lock);
    if (cache->changes[hash % TL_CACHE_STRIPES] == ticket)
        put(cache, item->key, item->key_length, item, hash);
    pthread_mutex_unlock(&cache->lock);
}

void tl_cache_replace(struct tl_cache *cache, const void *key, size_t length, struct tl_cached *item)
{
    unsigned hash = tl_seeded_hash(cache->seed, key, length);
    pthread_mutex_lock(&cache->lock);

    cache->changes[hash % TL_CACHE_STRIPES]++;
    put(cache, key, length, item, hash);
    pthread_mutex_unlock(&cache->lock);
}

size_t tl_cache_weight(struct tl_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    size_t weight = cache->weight;
    pthread_mutex_unlock(&cache->lock);
    return weight;
}
