/* The total, the extremes and the percentiles of a list of lengths. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct tl_spread {
    int64_t count, total, min, p50, p95, max;
};

/* How many of `count` values come before a percentile, by nearest rank. */
static inline int64_t tl_below_percentile(int64_t count, int64_t percent)
{
    return (count * percent + 99) / 100 - 1;
}

struct tl_spread tl_spread_of(const int64_t *values, size_t count);
