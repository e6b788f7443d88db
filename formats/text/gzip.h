/* Gzip data that is in memory. */
#pragma once

#include "base/array.h"
#include "base/time_text.h"

static inline bool tl_has_gzip_magic(struct tl_slice bytes)
{
    return bytes.length >= 2 && memcmp(bytes.at, "\x1F\x8B", 2) == 0;
}

/* Fills `plain`, which the caller releases, with all members. `is_cut` says that the data stops short. Past `most`
 * bytes it fails with TL_TOO_LARGE. */
bool tl_gunzip(struct tl_slice packed, size_t most, tl_bytes *plain, bool *is_cut, struct tl_error *error);
