#include "cli/server_logs.h"

#include <glib.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "cli/command.h"
#include "formats/records/formats.h"
#include "system/disk.h"

enum { FINGERPRINT_BYTES = 4096, MOST_OVERLAP_S = 60 };

bool cli_take_fingerprint(int file, int64_t size, struct cli_fingerprint *fingerprint, struct tl_error *error)
{
    int64_t length = tl_min(size, FINGERPRINT_BYTES);
    tl_bytes first = {0};
    tl_bytes last = {0};
    bool ok = length == 0 ||
              (tl_disk_read(file, 0, length, &first, error) && tl_disk_read(file, size - length, length, &last, error));
    *fingerprint = (struct cli_fingerprint){size};
    if (first.count > 0 && last.count > 0)
        fingerprint->hash = tl_hash_bytes(tl_hash_bytes(0, first.items, first.count), last.items, last.count);
    TL_RELEASE(first);
    TL_RELEASE(last);
    return ok;
}

bool cli_still_begins_with(int file, struct cli_fingerprint fingerprint)
{
    struct cli_fingerprint now;
    return cli_take_fingerprint(file, fingerprint.size, &now, NULL) && now.hash == fingerprint.hash;
}

bool cli_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool read_first_stamp(const char *path, int64_t *local_us)
{
    struct cli_stream stream = {0};
    bool is = cli_stream_open(&stream, path, CLI_WHOLE_LINES | CLI_MAY_BE_CUT, &(struct tl_error){0}) &&
              tl_format_of_file(path, stream.input.window) == &TL_SERVER_LOG &&
              tl_first_stamp(stream.input.window, local_us);
    cli_stream_close(&stream);
    return is;
}

bool cli_is_server_log(const char *path)
{
    return read_first_stamp(path, &(int64_t){0});
}

/* Finding the files */

struct found {
    int64_t first_us, size;
    char *path;
};
typedef TL_ARRAY(struct found) found_logs;

/* Of two that were begun in the same second, the first was closed at once. */
static int by_beginning(const void *a, const void *b)
{
    const struct found *one = a;
    const struct found *other = b;
    if (one->first_us != other->first_us)
        return one->first_us < other->first_us ? -1 : 1;
    return one->size != other->size ? (one->size < other->size ? -1 : 1) : strcmp(one->path, other->path);
}

static uint64_t key_of(const char *path, const struct stat *status)
{
    return tl_hash_bytes(status->st_ino, path, strlen(path));
}

/* A file that has no whole line yet is looked at again next time. It takes the path. */
static bool consider(struct cli_server_logs *logs, char *path, found_logs *found)
{
    struct stat status;
    struct found log = {.path = path};
    bool is_new = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    for (size_t i = 0; is_new && i < logs->seen.count; i++)
        is_new = logs->seen.items[i] != key_of(path, &status);
    bool is_log = is_new && read_first_stamp(path, &log.first_us);
    log.size = is_new ? status.st_size : 0;
    bool ok = !is_new || (!is_log && log.size < FINGERPRINT_BYTES) || TL_PUSH(logs->seen, key_of(path, &status));
    if (ok && is_log && TL_PUSH(*found, log))
        return true;
    g_free(path);
    return ok && !is_log;
}

/* logrotate and its like give a copy the file's name with a number or a date after it. */
static bool is_rotated(const char *name, const char *base)
{
    size_t length = strlen(base);
    return strncmp(name, base, length) == 0 &&
           (name[length] == '\0' || (strchr(".-_", name[length]) != NULL && g_ascii_isdigit(name[length + 1])));
}

static bool find_new(struct cli_server_logs *logs, found_logs *found, struct tl_error *error)
{
    bool is_folder = cli_is_folder(logs->path);
    if (!is_folder && logs->facts.list.count > 0)
        return consider(logs, g_strdup(logs->path), found) || tl_no_memory(error);
    g_autofree char *folder = is_folder ? g_strdup(logs->path) : g_path_get_dirname(logs->path);
    g_autofree char *base = g_path_get_basename(logs->path);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &trouble);
    if (listing == NULL)
        return tl_fail(error, TL_BAD_FILE, "%.600s", trouble->message);
    bool ok = true;
    for (const char *name; ok && (name = g_dir_read_name(listing)) != NULL;)
        ok = (is_folder ? *name == '.' : !is_rotated(name, base)) ||
             consider(logs, g_build_filename(folder, name, NULL), found);
    TL_SORT(*found, by_beginning);
    return ok || tl_no_memory(error);
}

/* Reading them */

static void close_file(struct cli_server_logs *logs)
{
    if (logs->open_path == NULL)
        return;
    cli_stream_close(&logs->stream);
    tl_disk_close(&logs->file);
    g_clear_pointer(&logs->open_path, g_free);
}

