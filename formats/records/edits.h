/* A correction as users write it: {"reason": ..., "edits": [{"drop": 7}, ...]}, or with "revert" in place of edits. */
#pragma once

#include "formats/answers/seeker.h"
#include "formats/beside/trail.h"
#include "timeline/ingest/correct.h"

json_t *tl_parse_correction(struct tl_slice text, struct tl_error *error);
/* Checks all but the edits themselves. `revert` becomes the version that it names, or TL_UNKNOWN. */
bool tl_check_correction(json_t *correction, int64_t *revert, struct tl_error *error);

/* Corrects the seeker's timeline. Release `corrected` whatever the result.
 *
 * A seek that goes by a video is rewritten in `edits` as the instant that it found, since the video may change later.
 */
bool tl_apply_edits(json_t *edits, struct tl_seeker *seeker, struct tl_corrected *corrected, struct tl_error *error);

/* Settles the doubts that a correction names as it makes `version`, or opens again those that a revert undoes. */
bool tl_correct_doubts(const json_t *correction, int64_t revert, json_t *doubts, int64_t version,
                       struct tl_error *error);
/* The account of a correction that has been given its `by` and its `made_utc`. */
json_t *tl_account_of(const json_t *correction, int64_t revert);
/* Fails unless a match at `version` can have another, and has the version `revert` unless that is TL_UNKNOWN. */
bool tl_check_next_version(int64_t version, int64_t revert, struct tl_error *error);
bool tl_refuse_revert(int64_t revert, struct tl_error *error);

/* What a correction gives: the durations before and after it, and a warning for each event that it left out. */
json_t *tl_json_correction(int64_t version, const struct tl_timeline *before, const struct tl_timeline *after,
                           const struct tl_corrected *corrected);
