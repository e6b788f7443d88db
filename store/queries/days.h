/* The figures of days: sums over a row for each match and day. */
#pragma once

#include "store/queries/selection.h"

#include "timeline/query/days.h"

struct tl_store;

typedef TL_ARRAY(struct tl_day) tl_days;

/* Adds up the parts that matches have in days, which come in order of day. Zeroed, it has none. */
struct tl_day_sum {
    struct tl_day_part sum;    /* Of the latest day. */
    TL_ARRAY(int64_t) lengths; /* Those of its matches. */
};

/* Each adds the days that are complete to `days`, and is false if memory runs out. The second releases the sum. */
bool tl_day_sum_add(struct tl_day_sum *sum, const struct tl_day_part *part, tl_days *days);
bool tl_day_sum_end(struct tl_day_sum *sum, tl_days *days);

/* Fills an empty array with the days that are not empty, both ends included, in order. Of the filter's other
 * conditions it takes the ids, the tags and `active_since_us`. */
bool tl_store_days(struct tl_store *store, const struct tl_filter *filter, tl_days *days, struct tl_error *error);
