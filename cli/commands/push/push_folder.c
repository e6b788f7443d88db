#include "cli/commands/push/push_folder.h"

#include <string.h>

#include "cli/archive/folder.h"
#include "cli/server_logs.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/records/formats.h"
#include "recorder/redo.h"
#include "timeline/tkl/file_scan.h"

struct sending {
    const char *folder;
    struct tl_client client;
    bool removes;
    bool is_in_use; /* By a pool, which may go on writing. */
    int64_t records, timelines, failed;
};

/* What goes up must survive a power cut here, or the service would hold more than the file. */
static bool read_synced(const char *path, struct tl_scan *scan, struct tl_timeline *timeline, struct tl_error *error)
{
    int file = TL_NO_FILE;
    int64_t size;
    bool ok = tl_disk_open(path, TL_READ, &file, error) && tl_disk_size(file, &size, error) &&
              (size == 0 || (tl_scan_file(scan, file, timeline, error) && tl_disk_sync(file, error)));
    tl_disk_close(&file);
    return ok;
}

/* A file is done with only if the service has all that is in it. That may have thinned the match, or have other tags.
 */
static bool is_all_taken(const char *id, const json_t *receipt)
{
    json_t *warnings = json_object_get(receipt, "warnings");
    bool differs = false;
    for (size_t i = 0; i < json_array_size(warnings); i++)
        differs |= tl_json_is(json_object_get(json_array_get(warnings, i), "code"), "differs");
    cli_note_warnings(id, "line", warnings);
    if (!differs && !json_is_true(json_object_get(receipt, "thinned")))
        return true;
    cli_note("%s: the service %s, so the file stays", id, differs ? "differs" : "has thinned this match");
    return false;
}

static bool send_match(struct sending *sending, const char *id, struct tl_error *error)
{
    json_t *receipt = NULL;
    struct tl_timeline timeline = tl_timeline_empty();
    struct tl_scan scan = {0};
    char *path = tl_path_of_match(sending->folder, id, error);
    bool ok = path != NULL &&
              ((sending->is_in_use && !tl_disk_has(path)) || read_synced(path, &scan, &timeline, error)) &&
              (tl_is_empty(&timeline) || (receipt = cli_merge(&sending->client, id, &timeline, error)) != NULL);
    if (ok && is_all_taken(id, receipt) && timeline.outcome != TL_NO_OUTCOME && (scan.closed || !sending->is_in_use))
        ok = tl_folder_mark_sent(sending->folder, id, sending->removes, error);
    sending->records += tl_number_at(receipt, "records");
    sending->timelines += ok;
    json_decref(receipt);
    tl_timeline_release(&timeline);
    free(path);
    return ok || tl_fail_within(error, "%s", id);
}

/* One match's trouble does not stop the others, but the service's does. */
static bool go_on_after(struct sending *sending, const struct tl_error *error)
{
    if (error->code == TL_UNAVAILABLE || error->code == TL_UNAUTHORIZED)
        return false;
    cli_note("%s", error->detail);
    sending->failed++;
    return true;
}

static bool send_timelines(struct sending *sending, struct tl_error *error)
{
    struct tl_path_lock lock = {0};
    struct tl_folder_contents contents = {0};
    bool ok = tl_take_folder(sending->folder, &lock, &contents, error);
    if (!ok) {
        sending->is_in_use = error->code == TL_CONFLICT;
        ok = (sending->is_in_use && tl_folder_read(sending->folder, &contents, error)) ||
             tl_fail_within(error, "%s", sending->folder);
    }
    for (size_t i = 0; ok && i < contents.unsent.count; i++)
        ok = send_match(sending, contents.unsent.items[i].text, error) || go_on_after(sending, error);
    if (ok)
        printf("Sent %s record%s; the service has all of %s.\n", cli_count(sending->records).text,
               cli_plural(sending->records), cli_matches(sending->timelines).text);
    if (ok && contents.sent_bytes > 0)
        printf("Files that have an ID.sent beside them were sent before. To send one again, remove that mark.\n");
    tl_folder_contents_release(&contents);
    tl_disk_unlock_path(&lock);
    return ok;
}

/* What no format knows would be read as CSV, which a stray note or picture is not. */
static bool is_log(const char *path)
{
    struct cli_stream stream = {0};
    bool is_read = !cli_is_folder(path) && cli_stream_open(&stream, path, CLI_MAY_BE_CUT, &(struct tl_error){0});
    bool is =
        is_read && (tl_format_of_file(path, stream.input.window) != &TL_CSV || tl_has_extension_of(&TL_CSV, path));
    cli_stream_close(&stream);
    return is;
}

static bool send_log(const struct sending *sending, const char *name, struct cli_arguments arguments,
                     cli_push_file *push_file, struct tl_error *error)
{
    struct cli_path path = cli_path("%s/%s", sending->folder, name);
    size_t length = strlen(name);
    length -= length > 3 && strcasecmp(name + length - 3, ".gz") == 0 ? 3 : 0;
    const char *dot = memrchr(name, '.', length);
    struct tl_slice id = {name, dot != NULL ? (size_t)(dot - name) : length};
    struct cli_path url = cli_path("%s/v1/matches/%.*s", sending->client.base, (int)id.length, id.at);
    arguments.operands = (char *[]){path.text, url.text};
    if (!tl_check_id(id, "match id", error))
        return tl_fail_within(error, "%s, whose name is its id", path.text);
    return push_file(&arguments, error) || (error->code == TL_CONFLICT && tl_fail_within(error, "%s", path.text));
}

bool cli_push_folder(const struct cli_arguments *arguments, cli_push_file *push_file, struct tl_error *error)
{
    struct sending sending = {arguments->operands[0], .removes = cli_option(arguments, "remove") != NULL};
    if (cli_option(arguments, "follow") != NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "--follow goes with one file, or with a server's folder and a match's URL; leave it out, and "
                       "push the folder again later");
    json_t *names =
        cli_connect(&sending.client, arguments->operands[1], error) ? cli_names_in(sending.folder, "", error) : NULL;
    bool ok = names != NULL;
    bool is_pool = json_array_size(names) == 0;
    bool has_logs = false;
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (tl_is_pools_file(name)) {
            is_pool = true;
        } else if (*name != '.' && is_log(cli_path("%s/%s", sending.folder, name).text)) {
            has_logs = true;
            ok = send_log(&sending, name, *arguments, push_file, error) || go_on_after(&sending, error);
        } else if (*name != '.') {
            cli_note("%s/%s is no log or replay, and is passed over", sending.folder, name);
        }
    }
    if (ok && !has_logs && arguments->given_count > sending.removes)
        ok = tl_fail(error, TL_BAD_REQUEST,
                     "the folder has no logs, and .tkl files are sent as they are; only --remove goes with those");
    ok = ok && (is_pool ? send_timelines(&sending, error)
                        : has_logs ||
                              tl_fail(error, TL_EMPTY_BATCH,
                                      "%.600s has no match in it; name the folder that has the files", sending.folder));
    json_decref(names);
    tl_client_close(&sending.client);
    return ok && (sending.failed == 0 ||
                  tl_fail(error, TL_CONFLICT, "%s of the folder's matches could not be sent, and stay there",
                          cli_count(sending.failed).text));
}
