/* Answers as JSON, the same for the HTTP API and the command line. */
#pragma once

#include <jansson.h>

#include "formats/answers/position.h"
#include "formats/text/json.h"
#include "timeline/model/entry.h"
#include "timeline/query/days.h"
#include "timeline/query/intervals.h"

json_t *tl_json_bucket(const struct tl_bucket *bucket);
json_t *tl_json_durations(const struct tl_durations *durations);
json_t *tl_json_durations_of(const struct tl_timeline *timeline);
json_t *tl_json_spread(const struct tl_spread *spread);
json_t *tl_json_day_report(const struct tl_day *day);

/* A summary as lists have it, with nothing attached and no correction yet. A file has no `id` (NULL) and no
 * `next_seq` (TL_UNKNOWN).
 */
json_t *tl_json_brief(const char *id, int64_t next_seq, const struct tl_summary *summary,
                      const struct tl_durations *durations);
/* The same with its epochs. */
json_t *tl_json_summary(const char *id, int64_t next_seq, const struct tl_timeline *timeline);
/* A summary's `thinned`, which is null unless the timeline has been. */
json_t *tl_json_thinning(const struct tl_timeline *timeline);
/* The answer to thinning it. */
json_t *tl_json_thinned(const struct tl_timeline *timeline, bool was_already);

/* Something that was done, but may not be what was meant. `line` may be TL_UNKNOWN. */
json_t *tl_json_warning(const char *code, int64_t line, const char *detail);
/* RFC 9457. */
json_t *tl_json_problem(const struct tl_error *error);
unsigned tl_status_of(enum tl_code code);

/* Appends an entry as a line of JSON. */
bool tl_write_entry(const struct tl_entry *entry, tl_bytes *out);

/* NULL for none. */
const char *tl_outcome_name(enum tl_outcome outcome);
json_t *tl_json_tags(tl_bytes tags);
