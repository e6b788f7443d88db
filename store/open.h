/* Puts a store together from its database, its cache and its journal, and takes it apart again. */
#pragma once

#include "store/matches/state.h"

/* The store has no threads yet, and so takes no jobs. */
struct tl_store *tl_store_load(const char *location, enum tl_use use, size_t cache_bytes, struct tl_error *error);
void tl_store_unload(struct tl_store *store);
