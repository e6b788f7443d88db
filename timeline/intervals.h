/* The time between frames, summed up in buckets along the recorded axis, for a plot of tick health. */
#pragma once

#include "timeline/model.h"

/* An interval runs from one frame's time to the next one's, and belongs to the bucket in which it begins. Frames that
 * a log skips share theirs evenly. One that touches a pause is left out, since the counter may stop there.
 */
struct tl_bucket {
    int64_t recorded_us, length_us;
    int64_t count, total_us, min_us, max_us;
};

typedef TL_ARRAY(struct tl_bucket) tl_buckets;

/* Cuts the recorded time from `from_us` to `to_us` into `count` buckets, or fewer if some would be under 1 us. */
bool tl_list_intervals(const struct tl_timeline *timeline, int64_t from_us, int64_t to_us, int64_t count,
                       tl_buckets *buckets, struct tl_error *error);
