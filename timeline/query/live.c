#include "timeline/query/live.h"

#include "timeline/model/states.h"

/* No batch arrives before its last record was made, so the quickest so far ties the two clocks together. */
struct tl_arrival tl_next_arrival(struct tl_arrival last, const struct tl_epoch_row *before,
                                  const struct tl_epoch_row *after, int64_t now_us)
{
    enum { US_PER_US_OF_DRIFT = 5000 };
    /* Further behind than this, one of the clocks has more likely stepped or stood still. */
    static const int64_t MOST_BEHIND_US = 5 * TL_SECOND_US;
    if (before == NULL || before->number != after->number)
        return (struct tl_arrival){now_us, now_us};
    int64_t latest_us = last.latest_us + after->to_us - before->to_us + (now_us - last.at_us) / US_PER_US_OF_DRIFT + 1;
    return (struct tl_arrival){now_us, now_us - latest_us > MOST_BEHIND_US ? now_us : tl_min(latest_us, now_us)};
}

size_t tl_live_state_in_force(const struct tl_timeline *timeline, int64_t latest_us, int64_t at_us)
{
    if (at_us >= latest_us)
        return timeline->states.count;
    int64_t place = tl_max(tl_last_place(&timeline->epoch) - (latest_us - at_us), 0);
    return (size_t)(tl_state_at(timeline, place) - timeline->states.items);
}

struct tl_live_state tl_live_state_at(struct tl_lookup *lookup, size_t index, int64_t latest_us)
{
    const struct tl_timeline *timeline = lookup->timeline;
    const struct tl_state *last = TL_LAST(timeline->states);
    const struct tl_state *state = index < timeline->states.count ? &timeline->states.items[index] : last;
    const struct tl_epoch_row *epoch = tl_epoch_of(timeline, state);
    int64_t last_place = tl_last_place(&timeline->epoch);
    int64_t place = index < timeline->states.count ? state->place : last_place;
    bool started = timeline->start != TL_UNKNOWN && state->phase != TL_LOBBY;
    struct tl_snapshot snapshot = {.server = {latest_us - (last_place - place)},
                                   .frame = tl_frame_at(lookup, epoch, tl_session_at(epoch, place)),
                                   .match = {started ? tl_clock_at(state, place) : 0},
                                   .restores = timeline->restores,
                                   .paused = !tl_is_running(state)};
    for (const struct tl_state *later = last; later > state; later--)
        snapshot.restores -= later->is_restore;
    return (struct tl_live_state){snapshot, state->phase,
                                  tl_label(timeline, state->paused ? state->pause_label : state->label), epoch->number};
}
