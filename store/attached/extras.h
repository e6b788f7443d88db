/* The small things that are attached to a match: its tags, its doubts and its videos.
 *
 * The doubts and each video are a document of the match. One more, TL_EXTRAS, has what a summary shows of all that is
 * attached: the tags, the digest of each video and set, the counts of doubts and of claims, and any thinning.
 */
#pragma once

#include <jansson.h>

#include "store/matches/match.h"

/* A document that is JSON, for the caller to release, or NULL. */
json_t *tl_json_document(const struct tl_match *match, const char *name);
/* It releases the value. With NULL it removes the document. */
bool tl_set_json_document(struct tl_match *draft, const char *name, json_t *value, struct tl_error *error);

/* Adds the text of TL_EXTRAS to a summary, and returns that. */
json_t *tl_with_extras(json_t *summary, struct tl_slice extras);
/* Its "tags", "videos" or "annotations": an object, for the caller to release. */
json_t *tl_extras_of_kind(const struct tl_match *match, const char *kind);
/* Both release the value. The second sets one name in such an object, or with NULL removes it. */
bool tl_set_extra(struct tl_match *draft, const char *kind, json_t *value, struct tl_error *error);
bool tl_note_extra(struct tl_match *draft, const char *kind, const char *name, json_t *value, struct tl_error *error);
/* Lets lists show that the draft's timeline is thinned, if it is. */
bool tl_note_thinning(struct tl_match *draft, struct tl_error *error);

/* An array (formats/beside/doubts.h), for the caller to release. */
json_t *tl_doubts_of(const struct tl_match *match);
/* Call it once the draft has its version. */
bool tl_set_doubts(struct tl_match *draft, json_t *doubts, struct tl_error *error);

bool tl_has_video(const struct tl_match *match, const char *name);
/* For the caller to release. NULL, with an error, if there is none. */
json_t *tl_video_of(const struct tl_match *match, const char *name, struct tl_error *error);
/* NULL removes it. */
bool tl_set_video(struct tl_match *draft, const char *name, json_t *video, struct tl_error *error);
