/* A file's trail: a part for each version of its match, from 0 to the one that the file's own records are.
 *
 * A version has an account, in JSON, of why and how it was made. A correction changes no frame, so an earlier version
 * adds only its notes, and is put together from those and the file's frames. docs/format.md has the bytes.
 */
#pragma once

#include <jansson.h>

#include "timeline/model/model.h"

enum { TL_MAX_VERSIONS = 100, TL_MAX_REASON_BYTES = 1024, TL_MAX_CORRECTION_BYTES = 4 << 20 };

/* The version that the file's records are. Without a trail, 0. */
int64_t tl_version_of(const struct tl_timeline *file);

/* These two take a version up to that one. The account is for the caller to release, and NULL after an error. It has
 * `reason`, `made_utc`, `by`, `brought`, `edits`, `revert`, `digest` and `batches_since`, and perhaps `original`. */
json_t *tl_account_in(const struct tl_timeline *file, int64_t version, struct tl_error *error);
/* Fills an empty timeline, which the caller releases whatever the result. It has nothing beside its records. */
bool tl_load_version(const struct tl_timeline *file, int64_t version, struct tl_timeline *timeline,
                     struct tl_error *error);

/* An account with nothing to tell, as that of version 0. */
json_t *tl_blank_account(void);
/* An account as /versions lists it. It releases `account`. */
json_t *tl_json_version(int64_t version, json_t *account, json_t *durations);

/* Appends the next version. `timeline` is that version's, and only its digest is kept if it `is_latest`. */
bool tl_add_version(tl_bytes *trail, json_t *account, const struct tl_timeline *timeline, bool is_latest,
                    struct tl_error *error);
/* Gives a corrected copy of a file the file's trail, and a new version with this account. */
bool tl_extend_trail(const struct tl_timeline *file, struct tl_timeline *corrected, json_t *account,
                     struct tl_error *error);
