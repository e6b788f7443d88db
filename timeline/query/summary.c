/* Totals of a whole match. They come from running sums, and read no chunk. */
#include "base/sized.h"
#include "timeline/model/add_entry.h"
#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

static int64_t utc_of(const struct tl_timeline *timeline, int64_t place)
{
    return place == TL_UNKNOWN ? TL_UNKNOWN : tl_utc_at(timeline, tl_epoch_at(timeline, place), place);
}

static struct tl_durations durations_of(const struct tl_timeline *timeline)
{
    int64_t now = tl_last_place(&timeline->epoch);
    struct tl_totals totals = tl_totals_at(timeline, now);
    bool started = timeline->start != TL_UNKNOWN;
    int64_t match_us = started ? tl_clock_at(TL_LAST(timeline->states), now) : 0;
    int64_t played_us = tl_played_before(timeline, now);
    int64_t from = utc_of(timeline, timeline->start);
    int64_t to = utc_of(timeline, timeline->end != TL_UNKNOWN ? timeline->end : now);
    struct tl_lookup unused = tl_lookup_in(timeline, NULL);
    return (struct tl_durations){
        .match_us = match_us,
        .played_us = played_us,
        .unrecorded_us = match_us - played_us,
        .superseded_us = totals.running_us - played_us,
        .paused_us = totals.paused_us,
        .lobby_us = totals.lobby_us,
        .post_us = totals.post_us,
        .recorded_us = tl_recorded_before(&timeline->epoch, now),
        .logic_us = started ? tl_logic_at(&unused, now, match_us) : TL_UNKNOWN,
        .outage_us = tl_outage_us(timeline),
        .wall_us = from == TL_UNKNOWN || to == TL_UNKNOWN ? TL_UNKNOWN : to - from,
    };
}

void tl_durations_sized(const struct tl_timeline *timeline, struct tl_durations *durations, size_t size)
{
    struct tl_durations all = {.logic_us = TL_UNKNOWN, .wall_us = TL_UNKNOWN};
    if (!tl_is_empty(timeline))
        all = durations_of(timeline);
    tl_copy_sized(durations, size, &all, sizeof all);
}

void tl_summary_sized(const struct tl_timeline *timeline, struct tl_summary *summary, size_t size)
{
    struct tl_summary all = {
        .phase = tl_is_empty(timeline) ? TL_LOBBY : (enum tl_phase)TL_LAST(timeline->states)->phase,
        .paused = !tl_is_empty(timeline) && TL_LAST(timeline->states)->paused,
        .outcome = timeline->outcome,
        .day = TL_UNKNOWN,
        .start_utc = {utc_of(timeline, timeline->start)},
        .end_utc = {utc_of(timeline, timeline->end)},
        .frames = timeline->frames,
        .stored = timeline->frame_records + timeline->notes,
        .digest = tl_digest_of(timeline),
    };
    if (all.start_utc.us != TL_UNKNOWN)
        all.day = tl_floor_div(all.start_utc.us, TL_DAY_US);
    else if (timeline->anchors.count > 0)
        all.day = tl_floor_div(timeline->anchors.items[0].utc_us, TL_DAY_US);
    all.stored += tl_trailing_time(timeline, &(struct tl_entry){0});
    tl_copy_sized(summary, size, &all, sizeof all);
}

void tl_each_epoch(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_epoch *epoch),
                   void *context)
{
    for (size_t i = 0; i < tl_epoch_count(timeline); i++) {
        const struct tl_epoch_row *row = tl_epoch_row(timeline, i);
        struct tl_epoch epoch = {.number = row->number,
                                 .from = {row->from_us},
                                 .to = {row->to_us},
                                 .first_frame = row->frames > 0 ? row->first.frame : TL_UNKNOWN,
                                 .last_frame = row->frames > 0 ? row->last.frame : TL_UNKNOWN,
                                 .frames = row->frames};
        visit(context, &epoch);
    }
}
