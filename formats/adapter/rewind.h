/* A rewind, such as a racing game's flashback, takes a log's time or frames back. The second try counts. */
#pragma once

#include "timeline/ingest/append.h"

/* For a record that goes back, in time, in frames or to an earlier period. It opens an epoch at the record's time, and
 * sets the match clock to what it was there. `period` is the record's own, or NULL. The record is then added as any
 * other. */
bool tl_rewind_to(struct tl_batch *batch, const struct tl_record *record, const char *period, struct tl_error *error);
