/* Rebuilds a timeline from what a file's index or a store keeps of it: the log, the tail and a few numbers. */
#pragma once

#include "timeline/model.h"

struct tl_stored {
    struct tl_wire log;
    tl_frames tail;
    int64_t to_us;
    uint64_t digest;
    const struct tl_timing *timing; /* NULL to go on as if every record had had its session. */
};

/* Loads into an empty timeline that has its source. Whatever the bytes, the result is safe to question. */
bool tl_load_stored(struct tl_timeline *timeline, const struct tl_stored *stored, struct tl_error *error);

/* A store keeps all but the log and the chunks in one blob, the head. Without the first `known_tail` bytes of the tail,
 * it is the growth since an earlier copy that had those, and the same log.
 */
bool tl_put_head(const struct tl_timeline *timeline, size_t known_tail, tl_bytes *out);
bool tl_load_head(struct tl_timeline *timeline, struct tl_wire log, struct tl_wire head, struct tl_error *error);
bool tl_load_growth(struct tl_timeline *timeline, struct tl_wire head, struct tl_error *error);
