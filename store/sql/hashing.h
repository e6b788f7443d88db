/* Seeds, and uthash, set up so that running out of memory is an error and not an exit. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <sys/random.h>
#include <uthash.h>
#include <utlist.h>

#include "base/hash.h"

/* A table grows once a chain is this long. At uthash's own 10, a look into a large one misses the processor's cache
 * several times. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 4U

static inline uint64_t tl_random(void)
{
    uint64_t value = 0;
    /* Once the system has booted, a read this short neither fails nor comes back short. */
    while (getrandom(&value, sizeof value, 0) != sizeof value)
        continue;
    return value;
}

/* Clients choose ids, so tables keyed by them take a secret seed, through the _BYHASHVALUE macros. uthash picks a
 * bucket by the low bits. The extra round mixes a key's last bytes into those, since numbered ids differ only there. */
static inline unsigned tl_seeded_hash(uint64_t seed, const void *key, size_t length)
{
    return (unsigned)tl_hash_word(tl_hash_bytes(seed, key, length), 0);
}

/* Whether the latest HASH_ADD of this item found memory. */
#define TL_WAS_ADDED(item) ((item)->hh.tbl != NULL)
