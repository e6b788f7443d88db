/* Reads matches: from the cache, from the journal's backlog, or from their rows. Any thread may call these. */
#pragma once

#include "store/matches/match.h"
#include "store/matches/state.h"

/* A match that has no records yet, under a new incarnation. */
struct tl_match *tl_store_blank(struct tl_store *store, const char *id, struct tl_error *error);
/* Unless it is `checked`, as in tl_store_get, it may be behind another node's change. */
struct tl_match *tl_store_find(struct tl_store *store, const char *id, bool checked, struct tl_error *error);
/* Reads it from its rows, whatever the cache has. */
struct tl_match *tl_store_read(struct tl_store *store, const char *id, struct tl_error *error);
/* Stands for a damaged match, so that it can be deleted. It has no records. */
struct tl_match *tl_store_remains(struct tl_store *store, const char *id, struct tl_error *error);
/* Leaves `revision` alone if that incarnation has no row. */
bool tl_read_revision(struct tl_store *store, const char *id, int64_t incarnation, int64_t *revision,
                      struct tl_error *error);
/* Whether no other node has changed the match. */
bool tl_check_current(struct tl_store *store, const struct tl_match *match, bool *is_current, struct tl_error *error);
