/* Finds the recorded value on a clock that is nearest to one that is not recorded. */
#pragma once

#include "timeline/model/lookup.h"

/* The recorded value nearest to that of a query which finds nothing, or TL_UNKNOWN. */
int64_t tl_nearest_value(struct tl_lookup *lookup, struct tl_query query);
