/* Reads a match's chunks when its timeline asks for them, through the cache. */
#pragma once

#include "store/matches/match.h"
#include "store/matches/state.h"

bool tl_attach_chunks(struct tl_store *store, struct tl_match *match, struct tl_error *error);
