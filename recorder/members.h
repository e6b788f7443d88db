/* The matches that a pool has in memory. Each of its threads works on a copy of the list, and a match is freed once it
 * has left the pool and the last copy. */
#pragma once

#include "recorder/state.h"

/* A match that is in no list yet. It takes over `path`, which may be NULL after a failure. */
struct tl_recorder *tl_member_new(struct tl_pool *pool, const char *id, char *path,
                                  const struct tl_recorder_options *options, struct tl_error *error);
void tl_member_release(struct tl_recorder *recorder);
/* For one whose file is in the pool's folder. It is closed, or retired if its match is over. */
struct tl_recorder *tl_member_load(struct tl_pool *pool, const char *id, struct tl_error *error);
/* Lets other threads see the spool as it now is. */
void tl_member_publish(struct tl_recorder *recorder);

/* These two need `members_lock`. Adding takes over the caller's reference, unless it fails. */
bool tl_members_add(struct tl_pool *pool, struct tl_recorder *recorder, struct tl_error *error);
struct tl_recorder *tl_members_find(const struct tl_pool *pool, const char *id);
/* Both need it too. The second notes an id as used, and fails with TL_CONFLICT if it was. */
bool tl_members_know(struct tl_pool *pool, const struct tl_folder_contents *contents, struct tl_error *error);
bool tl_members_claim(struct tl_pool *pool, const char *id, struct tl_error *error);
/* Adds a match, or else releases it. */
bool tl_members_admit(struct tl_pool *pool, struct tl_recorder *recorder, struct tl_error *error);
void tl_members_remove(struct tl_pool *pool, struct tl_recorder *recorder);

/* Release the copy whatever the result. */
bool tl_members_copy(struct tl_pool *pool, tl_members *copy, struct tl_error *error);
void tl_members_release(tl_members *members);

/* Whether the service has all that is written of it, or will take no more, or there is none. */
bool tl_is_settled(struct tl_recorder *recorder);
/* Counts a match in the pool's status. */
void tl_note_refusal(struct tl_pool *pool, const char *id, const struct tl_error *cause);
/* The same for one that the pool had taken, or found in its folder. No call has told the game, so closing fails. */
void tl_note_late_refusal(struct tl_pool *pool, const char *id, const struct tl_error *cause);
/* Sets one of the errors in the pool's status. NULL clears it. */
void tl_note_trouble(struct tl_pool *pool, struct tl_error *which, const struct tl_error *cause);
