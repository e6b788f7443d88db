/* Maps between an epoch's frames and its session times. */
#pragma once

#include "timeline/model/model.h"

/* An epoch's last frame record up to some point, and its first after. Either has the frame TL_UNKNOWN if absent. */
struct tl_neighbours {
    struct tl_frame before, after;
};

/* Reads frames for one caller, and keeps the chunk that it decoded last. Once a read has failed, `failed` is set and
 * results are meaningless but harmless, so the caller checks once, at the end.
 */
struct tl_lookup {
    const struct tl_timeline *timeline;
    struct tl_error *error;
    bool failed;
    bool keeps; /* What it decodes stays with the timeline (decoded.h). */
    size_t chunk;
    tl_frames records;
    /* Where it last found something. Describing one instant asks for the same records again. */
    struct tl_neighbours latest;
    const struct tl_epoch_row *latest_epoch;
};

static inline struct tl_lookup tl_lookup_in(const struct tl_timeline *timeline, struct tl_error *error)
{
    return (struct tl_lookup){.timeline = timeline, .error = error};
}

/* For seeks, which come in any order and again and again. */
static inline struct tl_lookup tl_lookup_for_seeks(const struct tl_timeline *timeline, struct tl_error *error)
{
    return (struct tl_lookup){
        .timeline = timeline, .error = error, .keeps = timeline != NULL && timeline->decoded != NULL};
}

/* True if every read succeeded. */
bool tl_lookup_end(struct tl_lookup *lookup);

/* Makes `records` those of a chunk. */
bool tl_lookup_load(struct tl_lookup *lookup, size_t chunk);

struct tl_neighbours tl_around_frame(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame);
/* `frame` must lie from the epoch's first to its last. */
int64_t tl_time_of_frame(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame);
/* The records of the chunk that spans a frame of the epoch, if they are each frame once and in turn, so that a frame's
 * record is found by subtraction. Otherwise none. They last until the lookup is next used, and are not to be released.
 */
tl_frames tl_consecutive_frames(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame);
/* TL_UNKNOWN before the epoch's first frame. */
int64_t tl_frame_at(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t session_us);
