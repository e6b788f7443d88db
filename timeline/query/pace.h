/* How fast frames really ran, beside the rate that was declared. */
#pragma once

#include "tickline/timeline.h"

struct tl_pace {
    double tick_rate, real_rate;
    double off; /* Their difference as a share of the tick rate. 0 if nothing can be measured. */
};

/* Compares each run of one tick rate, and gives the one that is furthest off. It measures unpaused play, or the lobby
 * of a match that never started.
 */
bool tl_worst_pace(const struct tl_timeline *timeline, struct tl_pace *worst, struct tl_error *error);
