/* disk.h for Windows. Paths are UTF-8, and a file is its handle, of which only 32 bits count. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "system/disk.h"

enum {
    MOST_PATH = 4096,
    MOST_AT_ONCE = 1 << 30,
    SHARED = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    /* FileRenameInfoEx with its flags to replace a file even if a reader has it open. Older headers lack them. */
    RENAME_WITH_FLAGS = 22,
    REPLACE_AS_POSIX_DOES = 3,
};

static HANDLE handle_of(int file)
{
    return LongToHandle(file);
}

static bool failed(const char *action, struct tl_error *error)
{
    DWORD code = GetLastError();
    char reason[256] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, code, 0, reason, sizeof reason,
                   NULL);
    bool is_full = code == ERROR_DISK_FULL || code == ERROR_HANDLE_DISK_FULL;
    return tl_fail(error, TL_UNAVAILABLE, "cannot %s: %.*s (error %lu); %s", action, (int)strcspn(reason, ".\r\n"),
                   reason, code, is_full ? "free some space" : "check the path and its permissions");
}

static bool resolve(const char *path, wchar_t *full)
{
    wchar_t wide[MOST_PATH];
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, MOST_PATH) == 0)
        return false;
    DWORD length = GetFullPathNameW(wide, MOST_PATH, full, NULL);
    if (length >= MOST_PATH)
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    return length > 0 && length < MOST_PATH;
}

static int create(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags)
{
    wchar_t full[MOST_PATH];
    return resolve(path, full) ? HandleToLong(CreateFileW(full, access, sharing, NULL, disposition, flags, NULL))
                               : TL_NO_FILE;
}

bool tl_disk_open(const char *path, enum tl_access access, int *file, struct tl_error *error)
{
    *file = access == TL_READ ? create(path, GENERIC_READ, SHARED, OPEN_EXISTING, 0)
                              : create(path, GENERIC_READ | GENERIC_WRITE, SHARED,
                                       access == TL_READ_WRITE ? OPEN_EXISTING : OPEN_ALWAYS, 0);
    if (*file == TL_NO_FILE)
        return failed("open it", error);
    if (GetFileType(handle_of(*file)) == FILE_TYPE_DISK)
        return true;
    tl_disk_close(file);
    return tl_not_a_file(error);
}

char *tl_disk_absolute(const char *path, struct tl_error *error)
{
    wchar_t full[MOST_PATH];
    int size = resolve(path, full) ? WideCharToMultiByte(CP_UTF8, 0, full, -1, NULL, 0, NULL, NULL) : 0;
    char *absolute = size > 0 ? malloc((size_t)size) : NULL;
    if (absolute != NULL)
        WideCharToMultiByte(CP_UTF8, 0, full, -1, absolute, size, NULL, NULL);
    else if (size > 0)
        tl_no_memory(error);
    else
        failed("find its folder", error);
    return absolute;
}

static OVERLAPPED at(int64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

/* A lock here also stops readers, so it is on a byte that no file reaches. */
bool tl_disk_lock(int file, struct tl_error *error)
{
    OVERLAPPED beyond = at(TL_SATURATED);
    if (LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &beyond))
        return true;
    return GetLastError() == ERROR_LOCK_VIOLATION ? tl_in_use(error) : failed("lock it", error);
}

void tl_disk_close(int *file)
{
    if (*file != TL_NO_FILE)
        CloseHandle(handle_of(*file));
    *file = TL_NO_FILE;
}

bool tl_disk_size(int file, int64_t *size, struct tl_error *error)
{
    LARGE_INTEGER bytes;
    if (!GetFileSizeEx(handle_of(file), &bytes))
        return failed("read its size", error);
    *size = bytes.QuadPart;
    return true;
}

bool tl_disk_read(int file, int64_t offset, int64_t length, tl_bytes *out, struct tl_error *error)
{
    size_t start = out->count;
    if (!TL_APPEND(*out, NULL, (size_t)length))
        return tl_no_memory(error);
    int64_t done = 0;
    for (DWORD got = 1; got > 0 && done < length; done += got) {
        OVERLAPPED place = at(offset + done);
        got = 0;
        if (!ReadFile(handle_of(file), out->items + start + done, (DWORD)tl_min(length - done, MOST_AT_ONCE), &got,
                      &place) &&
            GetLastError() != ERROR_HANDLE_EOF)
            return failed("read it", error);
    }
    out->count = start + (size_t)done;
    return true;
}

bool tl_disk_write(int file, int64_t offset, const void *bytes, size_t length, struct tl_error *error)
{
    DWORD put = 0;
    for (int64_t done = 0; done < (int64_t)length; done += put) {
        OVERLAPPED place = at(offset + done);
        if (!WriteFile(handle_of(file), (const char *)bytes + done, (DWORD)tl_min((int64_t)length - done, MOST_AT_ONCE),
                       &put, &place))
            return failed("write it", error);
    }
    return true;
}

bool tl_disk_truncate(int file, int64_t size, struct tl_error *error)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    return SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end) ||
           failed("shorten it", error);
}

bool tl_disk_sync(int file, struct tl_error *error)
{
    return FlushFileBuffers(handle_of(file)) || failed("sync it", error);
}

/* NTFS journals a name with its file, so syncing that has done it. */
bool tl_disk_sync_folder_of(const char *path, struct tl_error *error)
{
    (void)path, (void)error;
    return true;
}

