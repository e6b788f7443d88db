/* Rounds, halves and overtimes. */
#pragma once

#include "timeline/query/find.h"

/* Lists the official periods one at a time, as those in spans.h do. */
bool tl_next_period(struct tl_lookup *lookup, int64_t *cursor, struct tl_period *period);
/* The index of the first official period with this label, from `first` on, or their count if there is none. */
size_t tl_find_period(const struct tl_timeline *timeline, const char *label, size_t first);

/* Finds `elapsed_us` of match time into each period with this label, and fails unless there is just one. `flags` are a
 * query's. */
bool tl_find_in_period(struct tl_lookup *lookup, const char *label, int64_t elapsed_us, unsigned flags,
                       struct tl_places *found);
