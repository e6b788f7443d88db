/* A match's versions. A correction changes no frame, so all versions share the match's chunks, until it is thinned.
 * When one is replaced, its log and its head are attached to the match, and so is the account of the correction.
 */
#pragma once

#include <jansson.h>

#include "store/matches/match.h"
#include "timeline/model/walk.h"

struct tl_store;

enum { TL_MAX_VERSIONS = 100 };

/* Makes a draft the next version, once it has its new timeline. `account` says why and how, and is listed with it. */
bool tl_match_begin_version(struct tl_match *draft, const struct tl_timeline *replaced, json_t *account,
                            struct tl_error *error);

/* A copy of the match as an earlier version last was, with what is attached to it now. The caller releases it. */
struct tl_match *tl_read_version(struct tl_store *store, const struct tl_match *match, int64_t version,
                                 struct tl_error *error);
/* A version's account, with its number, its digest and its durations. */
json_t *tl_describe_version(struct tl_store *store, const struct tl_match *match, int64_t version,
                            struct tl_error *error);

/* An uploader knows its match by the count and the digest of what it has sent, and knows nothing of corrections. So a
 * corrected match goes on working those out for its original: its records as they were appended.
 */
/* Call it after an append, with where the timeline had ended. */
bool tl_extend_original(struct tl_match *draft, struct tl_cursor from, struct tl_error *error);
/* False if the match has never been corrected. */
bool tl_original_of(const struct tl_match *match, struct tl_prefix *original);

/* For thinning, which takes away the chunks that earlier versions share. The first drops their logs, and is false if
 * memory runs out. The second keeps one as a file with its own frames. The draft's TL_THINNED has how many of those
 * there are. */
bool tl_match_drop_logs(struct tl_match *draft);
bool tl_match_keep_whole(struct tl_match *draft, const struct tl_match *earlier, const struct tl_timeline *thinned,
                         struct tl_error *error);
