#include "timeline/model/anchors.h"

#include <assert.h>
#include <stdlib.h>

#include "timeline/model/states.h"

size_t tl_anchors_end(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch)
{
    return epoch == &timeline->epoch ? timeline->anchors.count : tl_epoch_row(timeline, epoch->index + 1)->first_anchor;
}

static struct tl_reach reach_in(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, size_t anchor)
{
    const struct tl_anchor *row = &timeline->anchors.items[anchor];
    return (struct tl_reach){
        .from = anchor == epoch->first_anchor ? epoch->place : row->place,
        .to = anchor + 1 == tl_anchors_end(timeline, epoch) ? tl_last_place(epoch) : row[1].place - 1,
        .offset_us = row->utc_us - row->place,
    };
}

struct tl_reach tl_anchor_reach(const struct tl_timeline *timeline, size_t anchor)
{
    return reach_in(timeline, tl_epoch_at(timeline, timeline->anchors.items[anchor].place), anchor);
}

struct tl_range tl_utc_range(const struct tl_timeline *timeline, size_t anchor)
{
    struct tl_reach reach = tl_anchor_reach(timeline, anchor);
    return (struct tl_range){reach.from + reach.offset_us, reach.to + reach.offset_us};
}

/* The latest anchor's reach still grows with the timeline, so an anchor is indexed only when the next one comes. */
bool tl_anchors_add(struct tl_timeline *timeline, struct tl_anchor anchor)
{
    size_t before = timeline->anchors.count;
    assert(before == 0 || anchor.place >= TL_LAST(timeline->anchors)->place);
    return TL_PUSH(timeline->anchors, anchor) &&
           (before == 0 || tl_index_add(&timeline->utc_index, tl_utc_range(timeline, before - 1)));
}

struct tl_reach tl_reach_at(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, int64_t place)
{
    size_t end = tl_anchors_end(timeline, epoch);
    return reach_in(timeline, epoch, TL_RANK_IN(timeline->anchors, epoch->first_anchor + 1, end, place, place) - 1);
}

int64_t tl_utc_at(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, int64_t place)
{
    return tl_is_anchored(timeline, epoch) ? place + tl_reach_at(timeline, epoch, place).offset_us : TL_UNKNOWN;
}

int64_t tl_gap_before(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch)
{
    if (epoch->index == 0)
        return 0;
    const struct tl_epoch_row *previous = tl_epoch_row(timeline, epoch->index - 1);
    int64_t down = tl_utc_at(timeline, previous, tl_last_place(previous));
    int64_t up = tl_utc_at(timeline, epoch, epoch->place);
    return down == TL_UNKNOWN || up == TL_UNKNOWN ? TL_UNKNOWN : tl_max(0, up - down);
}

int64_t tl_outage_us(const struct tl_timeline *timeline)
{
    int64_t gap_us = tl_gap_before(timeline, &timeline->epoch);
    return gap_us == TL_UNKNOWN || timeline->epoch.outage_us == TL_UNKNOWN ? TL_UNKNOWN
                                                                           : timeline->epoch.outage_us + gap_us;
}
