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
};

/* The index of the state in force at `at_us`, or 0 before the first. From the latest instant on, the count of states.
 */
size_t tl_live_state_in_force(const struct tl_timeline *timeline, int64_t latest_us, int64_t at_us);

/* The match as the state at `index` begins or, for the count of states, at its latest instant. */
struct tl_live_state tl_live_state_at(struct tl_lookup *lookup, size_t index, int64_t latest_us);
