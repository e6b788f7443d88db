#include "system/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
#include "system/children.h"

static bool failed(const char *action, struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "cannot %s: %s; %s", action, strerror(errno),
                   tl_remedy_for(errno == EDQUOT ? ENOSPC : errno));
}

bool tl_disk_open(const char *path, enum tl_access access, int *file, struct tl_error *error)
{
    struct stat status;
    *file = open(path,
                 (access == TL_READ ? O_RDONLY : O_RDWR) | (access == TL_READ_WRITE_CREATE ? O_CREAT : 0) | O_CLOEXEC |
                     O_NONBLOCK,
                 0666);
    if (*file < 0)
        return failed("open it", error);
    if (fstat(*file, &status) == 0 && S_ISREG(status.st_mode))
        return true;
    tl_disk_close(file);
    return tl_not_a_file(error);
}

char *tl_disk_absolute(const char *path, struct tl_error *error)
{
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && getcwd(folder, sizeof folder) == NULL) {
        failed("find its folder", error);
        return NULL;
    }
    size_t size = strlen(folder) + strlen(path) + 2;
    char *absolute = malloc(size);
    if (absolute != NULL)
        snprintf(absolute, size, "%s%s%s", folder, *folder != '\0' ? "/" : "", path);
    else
        tl_no_memory(error);
    return absolute;
}

bool tl_disk_lock(int file, struct tl_error *error)
{
    if (!tl_keep_from_children(file))
        return tl_no_memory(error);
    if (flock(file, LOCK_EX | LOCK_NB) == 0)
        return true;
    return errno == EWOULDBLOCK ? tl_in_use(error) : failed("lock it", error);
}

void tl_disk_close(int *file)
{
    if (*file != TL_NO_FILE)
        tl_close_descriptor(*file);
    *file = TL_NO_FILE;
}

bool tl_disk_size(int file, int64_t *size, struct tl_error *error)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return failed("read its size", error);
    *size = status.st_size;
    return true;
}

bool tl_disk_is_at(int file, const char *path)
{
    struct stat held;
    struct stat named;
    return fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

bool tl_disk_read(int file, int64_t offset, int64_t length, tl_bytes *out, struct tl_error *error)
{
    size_t at = out->count;
    if (!TL_APPEND(*out, NULL, (size_t)length))
        return tl_no_memory(error);
    while (at < out->count) {
        ssize_t got = pread(file, out->items + at, out->count - at, offset);
        if (got < 0 && errno != EINTR)
            return failed("read it", error);
        if (got == 0)
            out->count = at;
        at += got > 0 ? (size_t)got : 0;
        offset += got > 0 ? got : 0;
    }
    return true;
}

bool tl_disk_write(int file, int64_t offset, const void *bytes, size_t length, struct tl_error *error)
{
    for (size_t at = 0; at < length;) {
        ssize_t put = pwrite(file, (const char *)bytes + at, length - at, offset + (int64_t)at);
        if (put < 0 && errno != EINTR)
            return failed("write it", error);
        at += put > 0 ? (size_t)put : 0;
    }
    return true;
}

bool tl_disk_truncate(int file, int64_t size, struct tl_error *error)
{
    return ftruncate(file, size) == 0 || failed("shorten it", error);
}

bool tl_disk_sync(int file, struct tl_error *error)
{
    return fdatasync(file) == 0 || failed("sync it", error);
}

bool tl_disk_sync_folder_of(const char *path, struct tl_error *error)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some file systems cannot sync a folder, and say so with EINVAL. */
    bool ok = (folder >= 0 && (fsync(folder) == 0 || errno == EINVAL)) || failed("sync its folder", error);
    tl_disk_close(&folder);
    return ok;
}

bool tl_disk_make_folder(const char *path, struct tl_error *error)
{
    return mkdir(path, 0777) == 0 ? tl_disk_sync_folder_of(path, error) : errno == EEXIST || failed("create it", error);
}

