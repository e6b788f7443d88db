/* A live match on another clock, the service's, which knows only when each batch arrived. */
#pragma once

#include <tickline_clock.h>

#include "timeline/model/lookup.h"

struct tl_arrival {
    int64_t at_us;     /* When the latest batch came. */
    int64_t latest_us; /* When the match's latest instant is thought to have been. */
};

/* The arrival, at `now_us`, of the batch that turned an epoch that ended as `before` into `after`. `before` is NULL for
 * the first.
 */
struct tl_arrival tl_next_arrival(struct tl_arrival last, const struct tl_epoch_row *before,
                                  const struct tl_epoch_row *after, int64_t now_us);

struct tl_live_state {
    struct tl_snapshot snapshot; /* In epoch 0, on the clock of `latest_us`. */
    enum tl_phase phase;
    const char *label;
    int64_t recording_epoch; /* The game server's. */
    const char *period, *hud_label;
    int64_t hud_us, hud_setting; /* TL_UNKNOWN if there is none. */
    enum tl_hud_runs hud_runs;
    bool hud_paused;
};

/* The first state and the first scene that a viewer has not been told of. */
struct tl_live_cursor {
    size_t state, scene;
};

/* Begins with the state and the scene that were in force at `at_us`. From the latest instant on, nothing is left. */
struct tl_live_cursor tl_live_cursor_at(const struct tl_timeline *timeline, int64_t latest_us, int64_t at_us);
/* Begins after the first `states` states and the scenes up to a place, but with at most the last `most` of each. */
struct tl_live_cursor tl_live_cursor_after(const struct tl_timeline *timeline, size_t states, int64_t place,
                                           size_t most);
/* Gives the match as it was at the next change of state or of cues. False if there is none. */
bool tl_next_live_change(struct tl_lookup *lookup, struct tl_live_cursor *cursor, int64_t latest_us,
                         struct tl_live_state *change);
/* The match at its latest instant. */
struct tl_live_state tl_latest_live_state(struct tl_lookup *lookup, int64_t latest_us);
