/* Rounds, halves and overtimes. */
#pragma once

#include "timeline/seek.h"

struct tl_period_row {
    const struct tl_mark_row *mark;
    const char *label;
    int64_t from_us, to_us; /* Match times, or TL_UNKNOWN if nothing started. */
    int64_t played_us, paused_us;
};

typedef TL_ARRAY(struct tl_period_row) tl_periods;

/* Appends the official periods. They point into the timeline. */
bool tl_list_periods(const struct tl_timeline *timeline, tl_periods *periods, struct tl_error *error);
struct tl_period tl_describe_period(struct tl_lookup *lookup, const struct tl_period_row *row);

/* Finds `elapsed_us` of match time into each period with this label. `flags` are a query's. */
void tl_find_in_period(struct tl_lookup *lookup, tl_periods periods, const char *label, int64_t elapsed_us,
                       unsigned flags, struct tl_places *found);