bool tl_disk_list(const char *folder, tl_visit_file *visit, void *context, struct tl_error *error)
{
    DIR *entries = opendir(folder);
    if (entries == NULL)
        return failed("list it", error);
    bool ok = true;
    struct stat status;
    for (struct dirent *entry; ok && (errno = 0, entry = readdir(entries)) != NULL;) {
        if (fstatat(dirfd(entries), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            ok = visit(context, entry->d_name, status.st_size, error);
    }
    ok = ok && (errno == 0 || failed("list it", error));
    closedir(entries);
    return ok;
}

int64_t tl_disk_free_bytes(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_blocks > 0 ? (int64_t)(disk.f_bavail * disk.f_frsize) : INT64_MAX;
}

bool tl_disk_has(const char *path)
{
    return access(path, F_OK) == 0 || errno != ENOENT;
}

bool tl_disk_remove(const char *path, struct tl_error *error)
{
    return unlink(path) == 0 || errno == ENOENT || failed("remove it", error);
}

/* The name of a helper file beside the real one, so that a link to the file leads to the same helper. */
static void name_beside(const char *path, const char *suffix, char *name, size_t size)
{
    char real[PATH_MAX];
    snprintf(name, size, "%s%s", realpath(path, real) != NULL ? real : path, suffix);
}

bool tl_disk_replace(const char *path, tl_fill *fill, void *context, struct tl_error *error)
{
    static atomic_uint serial;
    char target[PATH_MAX + 1];
    char temporary[sizeof target + 32];
    struct stat old;
    name_beside(path, "", target, sizeof target);
    bool exists = stat(target, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return tl_not_a_file(error);
    int file = TL_NO_FILE;
    do {
        snprintf(temporary, sizeof temporary, "%s.%d-%u.tmp", target, (int)getpid(), atomic_fetch_add(&serial, 1));
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? old.st_mode & 0777 : 0666);
    } while (file < 0 && errno == EEXIST);
    if (file < 0)
        return failed("create it", error);
    bool ok = fill(context, file, temporary, error);
    if (ok)
        ok = tl_disk_sync(file, error);
    if (ok && rename(temporary, target) != 0)
        ok = failed("replace it", error);
    tl_disk_close(&file);
    if (!ok)
        unlink(temporary);
    return ok && tl_disk_sync_folder_of(target, error);
}

/* The holder unlinks the lock file as it leaves, so a lock counts only if its file still has the name. */
static bool lock(const char *name, int *file, struct tl_error *error)
{
    for (;;) {
        if (!tl_disk_open(name, TL_READ_WRITE_CREATE, file, error))
            return false;
        bool locked = tl_disk_lock(*file, error);
        if (locked && tl_disk_is_at(*file, name))
            return true;
        tl_disk_close(file);
        if (!locked)
            return false;
    }
}

bool tl_disk_lock_path(const char *path, struct tl_path_lock *path_lock, struct tl_error *error)
{
    enum { SIZE = PATH_MAX + 8 };
    char *name = malloc(SIZE);
    if (name == NULL)
        return tl_no_memory(error);
    name_beside(path, ".lock", name, SIZE);
    if (!lock(name, &path_lock->file, error)) {
        free(name);
        return false;
    }
    path_lock->path = name;
    return true;
}

void tl_disk_unlock_path(struct tl_path_lock *path_lock)
{
    if (path_lock->path == NULL)
        return;
    int64_t size = 0;
    /* Our lock files are empty, so one with content is not ours to remove. Nor does a forked child remove its parent's:
     * its descriptor no longer leads to that file (children.h). */
    if (tl_disk_is_at(path_lock->file, path_lock->path) && tl_disk_size(path_lock->file, &size, NULL) && size == 0)
        unlink(path_lock->path);
    tl_disk_close(&path_lock->file);
    free(path_lock->path);
    path_lock->path = NULL;
}
