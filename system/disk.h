/* Files, the same on Linux and on Windows. Errors give the system's reason; callers add the path. */
#pragma once

#include <errno.h>

#include "base/array.h"
#include "base/error.h"

enum { TL_NO_FILE = -1 };

enum tl_access { TL_READ, TL_READ_WRITE, TL_READ_WRITE_CREATE };

static inline bool tl_not_a_file(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE, "this is a folder, a pipe or a device; name an ordinary file");
}

static inline bool tl_in_use(struct tl_error *error)
{
    return tl_fail(error, TL_CONFLICT, "it is in use by another writer; stop that one, or use another file");
}

/* What to do about an errno that a call on a file gave. */
static inline const char *tl_remedy_for(int cause)
{
    return cause == ENOSPC || cause == EFBIG    ? "free some space"
           : cause == EMFILE || cause == ENFILE ? "raise the limit on open files, as with ulimit -n"
           : cause == ENOMEM                    ? "free some memory"
           : cause == EIO                       ? "check the disk"
                                                : "check the path and its permissions";
}

bool tl_disk_open(const char *path, enum tl_access access, int *file, struct tl_error *error);
/* A path that still holds when the working folder changes, for the caller to free. */
char *tl_disk_absolute(const char *path, struct tl_error *error);
/* Holds the file, under any of its names, until it is closed. A forked child loses it. TL_CONFLICT if somebody has it.
 */
bool tl_disk_lock(int file, struct tl_error *error);
/* Does nothing for TL_NO_FILE. */
void tl_disk_close(int *file);
bool tl_disk_size(int file, int64_t *size, struct tl_error *error);
/* Whether `path` still names this file. Not on Windows, where nothing needs it. */
bool tl_disk_is_at(int file, const char *path);
/* Appends up to `length` bytes: fewer if the file ends. */
bool tl_disk_read(int file, int64_t offset, int64_t length, tl_bytes *out, struct tl_error *error);
bool tl_disk_write(int file, int64_t offset, const void *bytes, size_t length, struct tl_error *error);
bool tl_disk_truncate(int file, int64_t size, struct tl_error *error);
bool tl_disk_sync(int file, struct tl_error *error);
/* Makes a new or renamed file's name durable. */
bool tl_disk_sync_folder_of(const char *path, struct tl_error *error);

/* Makes it durably, unless it is there. */
bool tl_disk_make_folder(const char *path, struct tl_error *error);
/* Visits each ordinary file in a folder, until `visit` fails. */
typedef bool tl_visit_file(void *context, const char *name, int64_t size, struct tl_error *error);
bool tl_disk_list(const char *folder, tl_visit_file *visit, void *context, struct tl_error *error);
bool tl_disk_has(const char *path);
/* How many more bytes the folder's disk can take. INT64_MAX if it does not say. */
int64_t tl_disk_free_bytes(const char *folder);
/* A file that is not there counts as removed. */
bool tl_disk_remove(const char *path, struct tl_error *error);

typedef bool tl_fill(void *context, int file, const char *path, struct tl_error *error);

/* Fills a temporary file through `fill`, and then puts it in the place of `path`, durably. */
bool tl_disk_replace(const char *path, tl_fill *fill, void *context, struct tl_error *error);

/* A lock on a path, whether or not there is a file yet. It is held through a file beside it, PATH.lock, and the system
 * drops it if the process dies.
 */
struct tl_path_lock {
    int file;
    char *path;
};

/* TL_CONFLICT if somebody has it. */
bool tl_disk_lock_path(const char *path, struct tl_path_lock *path_lock, struct tl_error *error);
/* Does nothing for a zeroed lock. */
void tl_disk_unlock_path(struct tl_path_lock *path_lock);