static bool read_on(struct cli_server_logs *logs, struct tl_error *error)
{
    bool ok = tl_read_lines(&logs->reader, &logs->stream.input, error);
    logs->is_cut = logs->stream.input.is_cut;
    /* What goes up must survive a power cut here, or the service would hold more than the log. */
    return (ok && (!logs->follows || tl_disk_sync(logs->file, error))) ||
           tl_fail_within(error, "%s", cli_name_of(logs->open_path));
}

static bool open_file(struct cli_server_logs *logs, const char *path, struct tl_error *error)
{
    int64_t size;
    close_file(logs);
    logs->open_path = g_strdup(path);
    logs->file = TL_NO_FILE;
    logs->stream = (struct cli_stream){0};
    logs->reader = (struct tl_line_reader){&logs->facts, logs->calendar, logs->follows};
    bool ok =
        !logs->follows || (tl_disk_open(path, TL_READ, &logs->file, error) && tl_disk_size(logs->file, &size, error) &&
                           cli_take_fingerprint(logs->file, size, &logs->read, error));
    return (ok && cli_stream_open(&logs->stream, path, CLI_MAY_BE_CUT, error)) ||
           tl_fail_within(error, "%s", cli_name_of(path));
}

/* A file that has been emptied or written over is a new one. */
static bool catch_up(struct cli_server_logs *logs, struct tl_error *error)
{
    struct cli_fingerprint before = logs->read;
    struct stat status;
    if (fstat(logs->file, &status) != 0 || !cli_take_fingerprint(logs->file, status.st_size, &logs->read, NULL) ||
        status.st_size < before.size || !cli_still_begins_with(logs->file, before)) {
        close_file(logs);
        logs->seen.count = 0;
        return true;
    }
    return status.st_size == before.size || (cli_stream_go_on(&logs->stream, error) && read_on(logs, error));
}

static int64_t overlap_us(const struct cli_server_logs *logs, int64_t first_us)
{
    struct tl_calendar calendar = {logs->calendar->zone, logs->facts.state.latest_us};
    if (logs->facts.list.count == 0 || (calendar.zone != NULL && !tl_to_utc(&calendar, first_us, &first_us, NULL)))
        return 0;
    return logs->facts.state.latest_us - first_us;
}

/* A file that turns up later with older lines is a rotated copy of one that has been read. */
static bool read_found(struct cli_server_logs *logs, const struct found *log, bool is_at_start, struct tl_error *error)
{
    if (!is_at_start && overlap_us(logs, log->first_us) > TL_DISORDER_US)
        return true;
    if (overlap_us(logs, log->first_us) > MOST_OVERLAP_S * TL_SECOND_US)
        return tl_fail(error, TL_BAD_FILE,
                       "%.300s begins before %.300s ends, so they are copies, or the logs of two servers; give each "
                       "server a folder of its own, with each log once",
                       log->path, logs->open_path);
    struct stat status;
    if (!open_file(logs, log->path, error) || !read_on(logs, error))
        return false;
    if (is_at_start || fstat(logs->file, &status) != 0)
        return true;
    /* A later file may get the path and the inode of one that has been closed. */
    logs->seen.count = 0;
    return TL_PUSH(logs->seen, key_of(log->path, &status)) || tl_no_memory(error);
}

static bool read_one(struct cli_server_logs *logs, struct tl_error *error)
{
    if (!open_file(logs, logs->path, error))
        return false;
    return tl_format_of_file(logs->path, logs->stream.input.window) == &TL_SERVER_LOG
               ? read_on(logs, error)
               : tl_fail(error, TL_BAD_REQUEST, "only a server log holds several matches; leave out --each");
}

/* The open file is read to its end after the new ones have been found, since it was closed before they were begun. */
bool cli_read_server_logs(struct cli_server_logs *logs, struct tl_error *error)
{
    if (!logs->follows && !cli_is_folder(logs->path))
        return read_one(logs, error);
    found_logs found = {0};
    bool is_at_start = logs->facts.list.count == 0;
    bool ok = find_new(logs, &found, error) && (logs->open_path == NULL || catch_up(logs, error));
    for (size_t i = 0; i < found.count; i++) {
        ok = ok && read_found(logs, &found.items[i], is_at_start, error);
        g_free(found.items[i].path);
    }
    TL_RELEASE(found);
    return ok && (logs->follows || logs->facts.list.count > 0 ||
                  tl_fail(error, TL_BAD_FILE, "%.600s is a folder without a server's logs; name one of its files",
                          logs->path));
}

void cli_close_server_logs(struct cli_server_logs *logs)
{
    close_file(logs);
    tl_facts_release(&logs->facts);
    TL_RELEASE(logs->seen);
}
