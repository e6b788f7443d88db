/* Seeds, and uthash, set up so that running out of memory is an error and not an exit. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <sys/random.h>
#include <uthash.h>
#include <utlist.h>

#include "base/hash.h"

static inline uint64_t tl_random(void)
{
    uint64_t value = 0;
    /* Once the system has booted, a read this short neither fails nor comes back short. */
    while (getrandom(&value, sizeof value, 0) != sizeof value)
        continue;
    return value;
}

/* Clients choose ids, so tables keyed by them take a secret seed, through the _BYHASHVALUE macros. */
static inline unsigned tl_seeded_hash(uint64_t seed, const void *key, size_t length)
{
    return (unsigned)tl_hash_bytes(seed, key, length);
}

/* Whether the latest HASH_ADD of this item found memory. */
#define TL_WAS_ADDED(item) ((item)->hh.tbl != NULL)
