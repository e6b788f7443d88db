#include "cli/commands/service/push_folder.h"

#include <sys/stat.h>

#include "cli/progress.h"
#include "cli/remote.h"
#include "client/uploader.h"
#include "recorder/redo.h"
#include "timeline/tkl/file_scan.h"

struct sending {
    const char *folder;
    struct tl_client client;
    bool removes;
    bool is_in_use; /* By a pool, which may go on writing. */
    int64_t records;
};

bool cli_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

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

static bool send_match(struct sending *sending, const char *id, struct tl_error *error)
{
    struct tl_uploader uploader = {&sending->client, id};
    struct tl_timeline timeline = tl_timeline_empty();
    struct tl_scan scan = {0};
    char *path = tl_path_of_match(sending->folder, id, error);
    bool ok = path != NULL &&
              ((sending->is_in_use && !tl_disk_has(path)) || read_synced(path, &scan, &timeline, error)) &&
              (tl_is_empty(&timeline) || cli_upload(&uploader, &timeline, false, error));
    if (ok && timeline.outcome != TL_NO_OUTCOME && (scan.closed || !sending->is_in_use))
        ok = tl_folder_mark_sent(sending->folder, id, sending->removes, error);
    sending->records += uploader.sent;
    tl_timeline_release(&timeline);
    free(path);
    return ok || tl_fail_within(error, "%s", id);
}

/* One match's trouble does not stop the others, but the service's does. */
static bool send_all(struct sending *sending, tl_ids ids, struct tl_error *error)
{
    int64_t failed = 0;
    for (size_t i = 0; i < ids.count; i++) {
        if (send_match(sending, ids.items[i].text, error))
            continue;
        if (error->code == TL_UNAVAILABLE || error->code == TL_UNAUTHORIZED)
            return false;
        cli_note("%s", error->detail);
        failed++;
    }
    int64_t sent = (int64_t)ids.count - failed;
    printf("Sent %s record%s; the service has all of %s.\n", cli_count(sending->records).text,
           cli_plural(sending->records), cli_matches(sent).text);
    return failed == 0 || tl_fail(error, TL_CONFLICT, "%s of the folder's matches could not be sent, and stay there",
                                  cli_count(failed).text);
}

bool cli_push_folder(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct sending sending = {arguments->operands[0], .removes = cli_option(arguments, "remove") != NULL};
    struct tl_path_lock lock = {0};
    struct tl_folder_contents contents = {0};
    if (arguments->given_count > sending.removes)
        return tl_fail(error, TL_BAD_REQUEST,
                       "of a folder, the .tkl files are sent as they are; only --remove goes with it");
    bool ok = cli_connect(&sending.client, arguments->operands[1], error);
    if (ok && !tl_take_folder(sending.folder, &lock, &contents, error)) {
        sending.is_in_use = error->code == TL_CONFLICT;
        ok = (sending.is_in_use && tl_folder_read(sending.folder, &contents, error)) ||
             tl_fail_within(error, "%s", sending.folder);
    }
    ok = ok && send_all(&sending, contents.unsent, error);
    tl_folder_contents_release(&contents);
    tl_disk_unlock_path(&lock);
    tl_client_close(&sending.client);
    return ok;
}
