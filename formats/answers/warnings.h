/* The `warnings` of a summary: what looks wrong with a match as a whole, in words. */
#pragma once

#include <jansson.h>

#include "tickline/timeline.h"

/* An array of the doubts that are open in this version, and of the oddities of the records. Each has a `code`, a
 * `detail`, in `at` a position or null, and `doubt` to tell the two apart. NULL if a read fails. */
json_t *tl_json_summary_warnings(const struct tl_timeline *timeline, const json_t *doubts, int64_t version,
                                 struct tl_error *error);
