#include "base/spread.h"

#include "base/arithmetic.h"

/* A radix selection, which needs no sorted copy: each pass counts the values by one more byte, from the top. */
static int64_t percentile(const int64_t *values, const struct tl_spread *spread, int64_t percent)
{
    int64_t below = tl_below_percentile(spread->count, percent);
    uint64_t found = 0;
    for (int shift = (63 - __builtin_clzll((uint64_t)(spread->max - spread->min) | 1)) / 8 * 8; shift >= 0;
         shift -= 8) {
        int64_t counts[256] = {0};
        for (int64_t i = 0; i < spread->count; i++) {
            uint64_t top = (uint64_t)(values[i] - spread->min) >> shift;
            counts[top & 0xFF] += top >> 8 == found;
        }
        for (found <<= 8; below >= counts[found & 0xFF]; found++)
            below -= counts[found & 0xFF];
    }
    return spread->min + (int64_t)found;
}

struct tl_spread tl_spread_of(const int64_t *values, size_t count)
{
    if (count == 0)
        return (struct tl_spread){0};
    struct tl_spread spread = {.count = (int64_t)count, .min = values[0], .max = values[0]};
    for (size_t i = 0; i < count; i++) {
        spread.total = tl_min(spread.total + values[i], TL_SATURATED);
        spread.min = tl_min(spread.min, values[i]);
        spread.max = tl_max(spread.max, values[i]);
    }
    spread.p50 = percentile(values, &spread, 50);
    spread.p95 = percentile(values, &spread, 95);
    return spread;
}
