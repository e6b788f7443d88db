#include "timeline/model/restart.h"

#include <assert.h>

#include "timeline/model/cues.h"
#include "timeline/model/states.h"

/* In the lobby, a state's clock is the unpaused time so far. Two epochs meet one place apart, with no time between. */
static struct tl_state as_lobby(struct tl_state state, const struct tl_state *before)
{
    state.phase = TL_LOBBY;
    state.clock_us = tl_clock_at(before, state.place - (state.epoch - before->epoch));
    return state;
}

/* Other copies of the timeline share its states, so those from the start on are taken off and added again. */
static bool redo_states(struct tl_timeline *timeline)
{
    assert(timeline->states.items[0].phase == TL_LOBBY);
    size_t first = timeline->states.count;
    while (timeline->states.items[first - 1].phase != TL_LOBBY)
        first--;
    TL_ARRAY(struct tl_state) old = {0};
    bool ok = TL_APPEND(old, timeline->states.items + first, timeline->states.count - first);
    timeline->states.count = first;
    for (size_t i = 0; ok && i < old.count; i++) {
        struct tl_state state = as_lobby(old.items[i], TL_LAST(timeline->states));
        ok = TL_PUSH(timeline->states, state);
    }
    TL_RELEASE(old);
    return ok;
}

bool tl_make_all_lobby(struct tl_timeline *timeline, struct tl_state *ended)
{
    struct tl_totals *totals = &timeline->totals;
    *totals = (struct tl_totals){.lobby_us = totals->lobby_us + totals->running_us + totals->paused_us};
    timeline->start = TL_UNKNOWN;
    timeline->restarts++;
    timeline->clock_sets.count = timeline->boundaries.count = timeline->counts.count = 0;
    tl_cues_forget(timeline);
    if (!redo_states(timeline))
        return false;
    *ended = as_lobby(*ended, TL_LAST(timeline->states));
    return true;
}
