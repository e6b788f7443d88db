/* Dates in whole seconds are too coarse to time frames. Where a log has those and a tick rate, the frames keep the
 * time, and the dates only keep them within a second of the calendar, as over a pause. */
#pragma once

#include "timeline/model/model.h"

/* Zeroed, it is at the log's beginning. */
struct tl_coarse_dates {
    bool has_fine_date;
    bool differ; /* A date has timed a frame otherwise than the rate would. */
};

/* Takes note of a record that is about to be added, and gives it as the frames would time it. */
struct tl_record tl_refine(struct tl_coarse_dates *dates, const struct tl_timeline *draft, struct tl_record record);
