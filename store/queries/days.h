/* The figures of days: sums over a row for each match and day. */
#pragma once

#include "timeline/query/days.h"

struct tl_store;

typedef TL_ARRAY(struct tl_day) tl_days;

/* Fills an empty array with the days that are not empty, both ends included, in order. */
bool tl_store_days(struct tl_store *store, int64_t from, int64_t to, tl_days *days, struct tl_error *error);
