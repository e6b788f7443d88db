/* Rebuilds a timeline without reading its chunks, from what a file's index or a store keeps: the log, the tail and a
 * few numbers. It checks only their structure, as load.h says.
 */
#pragma once

#include "timeline/model/model.h"

struct tl_stored {
    struct tl_wire log;
    tl_frames tail;
    int64_t to_us;
    uint64_t digest;
    const struct tl_timing *timing; /* NULL to go on as if every record had had its session. */
};

/* Loads into an empty timeline that has its source. Whatever the bytes, the result is safe to question. */
bool tl_load_stored(struct tl_timeline *timeline, const struct tl_stored *stored, struct tl_error *error);

/* A store keeps a match in three parts. The log and the chunks only grow. The head is the rest, which changes with
 * every append: the digest, the timing, the latest time and the tail.
 *
 * tl_put_head leaves out the first `known_tail` bytes of the tail. With 0 that gives a whole head, for tl_load_head.
 * With the tail's length in an earlier copy that has the same log, it gives just the growth since, for tl_load_growth.
 */
bool tl_put_head(const struct tl_timeline *timeline, size_t known_tail, tl_bytes *out);
bool tl_load_head(struct tl_timeline *timeline, struct tl_wire log, struct tl_wire head, struct tl_error *error);
bool tl_load_growth(struct tl_timeline *timeline, struct tl_wire head, struct tl_error *error);

/* These two give a timeline other notes over the same frames. All its chunks must be in its source, which it keeps. If
 * they fail, it is as it was.
 *
 * The first takes a log and a head that it had before. The second takes a corrected copy, whose frames are the same but
 * may be cut into other chunks.
 */
bool tl_reload(struct tl_timeline *timeline, struct tl_wire log, struct tl_wire head, struct tl_error *error);
bool tl_take_notes(struct tl_timeline *timeline, const struct tl_timeline *corrected, struct tl_error *error);
