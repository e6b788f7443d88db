/* Thinning: keeping only the frame records that are needed to work out the others.
 *
 * A frame without a record has its time from a straight line between the records around it. So a record can go if that
 * line passes close enough to it. Notes all stay, and durations follow from those. The frame at an instant stays exact
 * if the instant is pinned, since the records on both sides of it are then kept. Logic time needs no more than that. */
#pragma once

#include "timeline/model/lookup.h"

/* What a thinned timeline says of itself, in a note right after its first (docs/format.md). */
struct tl_thinning {
    int64_t within_us; /* No frame's time has moved further. */
    /* As they were before. */
    int64_t frames;
    uint64_t digest;
};

/* False if it has not been thinned. It reads no chunk. */
bool tl_thinning_of(const struct tl_timeline *timeline, struct tl_thinning *thinning);

static inline bool tl_is_thinned(const struct tl_timeline *timeline)
{
    return tl_thinning_of(timeline, &(struct tl_thinning){0});
}

/* The note that says so, at the time of the match's first. It points into `extra`. */
enum { TL_THINNING_BYTES = 4 + 8 };
struct tl_entry tl_note_of_thinning(struct tl_thinning thinning, int64_t session_us, uint8_t extra[TL_THINNING_BYTES]);
bool tl_thinning_in(struct tl_entry note, struct tl_thinning *thinning);

/* Zero it, add any pins, choose the frames, and then apply it to each version of the match. */
struct tl_thinner {
    TL_ARRAY(int64_t) pins; /* Places. */
    TL_ARRAY(int64_t) kept; /* The numbers of the frame records. */
    struct tl_thinning thinning;
};

/* The time of a tick at the timeline's highest rate. Without a rate it is the median, in a sample. */
int64_t tl_shortest_tick_us(struct tl_lookup *lookup);

/* Pins its notes, the ends of its stretches and its midnights. False if memory runs out. */
bool tl_pin_notes(struct tl_thinner *thinner, const struct tl_timeline *timeline);
/*  `within_us` is TL_UNKNOWN for half a tick. It pins the timeline's own notes. */
bool tl_choose_frames(struct tl_thinner *thinner, const struct tl_timeline *timeline, int64_t within_us,
                      struct tl_error *error);
/* Fills an empty timeline, which the caller releases whatever the result. */
bool tl_apply_thinning(const struct tl_thinner *thinner, const struct tl_timeline *timeline,
                       struct tl_timeline *thinned, struct tl_error *error);
void tl_thinner_release(struct tl_thinner *thinner);
