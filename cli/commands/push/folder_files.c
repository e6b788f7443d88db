#include "cli/commands/push/folder_files.h"

#include <glib.h>
#include <string.h>

#include "base/hash.h"
#include "cli/archive/folder.h"
#include "cli/server_logs.h"
#include "cli/stream.h"
#include "formats/records/formats.h"
#include "recorder/redo.h"

/* It takes the path. */
static bool add_file(struct cli_folder_files *files, struct cli_folder_file file, struct tl_error *error)
{
    bool ok = file.path != NULL && TL_PUSH(files->all, file);
    if (!ok)
        free(file.path);
    return ok || tl_no_memory(error);
}

static bool add_owed(struct cli_folder_files *files, struct tl_error *error)
{
    struct tl_folder_contents contents = {0};
    bool ok = tl_take_folder(files->folder, &files->lock, &contents, error);
    if (!ok) {
        files->is_in_use = error->code == TL_CONFLICT;
        ok = (files->is_in_use && tl_folder_read(files->folder, &contents, error)) ||
             tl_fail_within(error, "%s", files->folder);
    }
    for (size_t i = 0; ok && i < contents.unsent.count; i++) {
        struct tl_id id = contents.unsent.items[i];
        ok =
            add_file(files, (struct cli_folder_file){tl_path_of_match(files->folder, id.text, error), id, true}, error);
    }
    files->has_sent = contents.sent_bytes > 0;
    tl_folder_contents_release(&contents);
    return ok;
}

/* What no format knows would be read as CSV, which a stray note or picture is not. A file that cannot be read may be
 * a match, so it is tried, and then named with the cause. */
static bool may_be_match(const char *path)
{
    struct cli_stream stream = {0};
    bool is_special = g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    bool may = !is_special && (tl_has_extension_of(&TL_TKL, path) || tl_has_extension_of(&TL_CSV, path) ||
                               !cli_stream_open(&stream, path, CLI_MAY_BE_CUT, &(struct tl_error){0}) ||
                               tl_format_of_file(path, stream.input.window) != &TL_CSV);
    cli_stream_close(&stream);
    return may;
}

static size_t length_without_ending(const char *name)
{
    size_t length = strlen(name);
    length -= length > 3 && strcasecmp(name + length - 3, ".gz") == 0 ? 3 : 0;
    const char *dot = memrchr(name, '.', length);
    return dot != NULL && strchr(dot, ' ') == NULL ? (size_t)(dot - name) : length;
}

/* The name without its ending or accents, and with a hyphen for each run of what an id cannot have. Where letters are
 * lost, a hash of the name tells it from others. A pool writes a colon as +. */
static struct tl_id id_from(const char *name)
{
    size_t length = length_without_ending(name);
    g_autofree char *valid = g_utf8_make_valid(name, (gssize)length);
    g_autofree char *ascii = g_str_to_ascii(valid, "C");
    bool is_pools = tl_is_pools_file(name);
    bool has_lost = !g_str_is_ascii(valid) && strchr(ascii, '?') != NULL;
    size_t room = TL_MAX_ID - (has_lost ? sizeof "-12345678" - 1 : 0);
    struct tl_id id = {0};
    size_t kept = 0;
    bool is_in_run = false;
    for (const char *at = ascii; *at != '\0' && kept + is_in_run < room; at++) {
        char letter = (char)(*at == '+' && is_pools ? ':' : *at);
        bool fits = tl_check_id((struct tl_slice){(char[]){kept > 0 ? 'a' : letter, letter}, 2}, "", NULL);
        if (fits && is_in_run)
            id.text[kept++] = '-';
        if (fits)
            id.text[kept++] = letter;
        is_in_run = !fits && kept > 0;
    }
    if (has_lost)
        snprintf(id.text + kept, sizeof id.text - kept, "%s%08x", kept > 0 ? "-" : "",
                 (unsigned)tl_hash_bytes(0, name, length));
    return id;
}

static bool add_named(struct cli_folder_files *files, const char *name, struct tl_error *error)
{
    struct cli_path path = cli_path("%s/%s", files->folder, name);
    if (!may_be_match(path.text)) {
        cli_note(cli_is_folder(path.text) ? "%s is a folder, and is passed over; push it by itself"
                                          : "%s is no log or replay, and is passed over",
                 path.text);
        return true;
    }
    files->has_logs |= !tl_has_extension_of(&TL_TKL, name);
    return add_file(files, (struct cli_folder_file){strdup(path.text), id_from(name)}, error);
}

static int by_id(const void *a, const void *b)
{
    return strcmp(((const struct cli_folder_file *)a)->id.text, ((const struct cli_folder_file *)b)->id.text);
}

/* Nothing tells which of two files is meant to have their id, so neither is sent. */
static void refuse_without_id(struct cli_folder_files *files)
{
    struct cli_folder_file *all = files->all.items;
    size_t kept = 0;
    TL_SORT(files->all, by_id);
    for (size_t first = 0, end = 0; first < files->all.count; first = end) {
        while (end < files->all.count && by_id(&all[first], &all[end]) == 0)
            end++;
        if (end == first + 1 && *all[first].id.text != '\0') {
            all[kept++] = all[first];
            continue;
        }
        for (struct cli_folder_file *file = all + first; file < all + end; file++, files->refused++) {
            if (*file->id.text == '\0')
                cli_note("%s: its name makes no id; rename it, with a digit or a letter from A to Z", file->path);
            else
                cli_note("%s: another file's name makes the id %s too; rename one", file->path, file->id.text);
            free(file->path);
        }
    }
    files->all.count = kept;
}

/* A pool that has closed with nothing sent leaves only timelines. Those are sent as any others are, and the pool finds
 * them in the service when it next opens. */
static bool is_pools_folder(const struct cli_folder_files *files, const json_t *names)
{
    bool is = files->removes || json_array_size(names) == 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        is |= tl_is_pools_file(name) && !g_str_has_suffix(name, ".tkl") &&
              (!g_str_has_suffix(name, ".lock") || strcmp(name, "pool.lock") == 0);
    }
    return is;
}

bool cli_list_folder_files(struct cli_folder_files *files, struct tl_error *error)
{
    json_t *names = cli_names_in(files->folder, "", error);
    bool is_pools = names != NULL && is_pools_folder(files, names);
    bool ok = names != NULL && (!is_pools || add_owed(files, error));
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (*name != '.' && !(is_pools && tl_is_pools_file(name)))
            ok = add_named(files, name, error);
    }
    json_decref(names);
    if (ok && !is_pools && files->all.count == 0)
        return tl_fail(error, TL_EMPTY_BATCH, "%.600s has no match in it; name the folder that has the files",
                       files->folder);
    refuse_without_id(files);
    return ok;
}

void cli_folder_files_release(struct cli_folder_files *files)
{
    for (size_t i = 0; i < files->all.count; i++)
        free(files->all.items[i].path);
    TL_RELEASE(files->all);
    tl_disk_unlock_path(&files->lock);
}
