/* Reads a match's chunks when its timeline asks for them, through the cache. */
#pragma once

#include "store/matches/match.h"
#include "store/matches/state.h"

bool tl_attach_chunks(struct tl_store *store, struct tl_match *match, struct tl_error *error);

/* Tells one set of a match's chunks from the set that replaces it. */
uint64_t tl_rewriting_of(const struct tl_match *match);
/* Call it after a read has failed. If the match's chunks were replaced meanwhile, an error that reports damage becomes
 * one that says to ask again. It always gives false. */
bool tl_fail_if_rewritten(struct tl_store *store, int64_t incarnation, uint64_t rewriting, struct tl_error *error);
