/* Doubts: what a reader could not settle, and that may bear on a number.
 *
 * A match's doubts are one JSON array. Each has a `code`, a `detail`, in `at` an instant or null, and in `settled` the
 * version that settled it, or null. A settled one stays in the array, so that sending its file again does not bring it
 * back.
 */
#pragma once

#include <jansson.h>

#include "timeline/model/model.h"

enum { TL_MAX_DOUBTS = 100 };

/* The array, for the caller to release. It is empty if the file has none, and NULL after an error. */
json_t *tl_doubts_in(const struct tl_timeline *file, struct tl_error *error);
bool tl_put_doubts(struct tl_timeline *file, json_t *doubts, struct tl_error *error);

/* Adds a doubt, unless it is there or the array is full, and says whether it did. */
bool tl_add_doubt(json_t *doubts, json_t *doubt);
bool tl_has_doubt(const json_t *doubts, const json_t *doubt);

bool tl_doubt_is_open(const json_t *doubt, int64_t version);
int64_t tl_count_open_doubts(const json_t *doubts, int64_t version);
/* Takes out the doubts about a file as a whole, such as that it was cut, unless a longer file has them too. */
void tl_forget_outgrown(json_t *doubts, const json_t *later);

/* Settles every doubt with this code, as of a new version. It fails if none is open. */
bool tl_settle_doubts(json_t *doubts, const char *code, int64_t version, struct tl_error *error);
/* Opens again those that were settled after this version. */
void tl_revert_doubts(json_t *doubts, int64_t version);
