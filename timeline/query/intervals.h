/* The time between frames, summed up in buckets along the recorded axis, for a plot of tick health. */
#pragma once

#include "timeline/model/lookup.h"

/* An interval runs from one frame's time to the next one's, and belongs to the bucket in which it begins. Frames that
 * a log skips share theirs evenly. One that touches a pause is left out, since the counter may stop there.
 */
struct tl_bucket {
    int64_t recorded_us, length_us;
    int64_t count, total_us, min_us, max_us;
    int64_t max_epoch, max_frame; /* The frame at which the first of the longest intervals begins. */
};

typedef TL_ARRAY(struct tl_bucket) tl_buckets;

/* Fills buckets a chunk at a time, since a long match has thousands. */
struct tl_intervals {
    tl_buckets buckets;

    /* The caller may set it. Each skipped frame then goes to its own bucket, as a thinned match needs. */
    bool spreads;
    struct tl_lookup lookup;
    int64_t from_us, to_us;
    size_t chunk, bucket;
    const struct tl_state *state;
    const struct tl_epoch_row *epoch;
    struct tl_frame previous; /* The first record of the latest frame. Its time is TL_UNKNOWN if that was not seen. */
};

/* Cuts the recorded time from `from_us` to `to_us` into `count` buckets, or fewer if some would be under 1 us. The
 * timeline is not empty. End it whatever the result.
 */
bool tl_intervals_begin(struct tl_intervals *intervals, const struct tl_timeline *timeline, int64_t from_us,
                        int64_t to_us, int64_t count, struct tl_error *error);
/* False once the buckets are complete, or `lookup` has failed. */
bool tl_intervals_step(struct tl_intervals *intervals);
void tl_intervals_end(struct tl_intervals *intervals);
