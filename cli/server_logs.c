#include "cli/server_logs.h"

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

/* A server's log that has turned up, or has changed since it was last looked at. */
struct found {
    int64_t first_us, size;
    ino_t inode;
    char *path;
    GBytes *head;
};
typedef TL_ARRAY(struct found) found_logs;

/* A file that has no whole line yet is none so far. */
static bool peek(const char *path, struct found *log)
{
    struct cli_stream stream = {0};
    struct tl_slice *start = &stream.input.window;
    bool is = cli_stream_open(&stream, path, CLI_WHOLE_LINES | CLI_MAY_BE_CUT, &(struct tl_error){0}) &&
              tl_format_of_file(path, *start) == &TL_SERVER_LOG && tl_first_stamp(*start, &log->first_us);
    log->head = is ? g_bytes_new(start->at, MIN(start->length, FINGERPRINT_BYTES)) : NULL;
    cli_stream_close(&stream);
    return is;
}

bool cli_is_server_log(const char *path)
{
    struct found log;
    bool is = peek(path, &log);
    g_bytes_unref(log.head);
    return is;
}

/* Finding the files */

/* Of two that were begun in the same second, the first was closed at once. */
static int by_beginning(const void *a, const void *b)
{
    const struct found *one = a;
    const struct found *other = b;
    if (one->first_us != other->first_us)
        return one->first_us < other->first_us ? -1 : 1;
    return one->size != other->size ? (one->size < other->size ? -1 : 1) : strcmp(one->path, other->path);
}

static bool consider(const char *path, GHashTable *seen_before, GHashTable *seen, found_logs *found)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    struct found log = {.size = status.st_size, .inode = status.st_ino};
    char *key = g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                                (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    bool is_new = seen_before == NULL || !g_hash_table_contains(seen_before, key);
    g_hash_table_add(seen, key);
    if (!is_new || !peek(path, &log))
        return true;
    log.path = g_strdup(path);
    return TL_PUSH(*found, log);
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
    g_autofree char *folder = is_folder ? g_strdup(logs->path) : g_path_get_dirname(logs->path);
    g_autofree char *base = g_path_get_basename(logs->path);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &trouble);
    g_autoptr(GHashTable) seen_before = logs->seen;
    logs->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (listing == NULL)
        return tl_fail(error, TL_BAD_FILE, "%.600s", trouble->message);
    bool ok = true;
    for (const char *name; ok && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        ok = (is_folder ? *name == '.' : !is_rotated(name, base)) || consider(path, seen_before, logs->seen, found);
    }
    TL_SORT(*found, by_beginning);
    return ok || tl_no_memory(error);
}

/* As the next line would be read: in the hour that comes twice, it is in the second if the first has passed. */
static int64_t begins_at(const struct cli_server_logs *logs, const struct found *log)
{
    struct tl_calendar calendar = {logs->calendar->zone, logs->facts.state.latest_us};
    int64_t us = log->first_us;
    return calendar.zone != NULL && tl_to_utc(&calendar, us, &us, NULL) ? us : logs->facts.state.latest_us;
}

static GBytes **known_as(const struct cli_server_logs *logs, const struct found *log);

/* In that hour, the order of their stamps is not that of the files. */
static void bring_next_forward(const struct cli_server_logs *logs, struct found *next, const struct found *end)
{
    enum { HOUR_S = 3600 };
    struct found *earliest = next;
    for (struct found *log = next + 1;
         log < end && known_as(logs, next) == NULL && log->first_us - next->first_us < HOUR_S * TL_SECOND_US; log++)
        earliest = begins_at(logs, log) < begins_at(logs, earliest) ? log : earliest;
    struct found first = *earliest;
    memmove(next + 1, next, (size_t)(earliest - next) * sizeof *next);
    *next = first;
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
    bool ok =
        !logs->follows || (tl_disk_open(path, TL_READ, &logs->file, error) && tl_disk_size(logs->file, &size, error) &&
                           cli_take_fingerprint(logs->file, size, &logs->read, error));
    return (ok && cli_stream_open(&logs->stream, path, CLI_MAY_BE_CUT, error)) ||
           tl_fail_within(error, "%s", cli_name_of(path));
}

