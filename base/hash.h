/* The hash behind digests (docs/format.md). It tells apart honest data, and is no defence against forgery. */
#pragma once

#include "base/wire.h"

static inline uint64_t tl_hash_word(uint64_t hash, uint64_t word)
{
    hash = ((hash ^ word) + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static inline uint64_t tl_hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    struct tl_wire wire = tl_wire_over(bytes, length);
    hash = tl_hash_word(hash, length);
    while (wire.left >= 8)
        hash = tl_hash_word(hash, tl_get_fixed(&wire, 8));
    return tl_hash_word(hash, tl_get_fixed(&wire, wire.left));
}
