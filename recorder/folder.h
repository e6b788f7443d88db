/* A pool's folder. It has ID.tkl for each match, with + for a colon, which Windows does not allow in a name. An empty
 * ID.sent says that the service has that match whole. N.redo are the redo logs, and pool.lock keeps a second pool out.
 */
#pragma once

#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/id.h"
#include "system/disk.h"

struct tl_id {
    char text[TL_MAX_ID + 1];
};
typedef TL_ARRAY(struct tl_id) tl_ids;

struct tl_folder_contents {
    tl_ids unsent;
    TL_ARRAY(int64_t) logs;    /* Their numbers, in order. */
    TL_ARRAY(uint64_t) used;   /* tl_hash_of_id of each id that has a file or a mark. */
    int64_t bytes, sent_bytes; /* Those of the matches that the service has are only in the second. */
};

static inline uint64_t tl_hash_of_id(const char *id)
{
    return tl_hash_bytes(0, id, strlen(id));
}

/* These give paths for the caller to free, or NULL if memory runs out. */
char *tl_path_of_match(const char *folder, const char *id, struct tl_error *error);
char *tl_path_of_log(const char *folder, int64_t number, struct tl_error *error);

/* Whether a pool would have made a file of this name. */
bool tl_is_pools_file(const char *name);

/* TL_CONFLICT if a pool has it. It removes the temporary files that a crash has left. */
bool tl_folder_lock(const char *folder, struct tl_path_lock *lock, struct tl_error *error);
/* Release the contents whatever the result. */
bool tl_folder_read(const char *folder, struct tl_folder_contents *contents, struct tl_error *error);
void tl_folder_contents_release(struct tl_folder_contents *contents);
/* Notes that the service has a match whole, or removes its file. */
bool tl_folder_mark_sent(const char *folder, const char *id, bool removes, struct tl_error *error);
/* Removes files that the service has, until `bytes` are gone or none is left, and leaves their marks. It takes what it
 * has freed off `bytes`. */
bool tl_folder_make_way(const char *folder, int64_t *bytes, struct tl_error *error);
