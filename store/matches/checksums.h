/* The checksums by which a store notices damage to its rows. They are zlib's CRC-32, by way of libdeflate, which is
 * many times as quick on rows this short.
 *
 * A row is never rewritten just for its checksum. So one from before SQLite schema 7 or PostgreSQL schema 3 has the
 * hash of base/hash.h in its place, and one from before schema 6 or 2 has NULL, until it next changes.
 */
#pragma once

#include "store/sql/database.h"

enum tl_checksum_kind { TL_CRC, TL_EARLIER_HASH };

/* Each of these takes more into a checksum, and gives the new one. */
uint64_t tl_checksum_bytes(enum tl_checksum_kind kind, uint64_t sum, const void *bytes, size_t length);
uint64_t tl_checksum_numbers(enum tl_checksum_kind kind, uint64_t sum, const int64_t *numbers, size_t count);
/* The last step, which gives what is stored. That is never negative. */
int64_t tl_checksum_end(enum tl_checksum_kind kind, uint64_t sum, const void *bytes, size_t length);

/* The kind that a stored checksum has. */
static inline enum tl_checksum_kind tl_kind_of_checksum(int64_t stored)
{
    return stored > UINT32_MAX ? TL_EARLIER_HASH : TL_CRC;
}

/* What a row's checksums are set to, so as to mark its match as damaged. */
#define TL_NO_CHECKSUM "-1"

/* For a blob that is a row of its own. `seed` ties it to its place. */
static inline int64_t tl_blob_checksum(uint64_t seed, const void *bytes, size_t length)
{
    return tl_checksum_end(TL_CRC, seed, bytes, length);
}

/* `row` has the blob, and then its checksum. */
bool tl_blob_is_true(uint64_t seed, const struct tl_value *row);

/* A day's figures are added to in place, and summed over matches, which no CRC survives. Their checksum is a weighted
 * sum modulo a prime, so that the checksum of a sum of rows is the sum of their checksums. Migrations use it, so it
 * must never change. */
/* clang-format off */
#define TL_DAY_PRIME " 2147483647"
#define TL_DAY_TERM(figure, weight) "(" figure ") %" TL_DAY_PRIME " * " #weight
#define TL_DAY_CHECKSUM(day, matches, ended, timed, match_us, played_us, paused_us) \
    "((" TL_DAY_TERM(matches, 15485863) " + " TL_DAY_TERM(ended, 32452843) " + " TL_DAY_TERM(timed, 49979687) " + " \
    TL_DAY_TERM(match_us, 67867967) " + " TL_DAY_TERM(played_us, 86028121) " + " TL_DAY_TERM(paused_us, 104395301) \
    ") %" TL_DAY_PRIME " * (" day " %" TL_DAY_PRIME " + 7919) %" TL_DAY_PRIME ")"
#define TL_DAY_ROW_CHECKSUM TL_DAY_CHECKSUM("day", "matches", "ended", "timed", "match_us", "played_us", "paused_us")
/* 1 for a row with those columns and `checksum` that is damaged, and otherwise 0. */
#define TL_DAY_IS_DAMAGED "(CASE (" TL_DAY_ROW_CHECKSUM " - checksum) %" TL_DAY_PRIME " WHEN 0 THEN 0 ELSE 1 END)"
/* clang-format on */
