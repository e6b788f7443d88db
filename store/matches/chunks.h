/* Reads a match's chunks when its timeline asks for them, through the cache. */
#pragma once

#include "store/matches/match.h"
#include "store/matches/state.h"

bool tl_attach_chunks(struct tl_store *store, struct tl_match *match, struct tl_error *error);

/* For a read that has failed, of a match that was not thinned. If it is now, its rows are others, and that is no
 * damage. It gives false. */
bool tl_fail_if_thinned_since(struct tl_store *store, int64_t incarnation, struct tl_error *error);
