/* Thins a stored match (timeline/ingest/thin.h), so that its annotations and all of its versions keep their frames. */
#pragma once

#include "store/matches/match.h"

struct tl_store;

/* For a draft that is not thinned yet. One that is not over is refused. `within_us` is TL_UNKNOWN for half a tick. */
bool tl_match_thin(struct tl_store *store, struct tl_match *draft, int64_t within_us, struct tl_error *error);
