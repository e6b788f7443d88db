#include "timeline/query/snap.h"

#include <stdlib.h>

#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"
#include "timeline/query/find.h"

struct nearest {
    int64_t wanted, best;
};

/* Of two that are as near, the earlier wins. */
static bool is_nearer(const struct nearest *nearest, int64_t value)
{
    if (nearest->best == TL_UNKNOWN)
        return true;
    int64_t gain = llabs(nearest->best - nearest->wanted) - llabs(value - nearest->wanted);
    return gain > 0 || (gain == 0 && value < nearest->best);
}

static void offer_range(struct nearest *nearest, int64_t from, int64_t to)
{
    int64_t value = tl_max(from, tl_min(nearest->wanted, to));
    if (from <= to && tl_in_range(value) && is_nearer(nearest, value))
        nearest->best = value;
}

static void offer_epoch(const struct tl_epoch_row *epoch, enum tl_clock clock, struct nearest *nearest)
{
    if (clock == TL_BY_FRAME && epoch->frames > 0)
        offer_range(nearest, epoch->first.frame, epoch->last.frame);
    if (clock == TL_BY_SESSION)
        offer_range(nearest, epoch->from_us, epoch->to_us);
    if (clock == TL_BY_RECORDED)
        offer_range(nearest, 0, tl_recorded_before(epoch, tl_last_place(epoch)));
}

static void offer_utcs(const struct tl_timeline *timeline, struct nearest *nearest)
{
    struct tl_range gap = tl_index_gap_around(&timeline->utc_index, nearest->wanted);
    struct tl_range latest = tl_utc_range(timeline, timeline->anchors.count - 1);
    offer_range(nearest, gap.from, gap.from);
    offer_range(nearest, gap.to, gap.to);
    offer_range(nearest, latest.from, latest.to);
}

/* False once nothing further out on this side can be nearer. */
static bool offer_match(const struct tl_timeline *timeline, struct nearest *nearest, int64_t match_us)
{
    if (!is_nearer(nearest, match_us))
        return false;
    if (tl_find_match(timeline, match_us) != TL_UNKNOWN)
        nearest->best = match_us;
    return true;
}

/* The nearest match time is an end of the lobby or of a stretch, or one that the clock was set to. An end at which the
 * clock was set forward belongs to the new value, and then the microsecond before it stands in.
 */
static void offer_match_times(const struct tl_timeline *timeline, struct nearest *nearest)
{
    size_t boundary = TL_RANK(timeline->boundaries, match_us, nearest->wanted);
    size_t clock_set = TL_RANK(timeline->clock_sets, clock_us, nearest->wanted);
    int64_t ends[] = {-timeline->lobby_wait_us, 0,
                      tl_clock_at(TL_LAST(timeline->states), tl_last_place(&timeline->epoch)),
                      boundary > 0 ? timeline->boundaries.items[boundary - 1].match_us : 0,
                      boundary < timeline->boundaries.count ? timeline->boundaries.items[boundary].match_us : 0};
    for (size_t i = 0; i < TL_COUNT(ends); i++) {
        offer_match(timeline, nearest, ends[i]);
        offer_match(timeline, nearest, ends[i] - 1);
    }
    /* The clock may have been set to one value many times, and each value is tried once. */
    for (size_t i = clock_set; i > 0 && offer_match(timeline, nearest, tl_clock_set_value(timeline, i - 1));)
        i = TL_RANK(timeline->clock_sets, clock_us, tl_clock_set_value(timeline, i - 1) - 1);
    for (size_t i = clock_set;
         i < timeline->clock_sets.count && offer_match(timeline, nearest, tl_clock_set_value(timeline, i));)
        i = TL_RANK(timeline->clock_sets, clock_us, tl_clock_set_value(timeline, i));
}

int64_t tl_nearest_value(struct tl_lookup *lookup, struct tl_query query)
{
    const struct tl_timeline *timeline = lookup->timeline;
    struct nearest nearest = {query.value, TL_UNKNOWN};
    if (query.clock == TL_BY_MATCH && timeline->start != TL_UNKNOWN)
        offer_match_times(timeline, &nearest);
    if (query.clock == TL_BY_UTC && timeline->anchors.count > 0)
        offer_utcs(timeline, &nearest);
    if (query.clock == TL_BY_LOGIC) {
        int64_t below_us;
        int64_t above_us;
        tl_logic_around(timeline, query.value, &below_us, &above_us);
        offer_range(&nearest, below_us, below_us);
        offer_range(&nearest, above_us, above_us);
    }
    for (size_t i = 0; i < tl_epoch_count(timeline); i++) {
        const struct tl_epoch_row *epoch = tl_epoch_row(timeline, i);
        if (query.epoch == TL_ANY_EPOCH || query.epoch == epoch->number)
            offer_epoch(epoch, query.clock, &nearest);
    }
    return nearest.best;
}
