/* Reads the match clock, and what counts as official, from the list of states. */
#pragma once

#include "timeline/model.h"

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

static inline int64_t tl_setting_value(const struct tl_timeline *timeline, size_t index)
{
    return index < timeline->settings.count ? timeline->settings.items[index].clock_us : TL_SATURATED;
}

/* The lowest value to which the clock is set at a later instant. Play beyond it was taken back. */
static inline int64_t tl_kept_up_to(const struct tl_timeline *timeline, int64_t place)
{
    return tl_setting_value(timeline, TL_RANK(timeline->settings, place, place));
}

/* The same by the order of records: over all that come after the state at `index`. */
static inline int64_t tl_kept_after_state(const struct tl_timeline *timeline, int64_t index)
{
    return tl_setting_value(timeline, TL_RANK(timeline->settings, state, index));
}

static inline bool tl_is_superseded(const struct tl_timeline *timeline, const struct tl_state *state, int64_t place)
{
    return state->phase == TL_PLAY && tl_clock_at(state, place) > tl_kept_up_to(timeline, place);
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
