/* The `warnings` of a summary: what looks wrong with a match as a whole, in words. */
#pragma once

#include <jansson.h>

#include "tickline/timeline.h"

/* An array, of which each has a `code`, a `detail`, and in `at` the position where it began. NULL if a read fails. */
json_t *tl_json_summary_warnings(const struct tl_timeline *timeline, struct tl_error *error);
/* The summary of a timeline that no service holds, with its own tags and its warnings. NULL after an error. */
json_t *tl_json_file_summary(const struct tl_timeline *timeline, struct tl_error *error);
