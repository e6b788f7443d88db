/* A match as one file: its records, and all that is attached to it. */
#pragma once

#include "store/matches/match.h"

struct tl_store;

/* Fills an empty timeline, which the caller releases whatever the result. It reads its frames from the store when it
 * needs them. `is_stale` is as for tl_read_set. */
bool tl_export_match(struct tl_store *store, const struct tl_match *match, struct tl_timeline *file, bool *is_stale,
                     struct tl_error *error);

/* Drops most of the frames of a match that is over. `within_us` is TL_UNKNOWN for half a tick. */
bool tl_match_thin(struct tl_store *store, struct tl_match *draft, int64_t within_us, struct tl_error *error);
