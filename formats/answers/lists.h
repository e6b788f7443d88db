/* A timeline's lists, whole, as their routes give them. */
#pragma once

#include <jansson.h>

#include "tickline/timeline.h"

/* `name` is spans, marks, periods, pauses or events. It gives NULL after an error. */
json_t *tl_json_list(const struct tl_timeline *timeline, const char *name, struct tl_error *error);
