#include "base/index.h"

#include "base/arithmetic.h"

static size_t block_size(size_t level)
{
    enum { BITS_A_LEVEL = 3 };
    return (size_t)1 << BITS_A_LEVEL * level;
}

static int by_from(const void *a, const void *b)
{
    return tl_compare(((const struct tl_range *)a)->from, ((const struct tl_range *)b)->from);
}

static bool add_block(struct tl_index *index, size_t level)
{
    size_t first = index->levels[level].count;
    if (!TL_APPEND(index->levels[level], index->levels[0].items + first, block_size(level)))
        return false;
    struct tl_range *block = index->levels[level].items + first;
    qsort(block, block_size(level), sizeof *block, by_from);
    for (size_t i = 1; i < block_size(level); i++)
        block[i].to = tl_max(block[i].to, block[i - 1].to);
    return true;
}

bool tl_index_add(struct tl_index *index, struct tl_range range)
{
    bool ok = TL_PUSH(index->levels[0], range.from <= range.to ? range : (struct tl_range){INT64_MAX, INT64_MIN});
    for (size_t level = 1; ok && level < TL_INDEX_LEVELS; level++)
        ok = tl_index_count(index) % block_size(level) != 0 || add_block(index, level);
    return ok;
}

void tl_index_shorten(struct tl_index *index, size_t count)
{
    for (size_t level = 0; level < TL_INDEX_LEVELS && count <= tl_index_count(index); level++)
        index->levels[level].count = count - count % block_size(level);
}

/* The highest level that has a block which begins with this range. */
static size_t top_level_at(const struct tl_index *index, size_t first)
{
    size_t level = TL_INDEX_LEVELS - 1;
    while (first % block_size(level) != 0 || first >= index->levels[level].count)
        level--;
    return level;
}

/* The greatest end among a block's ranges that begin at or before the value, and the least beginning after it. */
static struct tl_range around(const struct tl_index *index, size_t level, size_t first, int64_t value)
{
    const struct tl_range *ranges = index->levels[level].items;
    size_t end = first + block_size(level);
    size_t rank = value < ranges[first].from      ? first
                  : value >= ranges[end - 1].from ? end
                                                  : TL_RANK_IN(index->levels[level], first, end, from, value);
    return (struct tl_range){rank > first ? ranges[rank - 1].to : INT64_MIN,
                             rank < end ? ranges[rank].from : INT64_MAX};
}

size_t tl_index_find(const struct tl_index *index, int64_t value, size_t first)
{
    while (first < tl_index_count(index)) {
        size_t level = top_level_at(index, first);
        for (; around(index, level, first, value).from >= value; level--) {
            if (level == 0)
                return first;
        }
        first += block_size(level);
    }
    return tl_index_count(index);
}

struct tl_range tl_index_gap_around(const struct tl_index *index, int64_t value)
{
    struct tl_range gap = {INT64_MIN, INT64_MAX};
    for (size_t first = 0; first < tl_index_count(index);) {
        size_t level = top_level_at(index, first);
        struct tl_range near = around(index, level, first, value);
        gap = (struct tl_range){tl_max(gap.from, near.from), tl_min(gap.to, near.to)};
        first += block_size(level);
    }
    return gap;
}
