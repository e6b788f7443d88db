/* Finds, among many ranges of numbers, those that hold a value, without looking at each. The ranges may overlap and
 * come in any order.
 *
 * Level 0 has the ranges as they were added. Each higher level has them again in blocks, 8 times as large as those of
 * the level below, and a block is written once it is full. Inside a block the ranges are sorted by `from`, and each
 * `to` is replaced by the greatest so far. One binary search then tells whether any range of the block holds the value.
 * A search passes over the largest blocks that do not, and looks into those that do.
 *
 * The levels only grow at their ends, so they are shared arrays like any other of a timeline. Zeroed, it is empty.
 */
#pragma once

#include "base/array.h"

/* Both ends are included. */
struct tl_range {
    int64_t from, to;
};

enum { TL_INDEX_LEVELS = 5 };

struct tl_index {
    TL_ARRAY(struct tl_range) levels[TL_INDEX_LEVELS];
};

static inline size_t tl_index_count(const struct tl_index *index)
{
    return index->levels[0].count;
}

/* A range with `from` beyond `to` holds nothing. False if memory runs out, which spoils the index. */
bool tl_index_add(struct tl_index *index, struct tl_range range);
/* Keeps only the first `count` ranges. */
void tl_index_shorten(struct tl_index *index, size_t count);

/* The number of the first range, from number `first` on, that holds the value, or the count if none does. */
size_t tl_index_find(const struct tl_index *index, int64_t value, size_t first);
/* For a value that no range holds: the greatest below it and the least above it that one does. Where there is none,
 * they are INT64_MIN and INT64_MAX.
 */
struct tl_range tl_index_gap_around(const struct tl_index *index, int64_t value);
