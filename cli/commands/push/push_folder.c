#include "cli/commands/push/push_folder.h"

#include <string.h>

#include "cli/archive/folder.h"
#include "cli/commands/push/folder_files.h"
#include "cli/commands/push/push_server.h"
#include "cli/commands/push/pushing.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "cli/server_logs.h"
#include "cli/source.h"
#include "formats/answers/file.h"
#include "timeline/tkl/file_scan.h"

struct sending {
    const struct cli_arguments *arguments;
    struct cli_folder_files files;
    struct tl_client clients[CLI_MOST_THREADS];
    _Atomic int64_t records, matches, held, failed;
};

/* A pool's files */

/* What goes up must survive a power cut here, or the service would hold more than the file. */
static bool read_synced(const char *path, struct tl_scan *scan, struct tl_timeline *timeline, struct tl_error *error)
{
    int file = TL_NO_FILE;
    int64_t size;
    bool ok = tl_disk_open(path, TL_READ, &file, error) && tl_disk_size(file, &size, error) &&
              (size == 0 || (tl_scan_file(scan, file, timeline, error) && tl_disk_sync(file, error)));
    tl_disk_close(&file);
    return ok || tl_fail_as(error, TL_BAD_FILE);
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

static bool send_owed(struct sending *sending, struct tl_client *client, const struct cli_folder_file *file,
                      struct tl_error *error)
{
    const struct cli_folder_files *files = &sending->files;
    json_t *receipt = NULL;
    struct tl_timeline timeline = tl_timeline_empty();
    struct tl_scan scan = {0};
    bool is_gone = files->is_in_use && !tl_disk_has(file->path);
    bool ok = is_gone || read_synced(file->path, &scan, &timeline, error);
    if (ok && !tl_is_empty(&timeline))
        ok = (receipt = cli_merge(client, file->id.text, &timeline, error)) != NULL;
    if (ok && is_all_taken(file->id.text, receipt) && timeline.outcome != TL_NO_OUTCOME &&
        (scan.closed || !files->is_in_use))
        ok = tl_folder_mark_sent(files->folder, file->id.text, files->removes, error);
    sending->records += tl_number_at(receipt, "records");
    json_decref(receipt);
    tl_timeline_release(&timeline);
    return ok || tl_fail_within(error, "%s", file->path);
}

/* Other files */

/* The service is the only record of what has been sent, so a run can go on after any other, from anywhere. A match
 * arrives whole, and these fields of its summary tell that it is the file's. Whenever in doubt, the file is sent. */
static bool is_held(struct tl_client *client, const char *id, const struct tl_timeline *timeline)
{
    static const char *const TELLING[] = {"digest", "version", "tags", "videos", "annotations", "doubts", "claims"};
    struct tl_error ignored;
    json_t *theirs = NULL;
    bool exists =
        tl_client_json(client, &(struct tl_call){.path = cli_path("/v1/matches/%s", id).text}, &theirs, &ignored);
    json_t *ours = exists ? tl_json_file_summary(timeline, &ignored) : NULL;
    bool is_same = ours != NULL;
    for (size_t i = 0; is_same && i < TL_COUNT(TELLING); i++) {
        const json_t *own = json_object_get(ours, TELLING[i]);
        is_same = own == NULL || json_equal(own, json_object_get(theirs, TELLING[i]));
    }
    json_decref(ours);
    json_decref(theirs);
    return is_same;
}

static bool send_if_lacking(struct sending *sending, struct tl_client *client, const struct cli_folder_file *file,
                            const struct tl_timeline *timeline, struct tl_error *error)
{
    if (is_held(client, file->id.text, timeline)) {
        sending->held++;
        return true;
    }
    json_t *receipt = cli_merge_from(client, file->id.text, file->path, timeline, error);
    if (receipt == NULL)
        return tl_fail_within(error, "%s", file->path);
    cli_note_warnings(file->path, "line", json_object_get(receipt, "warnings"));
    sending->records += tl_number_at(receipt, "records");
    json_decref(receipt);
    return true;
}

static bool send_file(struct sending *sending, struct tl_client *client, const struct cli_folder_file *file,
                      struct tl_error *error)
{
    struct cli_path url = cli_path("%s/v1/matches/%s", client->base, file->id.text);
    struct cli_arguments arguments = *sending->arguments;
    arguments.operands = (char *[]){file->path, url.text};
    if (cli_option(&arguments, "each") != NULL && cli_is_server_log(file->path))
        return cli_push_server_logs(&arguments, error) || tl_fail_within(error, "%s", file->path);

    /* The options are for the folder's logs, and a timeline takes none. */
    arguments.given_count = cli_is_timeline(file->path) ? 0 : arguments.given_count;
    struct tl_timeline *timeline = cli_open_to_keep(file->path, &arguments, error);
    bool ok =
        timeline != NULL ? send_if_lacking(sending, client, file, timeline, error) : tl_fail_as(error, TL_BAD_FILE);
    tl_timeline_free(timeline);
    return ok;
}

/* One file's trouble does not stop the others, but the service's does. */
static bool send_one(void *context, size_t thread, size_t index, struct tl_error *error)
{
    struct sending *sending = context;
    const struct cli_folder_file *file = &sending->files.all.items[index];
    if ((file->is_owed ? send_owed : send_file)(sending, &sending->clients[thread], file, error)) {
        sending->matches++;
        return true;
    }
    if (error->code == TL_UNAVAILABLE || error->code == TL_UNAUTHORIZED || error->code == TL_NO_SUCH_ROUTE)
        return false;
    cli_note("%s", error->detail);
    sending->failed++;
    return true;
}

static bool report(const struct sending *sending, struct tl_error *error)
{
    /* With --each a file may be many matches, and each has had a line of its own. */
    if (cli_option(sending->arguments, "each") == NULL)
        printf("Sent %s record%s; the service has all of %s.\n", cli_count(sending->records).text,
               cli_plural(sending->records), cli_matches(sending->matches).text);
    if (sending->held > 0)
        printf("It had %s already.\n", cli_matches(sending->held).text);
    if (sending->files.has_sent)
        printf("Files that have an ID.sent beside them were sent before. To send one again, remove that mark.\n");
    int64_t failed = sending->failed + sending->files.refused;
    return failed == 0 ||
           tl_fail(error, TL_CONFLICT, "%s of the folder's files could not be sent, for the causes above",
                   cli_count(failed).text);
}

static bool check_options(const struct cli_arguments *arguments, struct tl_error *error)
{
    if (cli_option(arguments, "follow") != NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "--follow goes with one file, or with a server's folder and a match's URL; leave it out, and "
                       "push the folder again later");
    struct tl_log_options options = {0};
    bool ok = cli_read_log_options(arguments, &options, error);
    tl_log_options_release(&options);
    return ok;
}

static bool send_all(struct sending *sending, struct tl_error *error)
{
    const struct cli_arguments *arguments = sending->arguments;
    if (!check_options(arguments, error) || !cli_connect_each(sending->clients, arguments->operands[1], error) ||
        !cli_list_folder_files(&sending->files, error))
        return false;
    if (!sending->files.has_logs && arguments->given_count > sending->files.removes)
        return tl_fail(error, TL_BAD_REQUEST,
                       "the folder has no logs, and .tkl files are sent as they are; only --remove goes with those");
    size_t count = sending->files.all.count;
    cli_progress_step("uploading", (int64_t)count);
    bool ok = cli_in_parallel((struct cli_steps){count, send_one, .context = sending, .mostly_wait = true}, error);
    cli_progress_end();
    return ok && report(sending, error);
}

bool cli_push_folder(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct sending sending = {arguments, {arguments->operands[0], cli_option(arguments, "remove") != NULL}};
    bool ok = send_all(&sending, error);
    cli_folder_files_release(&sending.files);
    cli_close_each(sending.clients);
    return ok;
}
