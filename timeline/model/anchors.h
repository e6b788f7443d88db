/* Ties each epoch's session clock to the calendar. */
#pragma once

#include "timeline/model/model.h"

/* The index after the epoch's last anchor. */
size_t tl_anchors_end(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch);

static inline bool tl_is_anchored(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch)
{
    return tl_anchors_end(timeline, epoch) > epoch->first_anchor;
}

/* An anchor's reach: the places, both ends included, whose UTC it gives, as place + offset_us. The reach is empty if a
 * later anchor has the same instant. */
struct tl_reach {
    int64_t from, to;
    int64_t offset_us;
};

struct tl_reach tl_anchor_reach(const struct tl_timeline *timeline, size_t anchor);
/* The first and the last UTC in an anchor's reach. */
struct tl_range tl_utc_range(const struct tl_timeline *timeline, size_t anchor);
/* Adds an anchor at the latest instant. False if memory runs out, which spoils the timeline. */
bool tl_anchors_add(struct tl_timeline *timeline, struct tl_anchor anchor);
/* The epoch must be anchored. */
struct tl_reach tl_reach_at(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, int64_t place);

/* These give TL_UNKNOWN where an anchor is missing. */
int64_t tl_utc_at(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, int64_t place);
/* The gap between an epoch and the one before it. */
int64_t tl_gap_before(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch);
/* The gaps between all epochs so far. */
int64_t tl_outage_us(const struct tl_timeline *timeline);
