#include "cli/shelf.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/stream.h"
#include "store/match.h"
#include "timeline/text/json.h"

struct cli_path cli_path(const char *format, ...)
{
    struct cli_path path;
    va_list values;
    va_start(values, format);
    vsnprintf(path.text, sizeof path.text, format, values);
    va_end(values);
    return path;
}

static bool disk_failed(const char *path, struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "%.600s: %s; check the folder, its permissions and its free space", path,
                   strerror(errno));
}

json_t *cli_names_in(const char *folder, const char *prefix, struct tl_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0 && errno != ENOENT && !disk_failed(folder, error))
        return NULL;
    json_t *names = json_array();
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strncmp(name, prefix, strlen(prefix)) == 0 && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            json_array_append_new(names, json_string_nocheck(name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

/* An id goes into paths, so it is checked even though we wrote it. */
static bool read_lines(struct tl_input *input, json_t *rows, struct tl_error *error)
{
    for (int64_t line = 1; tl_json_skip_space(input, &line, error);) {
        size_t used;
        if (input->window.length == 0)
            return true;
        json_t *row = tl_json_parse(input->window, &used, error);
        const char *id = cli_text_at(row, "id");
        bool ok = row != NULL && tl_check_id(tl_slice_of(id != NULL ? id : ""), "match id", error);
        if (ok)
            json_object_set(rows, id, row);
        json_decref(row);
        if (!ok)
            return tl_fail_as(error, TL_BAD_FILE) || tl_fail_at_line(error, line);
        tl_input_skip(input, used);
    }
    return false;
}

json_t *cli_read_rows(const char *folder, struct tl_error *error)
{
    struct cli_path path = cli_path("%s/" CLI_ROWS_FILE, folder);
    struct cli_stream stream = {0};
    json_t *rows = json_object();
    bool ok = access(folder, F_OK) != 0 ||
              (cli_stream_open(&stream, path.text, false, error) && read_lines(&stream.input, rows, error));
    cli_stream_close(&stream);
    if (ok)
        return rows;
    tl_error_prefix(error, "%s", path.text);
    json_decref(rows);
    return NULL;
}

static bool fill_with_json(void *value, int file, const char *path, struct tl_error *error)
{
    (void)path;
    char *text = json_dumps(value, JSON_INDENT(1));
    bool ok =
        tl_disk_write(file, 0, text, strlen(text), error) && tl_disk_write(file, (int64_t)strlen(text), "\n", 1, error);
    free(text);
    return ok;
}

bool cli_write_json(const char *path, const json_t *value, struct tl_error *error)
{
    return tl_disk_replace(path, fill_with_json, (void *)value, error) || tl_fail_within(error, "%s", path);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int write_gzipped(const char *text, size_t length, void *out)
{
    return length == 0 || gzwrite(out, text, (unsigned)length) > 0 ? 0 : -1;
}

static bool fill_with_rows(void *rows, int file, const char *path, struct tl_error *error)
{
    TL_ARRAY(const char *) ids = {0};
    const char *id;
    json_t *row;
    bool ok = true;
    json_object_foreach(rows, id, row) ok &= TL_PUSH(ids, id);
    TL_SORT(ids, by_text);
    gzFile out = gzdopen(dup(file), "wb");
    for (size_t i = 0; ok && i < ids.count; i++)
        ok = json_dump_callback(json_object_get(rows, ids.items[i]), write_gzipped, out, JSON_COMPACT) == 0 &&
             gzputc(out, '\n') >= 0;
    TL_RELEASE(ids);
    return (gzclose(out) == Z_OK && ok) || disk_failed(path, error);
}

bool cli_write_rows(const char *path, json_t *rows, struct tl_error *error)
{
    return tl_disk_replace(path, fill_with_rows, rows, error);
}

bool cli_make_folder(const char *path, struct tl_error *error)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST || disk_failed(path, error);
}

bool cli_remove_folder(const char *path, struct tl_error *error)
{
    json_t *names = cli_names_in(path, "", error);
    for (size_t i = 0; i < json_array_size(names); i++)
        unlink(cli_path("%s/%s", path, json_string_value(json_array_get(names, i))).text);
    bool ok = names != NULL && (rmdir(path) == 0 || errno == ENOENT || disk_failed(path, error));
    json_decref(names);
    return ok;
}

bool cli_publish_folder(const char *staged, const char *path, struct tl_error *error)
{
    bool exists = access(path, F_OK) == 0;
    return (renameat2(AT_FDCWD, staged, AT_FDCWD, path, exists ? RENAME_EXCHANGE : 0) == 0 ||
            disk_failed(path, error)) &&
           tl_disk_sync_folder_of(path, error);
}

bool cli_link(const char *from, const char *to, struct tl_error *error)
{
    return link(from, to) == 0 || errno == EEXIST || disk_failed(from, error);
}
