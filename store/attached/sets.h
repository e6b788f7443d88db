/* A match's sets of annotations. Each batch is one row beside the match, so an append never loads or copies any. A
 * small document of the match says which rows a set has.
 */
#pragma once

#include "formats/beside/annotations.h"
#include "store/matches/match.h"

struct tl_store;

struct tl_set_state {
    int64_t next_seq, last_body; /* As a match has them for its records. */
    int64_t count, digest;
    /* Its rows. Each is numbered by the revision that it was added to, so no later set of this name has that number. */
    int64_t rows, first_row, last_row;
};

/* False, with a zeroed state, if there is no such set. */
bool tl_set_state_of(const struct tl_match *match, const char *name, struct tl_set_state *state);

/* Adds a batch, which may be empty, to the set whose state this is, and makes the set if it is new. */
bool tl_match_add_to_set(struct tl_match *draft, const char *name, struct tl_set_state *state,
                         const struct tl_annotation_batch *batch, struct tl_error *error);
bool tl_match_drop_set(struct tl_match *draft, const char *name, struct tl_error *error);

/* A set in order of time. It never changes, and is cached so that paging through it loads it once. */
struct tl_set {
    struct tl_cached cached;
    int64_t key[4];
    tl_bytes packed;
    tl_annotations annotations;
};

/* If it fails because the set has been replaced since the match was read, it sets `is_stale`. */
struct tl_set *tl_read_set(struct tl_store *store, const struct tl_match *match, const char *name, bool *is_stale,
                           struct tl_error *error);
/* The name of the match's next set, from the document at `*at` on, or NULL. */
const char *tl_next_set(const struct tl_match *match, size_t *at);
/* It takes NULL too. */
void tl_set_release(struct tl_set *set);
