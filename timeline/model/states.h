/* The match clock. A state says what the clock read at one place, and whether it runs from there. These functions move
 * a state on, and read from the list of states what the clock shows at any place and whether that play is official.
 */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

static inline bool tl_is_running(const struct tl_state *state)
{
    return state->phase == TL_PLAY && !state->paused;
}

/* Whether `clock_us` moves on: in the lobby it counts the wait for the start. */
static inline bool tl_is_ticking(const struct tl_state *state)
{
    return state->phase != TL_POST && !state->paused;
}

static inline int64_t tl_clock_at(const struct tl_state *state, int64_t place)
{
    return state->clock_us + (tl_is_ticking(state) ? place - state->place : 0);
}

/* The same state as if it began at a later place. */
static inline struct tl_state tl_state_carried_to(const struct tl_state *state, int64_t place)
{
    struct tl_state next = *state;
    next.clock_us = tl_clock_at(state, place);
    next.place = place;
    next.opens_span = next.is_restore = false;
    return next;
}

/* What an event makes of a state that has been carried to its place. Labels are left to the caller. */
static inline struct tl_state tl_state_after(struct tl_state state, const struct tl_entry *event)
{
    state.opens_span = true;
    state.paused = event->paused || event->kind == TL_KIND_PAUSE;
    state.is_restore = event->kind == TL_KIND_RESTORE || (tl_sets_clock(event->kind) && state.phase != TL_LOBBY);
    if (tl_sets_clock(event->kind)) {
        state.phase = TL_PLAY;
        state.clock_us = event->value;
    } else if (tl_ends_match(event->kind)) {
        state.phase = TL_POST;
    }
    return state;
}

static inline const struct tl_state *tl_state_at(const struct tl_timeline *timeline, int64_t place)
{
    return &timeline->states.items[TL_RANK(timeline->states, place, place) - 1];
}

static inline const struct tl_epoch_row *tl_epoch_of(const struct tl_timeline *timeline, const struct tl_state *state)
{
    return tl_epoch_row(timeline, state->epoch);
}

static inline const struct tl_epoch_row *tl_epoch_at(const struct tl_timeline *timeline, int64_t place)
{
    return tl_epoch_of(timeline, tl_state_at(timeline, place));
}

static inline struct tl_instant tl_instant_at(const struct tl_timeline *timeline, int64_t place)
{
    const struct tl_epoch_row *epoch = tl_epoch_at(timeline, place);
    return (struct tl_instant){epoch->number, {tl_session_at(epoch, place)}};
}

/* The next state in the same epoch, or NULL. */
static inline const struct tl_state *tl_next_state(const struct tl_timeline *timeline, const struct tl_state *state)
{
    return state != TL_LAST(timeline->states) && state[1].epoch == state->epoch ? state + 1 : NULL;
}

/* Where the next state takes over, or the epoch ends. */
static inline int64_t tl_state_end(const struct tl_timeline *timeline, const struct tl_state *state)
{
    const struct tl_state *next = tl_next_state(timeline, state);
    return next != NULL ? next->place : tl_last_place(tl_epoch_of(timeline, state));
}

static inline int64_t tl_match_at(const struct tl_timeline *timeline, const struct tl_state *state, int64_t place)
{
    if (timeline->start == TL_UNKNOWN)
        return TL_UNKNOWN;
    return tl_clock_at(state, place) - (state->phase == TL_LOBBY ? timeline->lobby_wait_us : 0);
}

static inline int64_t tl_clock_set_value(const struct tl_timeline *timeline, size_t index)
{
    return index < timeline->clock_sets.count ? timeline->clock_sets.items[index].clock_us : TL_SATURATED;
}

/* The lowest value to which the clock is set at a later instant. Play beyond it was taken back. */
static inline int64_t tl_kept_up_to(const struct tl_timeline *timeline, int64_t place)
{
    return tl_clock_set_value(timeline, TL_RANK(timeline->clock_sets, place, place));
}

/* As tl_kept_up_to, but "later" means after the state at `index`, which tells apart records that share an instant. */
static inline int64_t tl_kept_after_state(const struct tl_timeline *timeline, int64_t index)
{
    return tl_clock_set_value(timeline, TL_RANK(timeline->clock_sets, state, index));
}

static inline bool tl_is_superseded(const struct tl_timeline *timeline, const struct tl_state *state, int64_t place)
{
    return state->phase == TL_PLAY && tl_clock_at(state, place) > tl_kept_up_to(timeline, place);
}

/* Whether a moment was made after the start. A restart turns all moments before it into lobby. */
static inline bool tl_is_after_start(const struct tl_timeline *timeline, const struct tl_moment *moment)
{
    return timeline->start != TL_UNKNOWN && timeline->states.items[moment->state].phase != TL_LOBBY;
}

/* A moment is superseded if a later record set the clock to the moment's match time or less. */
static inline bool tl_moment_is_superseded(const struct tl_timeline *timeline, const struct tl_moment *moment)
{
    return tl_is_after_start(timeline, moment) && tl_kept_after_state(timeline, moment->state) <= moment->clock_us;
}

/* The moment at a place in a state. Its index and its label are left to the caller. */
static inline struct tl_moment tl_moment_at(const struct tl_state *state, int64_t place)
{
    int64_t clock_us = tl_clock_at(state, place);
    return state->phase == TL_LOBBY ? (struct tl_moment){place, TL_UNKNOWN, clock_us}
                                    : (struct tl_moment){place, clock_us};
}

/* The totals with the latest state's time up to `place` added. */
static inline struct tl_totals tl_totals_at(const struct tl_timeline *timeline, int64_t place)
{
    const struct tl_state *state = TL_LAST(timeline->states);
    struct tl_totals totals = timeline->totals;
    int64_t *in_play = state->paused ? &totals.paused_us : &totals.running_us;
    int64_t *outside = state->phase == TL_LOBBY ? &totals.lobby_us : &totals.post_us;
    *(state->phase == TL_PLAY ? in_play : outside) += place - state->place;
    return totals;
}
