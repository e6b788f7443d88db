/* Units, ranges, and scaling through 128 bits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TL_SECOND_US INT64_C(1000000)
#define TL_DAY_US (86400 * TL_SECOND_US)
/* The greatest frame, epoch or time: what a double holds exactly. */
#define TL_MAX_VALUE ((INT64_C(1) << 53) - 1)
/* Where results stop growing: far out of range, yet safe to add to another. */
#define TL_SATURATED (INT64_C(1) << 61)

static inline int64_t tl_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tl_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For qsort. */
static inline int tl_compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline bool tl_in_range(int64_t value)
{
    return value >= -TL_MAX_VALUE && value <= TL_MAX_VALUE;
}

static inline int64_t tl_floor_div(int64_t a, int64_t positive)
{
    return a / positive - (a % positive < 0);
}

/* (a * b + bias) / c, rounded down, for operands that are not negative. */
static inline int64_t tl_scale(int64_t a, int64_t b, int64_t bias, int64_t c)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * (uint64_t)b + (uint64_t)bias;
    product = product >> 64 == 0 ? (uint64_t)product / (uint64_t)c : product / (uint64_t)c;
    return product > TL_SATURATED ? TL_SATURATED : (int64_t)product;
}

static inline int64_t tl_scale_down(int64_t a, int64_t b, int64_t c)
{
    return tl_scale(a, b, 0, c);
}

static inline int64_t tl_scale_up(int64_t a, int64_t b, int64_t c)
{
    return tl_scale(a, b, c - 1, c);
}

/* Rates are kept in millionths of a frame a second. */
static inline int64_t tl_frames_to_us(int64_t frames, int64_t rate_uhz)
{
    return tl_scale_up(frames, TL_SECOND_US * TL_SECOND_US, rate_uhz);
}

static inline int64_t tl_us_to_frames(int64_t us, int64_t rate_uhz)
{
    return tl_scale_down(us, rate_uhz, TL_SECOND_US * TL_SECOND_US);
}
