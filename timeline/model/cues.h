/* Keeps the list of official periods as records are added. */
#pragma once

#include "timeline/model/model.h"

/* What `period_index` knows a label by. */
int64_t tl_period_key(const char *label);

/* Adds a period that is announced at the latest instant, unless it only goes on with the one before. False if memory
 * runs out, which spoils the timeline.
 */
bool tl_periods_add(struct tl_timeline *timeline, struct tl_mark_row period);
/* The clock is set to `match_us`: drops the periods that began there or later. */
void tl_periods_take_back(struct tl_timeline *timeline, int64_t match_us);
