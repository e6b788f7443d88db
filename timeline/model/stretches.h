/* Official play, as a list of stretches (see struct tl_boundary), and the logic time that is counted along them.
 *
 * Each boundary has the official play before it, so the play before any place is one search away. Logic time also needs
 * the frame at each boundary. That is known for good only once a later frame has come, since a skipped frame is
 * interpolated. So `counts` has an item for each boundary up to there, and those after it take the latest frame.
 */
#pragma once

#include "timeline/model/lookup.h"

/* These are false if memory runs out, which spoils the timeline. */

/* Ends the stretch of play, if there is one, because the latest state ends at `place`. */
bool tl_stretches_close(struct tl_timeline *timeline, int64_t place);
/* The clock is set to `match_us`: drops the play beyond it. */
bool tl_stretches_take_back(struct tl_timeline *timeline, int64_t match_us);

/* The frame at an instant is final once a later frame record, or a later epoch, exists. */
bool tl_frame_is_final(const struct tl_timeline *timeline, int64_t place);

/* Brings stretches and counts up to the latest record. Call it after adding records, before asking anything. */
bool tl_update_stretches(struct tl_timeline *timeline, struct tl_error *error);

static inline size_t tl_stretch_count(const struct tl_timeline *timeline)
{
    return (timeline->boundaries.count + 1) / 2;
}

/* Where a stretch ends. The last may still be open, and then ends at the latest record. */
int64_t tl_stretch_end(const struct tl_timeline *timeline, size_t stretch);
/* Official play before a place. */
int64_t tl_played_before(const struct tl_timeline *timeline, int64_t place);

/* The logic time at an official place in play or after it, where the match clock reads `match_us`, or TL_UNKNOWN. For
 * the timeline's latest place it reads no chunk. */
int64_t tl_logic_at(struct tl_lookup *lookup, int64_t place, int64_t match_us);
/* How far logic time is ahead of match time at a place, or TL_UNKNOWN. */
static inline int64_t tl_logic_lead(struct tl_lookup *lookup, int64_t place)
{
    return tl_logic_at(lookup, place, 0);
}

/* The place at which logic time reaches a value, or TL_UNKNOWN. */
int64_t tl_find_logic(struct tl_lookup *lookup, int64_t logic_us);
/* For a logic time that tl_find_logic does not find, gives the nearest recorded logic times below and above it, so that
 * a seek can snap to one. Either is TL_UNKNOWN if there is no play on that side. */
void tl_logic_around(const struct tl_timeline *timeline, int64_t logic_us, int64_t *below_us, int64_t *above_us);
