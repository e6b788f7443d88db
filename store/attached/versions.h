/* A match's versions. A correction changes no frame, so all versions share the match's chunks, unless those have been
 * replaced since. When a version is replaced, its log and its head are attached to the match, and so is the account of
 * the correction.
 */
#pragma once

#include <jansson.h>

#include "store/matches/match.h"
#include "timeline/model/walk.h"

struct tl_store;

/* Makes a draft the next version, once it has its new timeline. `account` says why and how, and is listed with it. */
bool tl_match_begin_version(struct tl_match *draft, const struct tl_timeline *replaced, json_t *account,
                            struct tl_error *error);

/* A copy of the match as an earlier version last was, with what is attached to it now. The caller releases it. */
struct tl_match *tl_read_version(struct tl_store *store, const struct tl_match *match, int64_t version,
                                 struct tl_error *error);
/* A version's account (formats/beside/trail.h), with its `durations`. */
json_t *tl_describe_version(struct tl_store *store, const struct tl_match *match, int64_t version,
                            struct tl_error *error);

/* Gives a copy of the match's timeline the match's trail. */
bool tl_export_trail(struct tl_store *store, const struct tl_match *match, struct tl_timeline *file,
                     struct tl_error *error);
/* Replaces the draft's records, in every version, with those of a file that has at least its versions. The accounts
 * that the draft has stay. Those that it gains get `brought`, unless that is NULL. */
bool tl_match_rewrite(struct tl_store *store, struct tl_match *draft, const struct tl_timeline *file, json_t *brought,
                      struct tl_error *error);

/* An uploader knows its match by the count and the digest of what it has sent, and knows nothing of corrections. So a
 * corrected match goes on working those out for its original: its records as they were appended.
 */
/* Call it after an append, with where the timeline had ended. */
bool tl_extend_original(struct tl_match *draft, struct tl_cursor from, struct tl_error *error);
/* False if the match has never been corrected. */
bool tl_original_of(const struct tl_match *match, struct tl_prefix *original);

/* The same as a summary or a receipt has it, or NULL. */
json_t *tl_json_original(const struct tl_match *match);