static bool begin_file(struct cli_server_logs *logs, const char *path, struct tl_error *error)
{
    logs->reader = (struct tl_line_reader){&logs->facts, logs->calendar, logs->follows};
    return open_file(logs, path, error);
}

/* A file that has been emptied or written over is closed. What it holds then turns up as a new one. */
static bool catch_up(struct cli_server_logs *logs, struct tl_error *error)
{
    struct cli_fingerprint before = logs->read;
    int64_t size;
    if (!tl_disk_size(logs->file, &size, NULL) || !cli_take_fingerprint(logs->file, size, &logs->read, NULL) ||
        size < before.size || !cli_still_begins_with(logs->file, before)) {
        close_file(logs);
        return true;
    }
    return size == before.size || (cli_stream_go_on(&logs->stream, error) && read_on(logs, error));
}

/* A file is known by how it begins, whatever rotation has made of it. This gives the place of its head, or NULL. */
static GBytes **known_as(const struct cli_server_logs *logs, const struct found *log)
{
    size_t length;
    const char *head = g_bytes_get_data(log->head, &length);
    for (size_t i = logs->heads.count; i-- > 0;) {
        size_t known_length;
        const char *known = g_bytes_get_data(logs->heads.items[i], &known_length);
        if (known_length <= length && memcmp(known, head, known_length) == 0)
            return &logs->heads.items[i];
    }
    return NULL;
}

/* A copy of the last file may have lines that were written just before that was emptied. */
static bool read_known(struct cli_server_logs *logs, const struct found *log, GBytes **head, struct tl_error *error)
{
    struct stat status;
    bool is_last = head == TL_LAST(logs->heads);
    bool is_open = logs->open_path != NULL && fstat(logs->file, &status) == 0 &&
                   (status.st_ino == log->inode || status.st_size >= log->size);
    g_bytes_unref(*head);
    *head = g_bytes_ref(log->head);
    return !is_last || is_open ||
           (open_file(logs, log->path, error) &&
            tl_input_pass(&logs->stream.input, logs->reader.bytes, &(bool){false}, error) && read_on(logs, error));
}

/* A file that turns up later with earlier lines shows that the server's clock has been set back. */
static bool read_found(struct cli_server_logs *logs, const struct found *log, bool is_at_start, struct tl_error *error)
{
    GBytes **head = known_as(logs, log);
    int64_t begin_us = logs->calendar->zone != NULL ? begins_at(logs, log) : log->first_us;
    if (head != NULL)
        return read_known(logs, log, head, error);
    if (is_at_start && logs->facts.list.count > 0 &&
        logs->facts.state.latest_us - begin_us > MOST_OVERLAP_S * TL_SECOND_US)
        return tl_fail(error, TL_BAD_FILE,
                       "%.300s begins before %.300s ends, as the logs of two servers do; give each server a folder of "
                       "its own. If one server's clock was set back, join its files in their order",
                       log->path, logs->open_path);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the array is one of pointers. */
    return (TL_PUSH(logs->heads, g_bytes_ref(log->head)) || tl_no_memory(error)) &&
           begin_file(logs, log->path, error) && read_on(logs, error);
}

static bool read_one(struct cli_server_logs *logs, struct tl_error *error)
{
    if (!begin_file(logs, logs->path, error))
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
        bring_next_forward(logs, &found.items[i], found.items + found.count);
        ok = ok && read_found(logs, &found.items[i], is_at_start, error);
        g_free(found.items[i].path);
        g_bytes_unref(found.items[i].head);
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
    g_clear_pointer(&logs->seen, g_hash_table_unref);
    for (size_t i = 0; i < logs->heads.count; i++)
        g_bytes_unref(logs->heads.items[i]);
    TL_RELEASE(logs->heads);
}
