#include "cli/archive/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/id.h"
#include "cli/archive/columns.h"
#include "cli/stream.h"
#include "formats/text/json.h"
#include "system/disk.h"
#include "timeline/model/model.h"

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
    return tl_fail(error, TL_UNAVAILABLE, "%.600s: %s; %s", path, strerror(errno), tl_remedy_for(errno));
}

json_t *cli_names_in(const char *folder, const char *prefix, struct tl_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0 && errno != ENOENT) {
        disk_failed(folder, error);
        return NULL;
    }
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

bool cli_has_views(const char *folder)
{
    return cli_exists(cli_path("%s/" CLI_VIEWS_FILE, folder).text);
}

json_t *cli_days_in(const char *archive, struct tl_error *error)
{
    json_t *days = cli_names_in(archive, "day=", error);
    for (size_t i = 0; i < json_array_size(days); i++)
        json_array_set_new(
            days, i, json_string_nocheck(cli_path("%s/%s", archive, json_string_value(json_array_get(days, i))).text));
    return tl_json_if(
        days == NULL || json_array_size(days) > 0 || cli_has_views(archive) ||
            tl_fail(error, TL_BAD_FILE, "%.600s has no day= folders; name one that tickline archive wrote", archive),
        days);
}

/* The length of the ID~DIGEST that a name begins with, or 0. */
static size_t earlier_stem_of(const char *name)
{
    enum { DIGEST_DIGITS = 16 };
    size_t id = strcspn(name, "~");
    bool has_digest = name[id] == '~' && strspn(name + id + 1, "0123456789abcdef") == DIGEST_DIGITS;
    return has_digest && tl_check_id((struct tl_slice){name, id}, "match id", NULL) ? id + 1 + DIGEST_DIGITS : 0;
}

/* An id goes into paths, so it is checked even though we wrote it. */
static bool read_lines(struct tl_input *input, json_t *rows, struct tl_error *error)
{
    for (int64_t line = 1; tl_json_skip_space(input, &line, error);) {
        size_t used;
        if (input->window.length == 0)
            return true;
        json_t *row = tl_json_parse(input->window, &used, error);
        const char *id = tl_text_at(row, "id");
        id = id != NULL ? id : "";
        bool ok = row != NULL && tl_check_id(tl_slice_of(id), "match id", error);
        const char *file = tl_text_at(row, CLI_FILE_COLUMN);
        size_t stem = file != NULL ? earlier_stem_of(file) : 0;
        if (ok)
            json_object_setn(rows, stem > 0 ? file : id, stem > 0 ? stem : strlen(id), row);
        json_decref(row);
        if (!ok) {
            tl_fail_as(error, TL_BAD_FILE);
            return tl_fail_at_line(error, line);
        }
        tl_input_skip(input, used);
    }
    return false;
}

/* Before release 0.3 an earlier match had no row. It is given one that has only its id. */
static bool add_rowless(const char *folder, json_t *rows, struct tl_error *error)
{
    json_t *names = cli_names_in(folder, "", error);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        size_t stem = earlier_stem_of(name);
        if (stem > 0 && strcmp(name + stem, ".tkl") == 0 && json_object_getn(rows, name, stem) == NULL)
            json_object_setn_new(rows, name, stem, json_pack("{ss%}", "id", name, strcspn(name, "~")));
    }
    json_decref(names);
    return names != NULL;
}

json_t *cli_read_rows(const char *folder, struct tl_error *error)
{
    struct cli_path path = cli_path("%s/" CLI_ROWS_FILE, folder);
    struct cli_stream stream = {0};
    json_t *rows = json_object();
    bool ok = !cli_exists(folder) || (cli_stream_open(&stream, path.text, 0, error) &&
                                      read_lines(&stream.input, rows, error) && add_rowless(folder, rows, error));
    cli_stream_close(&stream);
    if (ok)
        return rows;
    tl_error_prefix(error, "%s", path.text);
    json_decref(rows);
    return NULL;
}

