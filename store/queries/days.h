/* The figures of days: sums over a row for each match and day. */
#pragma once

#include "store/queries/selection.h"

#include "timeline/query/days.h"

struct tl_store;

typedef TL_ARRAY(struct tl_day) tl_days;

/* Fills an empty array with the days that are not empty, both ends included, in order. Of the filter's other
 * conditions it takes the ids, the tags and `active_since_us`. */
bool tl_store_days(struct tl_store *store, const struct tl_filter *filter, tl_days *days, struct tl_error *error);
