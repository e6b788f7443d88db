/* Rounds, halves and overtimes. */
#pragma once

#include "timeline/seek.h"

/* Adds a period that is announced at the latest instant, unless it only goes on with the one before. False if memory
 * runs out, which spoils the timeline.
 */
bool tl_periods_add(struct tl_timeline *timeline, struct tl_mark_row period);
/* The clock is set to `match_us`: drops the periods that began there or later. */
void tl_periods_take_back(struct tl_timeline *timeline, int64_t match_us);

/* Lists the official periods one at a time, as those in spans.h do. */
bool tl_next_period(struct tl_lookup *lookup, int64_t *cursor, struct tl_period *period);
/* Finds `elapsed_us` of match time into each period with this label. `flags` are a query's. */
void tl_find_in_period(struct tl_lookup *lookup, const char *label, int64_t elapsed_us, unsigned flags,
                       struct tl_places *found);
