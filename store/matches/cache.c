#include "store/matches/cache.h"

#include "store/sql/hashing.h"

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
    DL_DELETE(cache->oldest[item->kind], item);
    cache->weights[item->kind] -= item->weight;
    tl_cached_release(item);
}

static void make_newest(struct tl_cache *cache, struct tl_cached *item)
{
    if (item->next == NULL)
        return;
    DL_DELETE(cache->oldest[item->kind], item);
    DL_APPEND(cache->oldest[item->kind], item);
}

static size_t weight_of(const struct tl_cache *cache)
{
    return cache->weights[TL_CACHED_MATCH] + cache->weights[TL_CACHED_CHUNK];
}

/* Every seek in a match needs its timeline, and few need any one chunk. So chunks go first, down to a small share. */
static struct tl_cached *next_to_go(const struct tl_cache *cache)
{
    enum { CHUNKS_KEEP_ONE_IN = 16 };
    bool chunks_give_way = cache->weights[TL_CACHED_CHUNK] > cache->budget / CHUNKS_KEEP_ONE_IN;
    return cache->oldest[chunks_give_way || cache->oldest[TL_CACHED_MATCH] == NULL ? TL_CACHED_CHUNK : TL_CACHED_MATCH];
}

/* The newest item stays even if it is over the budget alone, or a huge match would be loaded for every append. */
static void insert(struct tl_cache *cache, struct tl_cached *item, unsigned hash)
{
    for (size_t passes = HASH_COUNT(cache->table);
         cache->table != NULL && weight_of(cache) + item->weight > cache->budget;) {
        struct tl_cached *oldest = next_to_go(cache);
        if (!oldest->is_pinned || passes == 0) {
            evict(cache, oldest);
        } else {
            make_newest(cache, oldest);
            passes--;
        }
    }
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, cache->table, item->key, (unsigned)item->key_length, hash, item);
    if (!TL_WAS_ADDED(item))
        return;
    atomic_fetch_add(&item->users, 1);
    DL_APPEND(cache->oldest[item->kind], item);
    cache->weights[item->kind] += item->weight;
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

struct tl_cached *tl_cache_get(struct tl_cache *cache, const void *key, size_t length, uint64_t *ticket)
{
    unsigned hash = tl_seeded_hash(cache->seed, key, length);
    pthread_mutex_lock(&cache->lock);
    struct tl_cached *item = find(cache, key, length, hash);
    *ticket = cache->changes[hash % TL_CACHE_STRIPES];
    if (item != NULL) {
        atomic_fetch_add(&item->users, 1);
        make_newest(cache, item);
    }
    pthread_mutex_unlock(&cache->lock);
    return item;
}

/* A full cache takes a chunk only when it is asked for again. Most never are, and would just push others out. */
static bool admits(struct tl_cache *cache, const struct tl_cached *item, unsigned hash)
{
    unsigned *seen = &cache->turned_away[hash % TL_CACHE_STRIPES];
    if (item->kind != TL_CACHED_CHUNK || weight_of(cache) + item->weight <= cache->budget || *seen == hash)
        return true;
    *seen = hash;
    return false;
}

void tl_cache_offer(struct tl_cache *cache, struct tl_cached *item, uint64_t ticket)
{
    unsigned hash = tl_seeded_hash(cache->seed, item->key, item->key_length);
    pthread_mutex_lock(&cache->lock);
    if (cache->changes[hash % TL_CACHE_STRIPES] == ticket && admits(cache, item, hash))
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

void tl_cache_clear(struct tl_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < TL_CACHE_STRIPES; i++)
        cache->changes[i]++;
    while (cache->table != NULL)
        evict(cache, next_to_go(cache));
    pthread_mutex_unlock(&cache->lock);
}

size_t tl_cache_weight(struct tl_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    size_t weight = weight_of(cache);
    pthread_mutex_unlock(&cache->lock);
    return weight;
}
