/* Adds entries that were stored before, by this release or by any other.
 *
 * None of the rules in ingest/ apply here. Those may have been different when the entries were written, and a file must
 * open all the same. What is checked is only what the rest of the code relies on: that times and frames never go back
 * in an epoch, that nothing starts after the end, and that every number is small enough to compute with. So whatever
 * the bytes are, forged ones too, a timeline that loads is safe to question.
 */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

/* Fails with TL_BAD_FILE if the entry cannot follow those that the timeline has, and then changes nothing. A note's
 * `frames_before` may count frames that are loaded later.
 */
bool tl_load_entry(struct tl_timeline *timeline, const struct tl_entry *entry, struct tl_error *error);
/* The part of those checks that needs no timeline. */
bool tl_check_note(const struct tl_entry *entry, struct tl_error *error);
