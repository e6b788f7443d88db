/* The figures of days in a time zone. */
#pragma once

#include "store/queries/days.h"

/* As tl_store_days, with the days of the filter's zone. */
bool tl_store_local_days(struct tl_store *store, const struct tl_filter *filter, tl_days *days, struct tl_error *error);