static bool fill_with_bytes(void *context, int file, const char *path, struct tl_error *error)
{
    (void)path;
    const tl_bytes *bytes = context;
    return tl_disk_write(file, 0, bytes->items, bytes->count, error);
}

static bool write_bytes(const char *path, tl_bytes bytes, struct tl_error *error)
{
    return tl_disk_replace(path, fill_with_bytes, &bytes, error) || tl_fail_within(error, "%s", path);
}

bool cli_write_json(const char *path, const json_t *value, struct tl_error *error)
{
    char *text = json_dumps(value, JSON_INDENT(1));
    tl_bytes bytes = {0};
    bool ok = text != NULL && TL_APPEND(bytes, text, strlen(text)) && TL_APPEND(bytes, "\n", 1)
                  ? write_bytes(path, bytes, error)
                  : tl_no_memory(error);
    free(text);
    TL_RELEASE(bytes);
    return ok;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int write_gzipped(const char *text, size_t length, void *out)
{
    return length == 0 || gzwrite(out, text, (unsigned)length) > 0 ? 0 : -1;
}

bool cli_put_row(gzFile out, const json_t *row)
{
    return json_dump_callback(row, write_gzipped, out, JSON_COMPACT | JSON_REAL_PRECISION(12)) == 0 &&
           gzputc(out, '\n') >= 0;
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
        ok = cli_put_row(out, json_object_get(rows, ids.items[i]));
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

static bool rename_durably(const char *from, const char *to, unsigned flags, struct tl_error *error)
{
    return (renameat2(AT_FDCWD, from, AT_FDCWD, to, flags) == 0 || disk_failed(to, error)) &&
           tl_disk_sync_folder_of(to, error);
}

bool cli_exchange_folders(const char *from, const char *to, struct tl_error *error)
{
    return rename_durably(from, to, cli_exists(to) ? RENAME_EXCHANGE : 0, error);
}

bool cli_move(const char *from, const char *to, struct tl_error *error)
{
    return rename_durably(from, to, RENAME_NOREPLACE, error);
}

bool cli_place_bytes(const char *scratch, const char *path, tl_bytes bytes, struct tl_error *error)
{
    struct cli_path draft = cli_path("%s/draft", scratch);
    return write_bytes(draft.text, bytes, error) && rename_durably(draft.text, path, 0, error);
}

bool cli_exists(const char *path)
{
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* A row that has only its id cannot tell which side files its match has, so any that could be one is. */
static bool is_side_file(const char *ending, const json_t *row)
{
    int64_t version = *ending == '@' ? strtoll(ending + 1, NULL, 10) : -1;
    bool is_bare = json_object_size(row) == 1;
    if (json_object_get(row, CLI_FILE_COLUMN) != NULL)
        return false;
    if (strcmp(ending, CLI_ANNOTATIONS_ENDING) == 0)
        return is_bare || json_object_get(row, "annotations") != NULL;
    return strcmp(ending, CLI_EXTRAS_ENDING) == 0 ||
           (version >= 0 && strcmp(ending, cli_path("@%" PRId64 ".tkl", version).text) == 0 &&
            (is_bare || version < tl_number_at(row, "version")));
}

/* An id may have dots, so each dot and each @ may be where the stem ends. */
bool cli_is_archives_file(const char *name, const json_t *rows)
{
    for (const char *end = name; (end = strpbrk(end, ".@")) != NULL; end++) {
        size_t stem = (size_t)(end - name);
        const json_t *row = json_object_getn(rows, name, stem);
        if (row != NULL && (strcmp(end, ".tkl") == 0 || is_side_file(end, row)))
            return true;
    }
    return strcmp(name, CLI_ROWS_FILE) == 0 || strcmp(name, CLI_REPORT_FILE) == 0 || cli_is_table(name);
}

bool cli_link(const char *from, const char *to, struct tl_error *error)
{
    return link(from, to) == 0 || errno == EEXIST || disk_failed(from, error);
}
