/* uthash, set up so that running out of memory is an error and not an exit. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "timeline/hash.h"

/* Clients choose ids, so tables keyed by them take a secret seed, through the _BYHASHVALUE macros. */
static inline unsigned tl_seeded_hash(uint64_t seed, const void *key, size_t length)
{
    return (unsigned)tl_hash_bytes(seed, key, length);
}

/* Whether the latest HASH_ADD of this item found memory. */
#define TL_WAS_ADDED(item) ((item)->hh.tbl != NULL)