bool tl_disk_make_folder(const char *path, struct tl_error *error)
{
    wchar_t full[MOST_PATH];
    return (resolve(path, full) && CreateDirectoryW(full, NULL)) || GetLastError() == ERROR_ALREADY_EXISTS ||
           failed("create it", error);
}

bool tl_disk_list(const char *folder, tl_visit_file *visit, void *context, struct tl_error *error)
{
    wchar_t pattern[MOST_PATH + 2];
    WIN32_FIND_DATAW entry;
    if (!resolve(folder, pattern))
        return failed("list it", error);
    memcpy(pattern + wcslen(pattern), L"\\*", sizeof L"\\*");
    HANDLE entries = FindFirstFileW(pattern, &entry);
    if (entries == INVALID_HANDLE_VALUE) /* NOLINT(performance-no-int-to-ptr): the system's own constant. */
        return failed("list it", error);
    bool ok = true;
    do {
        char name[MAX_PATH * 3];
        if (!(entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) &&
            WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL) > 0)
            ok = visit(context, name, (int64_t)entry.nFileSizeHigh << 32 | entry.nFileSizeLow, error);
    } while (ok && FindNextFileW(entries, &entry));
    ok = ok && (GetLastError() == ERROR_NO_MORE_FILES || failed("list it", error));
    FindClose(entries);
    return ok;
}

int64_t tl_disk_free_bytes(const char *folder)
{
    wchar_t full[MOST_PATH];
    ULARGE_INTEGER bytes;
    return resolve(folder, full) && GetDiskFreeSpaceExW(full, &bytes, NULL, NULL) ? (int64_t)bytes.QuadPart : INT64_MAX;
}

bool tl_disk_has(const char *path)
{
    wchar_t full[MOST_PATH];
    return (resolve(path, full) && GetFileAttributesW(full) != INVALID_FILE_ATTRIBUTES) ||
           GetLastError() != ERROR_FILE_NOT_FOUND;
}

bool tl_disk_remove(const char *path, struct tl_error *error)
{
    wchar_t full[MOST_PATH];
    return (resolve(path, full) && DeleteFileW(full)) || GetLastError() == ERROR_FILE_NOT_FOUND ||
           failed("remove it", error);
}

/* Before Windows 10, and off NTFS, only a file that nobody has open can be replaced. */
static bool rename_to(int file, const char *path)
{
    union {
        FILE_RENAME_INFO info;
        DWORD flags;
        char room[sizeof(FILE_RENAME_INFO) + MOST_PATH * sizeof(wchar_t)];
    } request = {.room = {0}};
    wchar_t full[MOST_PATH];
    if (!resolve(path, full))
        return false;
    request.flags = REPLACE_AS_POSIX_DOES;
    request.info.FileNameLength = (DWORD)(wcslen(full) * sizeof *full);
    memcpy(request.room + offsetof(FILE_RENAME_INFO, FileName), full, request.info.FileNameLength);
    if (SetFileInformationByHandle(handle_of(file), (FILE_INFO_BY_HANDLE_CLASS)RENAME_WITH_FLAGS, &request,
                                   sizeof request))
        return true;
    request.flags = TRUE;
    return SetFileInformationByHandle(handle_of(file), FileRenameInfo, &request, sizeof request);
}

bool tl_disk_replace(const char *path, tl_fill *fill, void *context, struct tl_error *error)
{
    static atomic_uint serial;
    char temporary[MOST_PATH + 32];
    int file;
    do {
        snprintf(temporary, sizeof temporary, "%.*s.%lu-%u.tmp", MOST_PATH, path, GetCurrentProcessId(),
                 atomic_fetch_add(&serial, 1));
        file = create(temporary, GENERIC_WRITE | DELETE, SHARED, CREATE_NEW, 0);
    } while (file == TL_NO_FILE && GetLastError() == ERROR_FILE_EXISTS);
    if (file == TL_NO_FILE)
        return failed("create it", error);
    bool renamed = fill(context, file, temporary, error) && tl_disk_sync(file, error) &&
                   (rename_to(file, path) || failed("replace it", error));
    if (!renamed)
        SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &(FILE_DISPOSITION_INFO){TRUE},
                                   sizeof(FILE_DISPOSITION_INFO));
    bool ok = renamed && tl_disk_sync(file, error);
    tl_disk_close(&file);
    return ok;
}

/* Nobody else can open the file beside it, and the system deletes that with its handle. */
bool tl_disk_lock_path(const char *path, struct tl_path_lock *path_lock, struct tl_error *error)
{
    enum { SIZE = MOST_PATH + 8 };
    char *name = malloc(SIZE);
    if (name == NULL)
        return tl_no_memory(error);
    snprintf(name, SIZE, "%s.lock", path);
    path_lock->file = create(name, GENERIC_WRITE, 0, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE);
    if (path_lock->file == TL_NO_FILE && GetLastError() == ERROR_FILE_EXISTS)
        path_lock->file =
            create(name, GENERIC_WRITE, 0, OPEN_EXISTING, 0); /* A power cut left it, or it is not ours. */
    if (path_lock->file != TL_NO_FILE) {
        path_lock->path = name;
        return true;
    }
    bool ok = GetLastError() == ERROR_SHARING_VIOLATION ? tl_in_use(error) : failed("lock it", error);
    free(name);
    return ok;
}

void tl_disk_unlock_path(struct tl_path_lock *path_lock)
{
    if (path_lock->path != NULL)
        tl_disk_close(&path_lock->file);
    free(path_lock->path);
    path_lock->path = NULL;
}
