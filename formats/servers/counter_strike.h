/* Counter-Strike's pauses and timers. A round is a freeze period, a fight, a result and a short wait. */
#pragma once

#include "formats/servers/scribe.h"

struct tl_counter_strike {
    struct tl_scribe *scribe;
    int64_t usual_freeze_us, shortest_freeze_us,
        usual_wait_us; /* In this match. The first is TL_UNKNOWN with too few rounds to tell. */

    enum { TL_FIGHTING, TL_FROZEN, TL_WAITING } stage;
    int64_t freeze_us;   /* How long the freeze period that is under way should be. */
    int64_t stage_to_us; /* When it or the wait is seen to end. */
    int64_t due_us;      /* When it should, unless it is paused. TL_UNKNOWN if that cannot be known. */
    bool is_overdue, is_wished, is_engine_paused;
    int64_t timer_ends_us; /* On the match clock, or 0 if no timer runs. */
    int64_t fight_began_us;
};

/* Learns what is usual from a match's rounds. False if memory runs out. */
bool tl_counter_strike_begin(struct tl_counter_strike *game, struct tl_scribe *scribe, const struct tl_round *rounds,
                             size_t count);
/* Writes what happens before a time without a fact to tell of it. */
bool tl_counter_strike_wait(struct tl_counter_strike *game, int64_t us);
bool tl_counter_strike_write(struct tl_counter_strike *game, struct tl_fact fact);
