/* What other routes need of a match's tags and videos. */
#pragma once

#include "formats/answers/seeker.h"
#include "http/request/request.h"
#include "store/matches/match.h"

/* Adds a match's tags and videos to its summary, and returns that. */
json_t *tl_with_extras(json_t *summary, struct tl_slice extras);
struct tl_slice tl_extras_of(const struct tl_match *match);
/* Moves the tags that a batch has brought from the draft's timeline to the match. Once that `was_over`, they only add
 * to those that it has, so sending a file again undoes nobody's changes. */
bool tl_take_tags(struct tl_match *draft, bool was_over, struct tl_error *error);
/* Lets lists show that the draft's timeline is thinned, if it is. */
bool tl_note_thinning(struct tl_match *draft, struct tl_error *error);
/* Notes the digest of a video or a set under its `kind`, or with NULL that it is gone. It releases the digest. */
bool tl_note_extra(struct tl_match *draft, const char *kind, const char *name, json_t *digest, struct tl_error *error);
/* Those digests by name, in order, for the caller to release. */
json_t *tl_extras_of_kind(const struct tl_match *match, const char *kind);
/* `original`, for a summary or a receipt. NULL unless the match has been corrected. */
json_t *tl_json_original(const struct tl_match *match);
/* Makes a seeker for the request's match, which uses the video that `in` names, if any. End it whatever the result. */
bool tl_seeker_for_request(const struct tl_request *request, struct tl_seeker *seeker, struct tl_error *error);
/* A seeker for a match, which finds its videos by name. */
struct tl_seeker tl_seeker_of(const struct tl_match *match, struct tl_error *error);
