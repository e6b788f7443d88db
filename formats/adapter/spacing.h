/* What lies between one period's last row and the next one's first, as the spacing of the rows tells it. */
#pragma once

#include "timeline/model/model.h"

/* The steps from row to row in the latest period. Zeroed, it has none. */
struct tl_spacing {
    int64_t steps, total_us, longest_us;
};

void tl_note_step(struct tl_spacing *spacing, int64_t step_us);

/* Where a timer begins again with each lap, rows that sample it steadily are one step apart there too. It is 0 for rows
 * that are events, and so come when they will. */
int64_t tl_step_between_laps(const struct tl_spacing *spacing, const struct tl_timeline *draft);

/* Whether a gap before a period is so far beyond the rows' own spacing that nothing was played in it. */
bool tl_is_break(const struct tl_spacing *spacing, int64_t gap_us);
