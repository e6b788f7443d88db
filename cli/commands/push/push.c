#include "cli/commands/push/push_folder.h"
#include "cli/commands/push/push_server.h"
#include "cli/commands/push/pushing.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/server_logs.h"
#include "cli/source.h"
#include "client/uploader.h"
#include "system/clocks.h"
#include "system/disk.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_scan.h"

enum { POLL_MS = 250, IDLE_MS = 3000 };

struct follower {
    const char *path;
    const struct cli_arguments *arguments;
    struct tl_uploader *uploader;
    struct tl_timeline timeline;
    int file;
    struct tl_scan scan;
    struct cli_fingerprint scanned;
    int64_t size, grew_ms;
    bool is_log, is_idle;
};

static void start_over(struct follower *follower)
{
    tl_disk_close(&follower->file);
    tl_timeline_release(&follower->timeline);
    tl_uploader_recheck(follower->uploader);
    follower->scan = (struct tl_scan){0};
    follower->scanned = (struct cli_fingerprint){0};
    follower->size = -1;
}

/* A recorder that rewrites a failed block leaves us in the middle of one, so an error counts only from the start. */
static bool read_timeline(struct follower *follower, struct tl_error *error)
{
    bool from_start = follower->scan.offset == 0;
    struct cli_fingerprint before = follower->scanned;
    if (follower->size < TL_FILE_HEADER_BYTES)
        return true;
    bool ok = tl_scan_file(&follower->scan, follower->file, &follower->timeline, error) &&
              cli_take_fingerprint(follower->file, follower->scan.offset, &follower->scanned, error);
    if (ok && cli_still_begins_with(follower->file, before))
        return true;
    start_over(follower);
    return !from_start || tl_fail_within(error, "%s", follower->path);
}

static bool read_log(struct follower *follower, unsigned how, struct tl_error *error)
{
    struct tl_timeline *timeline = cli_open_as(follower->path, how, follower->arguments, error);
    if (timeline == NULL)
        return false;
    /* A last line without its end is believed only if the match has ended. */
    tl_timeline_adopt(&follower->timeline, timeline, (how & CLI_GROWING) || timeline->outcome != TL_NO_OUTCOME);
    free(timeline);
    tl_uploader_recheck(follower->uploader);
    return true;
}

/* While a log grows, an error may only mean that it is half written. Once it rests, what is wrong with it is said. */
static bool read_resting_log(struct follower *follower, struct tl_error *error)
{
    if (read_log(follower, CLI_QUIETLY, error) && follower->timeline.outcome != TL_NO_OUTCOME)
        return read_log(follower, 0, error);
    return read_log(follower, CLI_GROWING, error);
}

/* What goes up must survive a power cut here, or the service would hold more than the file. */
static bool catch_up(struct follower *follower, struct tl_error *error)
{
    int64_t size;
    if (follower->file != TL_NO_FILE && !tl_disk_is_at(follower->file, follower->path))
        start_over(follower);
    if ((follower->file == TL_NO_FILE && !tl_disk_open(follower->path, TL_READ, &follower->file, error)) ||
        !tl_disk_size(follower->file, &size, error))
        return tl_fail_within(error, "%s", follower->path);
    if (size < follower->scan.offset) {
        start_over(follower);
        return true;
    }
    bool was_idle = follower->is_idle;
    bool grew = size != follower->size;
    follower->size = size;
    follower->grew_ms = grew ? tl_system_ms() : follower->grew_ms;
    follower->is_idle = tl_system_ms() - follower->grew_ms > IDLE_MS;
    if (!grew)
        return !follower->is_log || was_idle || !follower->is_idle || read_resting_log(follower, error);
    follower->is_log = !cli_is_timeline(follower->path);
    bool ok = follower->is_log ? read_log(follower, CLI_GROWING | CLI_QUIETLY, error) || error->code != TL_BAD_REQUEST
                               : read_timeline(follower, error);
    return ok && (follower->file == TL_NO_FILE || tl_disk_sync(follower->file, error));
}

static bool is_over(const struct follower *follower)
{
    return follower->timeline.outcome != TL_NO_OUTCOME && (follower->scan.closed || follower->is_idle);
}

static bool follow(const struct cli_arguments *arguments, struct tl_uploader *uploader, struct tl_error *error)
{
    struct follower follower = {arguments->operands[0], arguments,  uploader,
                                tl_timeline_empty(),    TL_NO_FILE, .size = -1};
    if (strcmp(follower.path, "-") == 0 || cli_option(arguments, "whole-match") != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "--follow needs a named file, and cannot know its end for --whole-match");
    bool ok;
    while ((ok = catch_up(&follower, error))) {
        /* A file that is still empty does not show what it is. */
        if (follower.is_log && uploader->held.stored == 0 && !tl_is_empty(&follower.timeline) &&
            cli_is_server_log(follower.path)) {
            start_over(&follower);
            return cli_push_server_logs(arguments, error);
        }
        bool over = is_over(&follower);
        if (over)
            tl_uploader_recheck(uploader);
        ok = tl_is_empty(&follower.timeline) || cli_upload(uploader, &follower.timeline, true, error);
        if (!ok || over)
            break;
        tl_sleep_ms(POLL_MS);
    }
    start_over(&follower);
    if (ok)
        cli_print_sent(uploader);
    return ok;
}

static bool push_file(const struct cli_arguments *arguments, struct tl_error *error)
{
    if (cli_option(arguments, "each") != NULL)
        return cli_push_server_logs(arguments, error);
    struct tl_timeline *timeline = cli_open_to_keep(arguments->operands[0], arguments, error);
    bool ok = timeline != NULL && cli_push_whole(arguments->operands[0], timeline, arguments->operands[1], error);
    tl_timeline_free(timeline);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *path = arguments->operands[0];
    bool names_match = tl_is_match_url(arguments->operands[1]);
    if (cli_is_folder(path) && !names_match)
        return cli_push_folder(arguments, error);
    if (cli_option(arguments, "remove") != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "--remove goes with a pool's folder; leave it out");
    if (cli_option(arguments, "follow") == NULL)
        return push_file(arguments, error);
    if (cli_option(arguments, "each") != NULL || cli_is_folder(path) ||
        (strcmp(path, "-") != 0 && cli_is_server_log(path)))
        return cli_push_server_logs(arguments, error);
    struct tl_uploader uploader;
    bool ok = tl_uploader_open(&uploader, arguments->operands[1], cli_credentials(), error) &&
              follow(arguments, &uploader, error);
    tl_uploader_close(&uploader);
    return ok;
}

const struct cli_command CLI_PUSH = {
    .name = "push",
    .synopsis = "FILE URL",
    .operands = 2,
    .summary = "Send a match to a service, or the part of it that the service lacks",
    .details = CLI_FILE_HELP
    "\nIt may also be a folder. With a match's URL, that is one server's logs. With the service's own,\nit is "
    "a pool's or any other. Names give the ids, and what the service has is not sent again.\n" CLI_REMOTE_HELP,
    .example = "tickline push match.tkl http://127.0.0.1:8420/v1/matches/final",
    .options =
        (const struct cli_option[]){
            {"follow", .help = "go on as the file grows, until its match has ended; with --each, for good"},
            {"each", .help = "send each match of a server's logs, to the ids ID-1, ID-2 and so on"},
            {"remove", .help = "remove a folder's ended timelines once the service has them"},
            {0}},
    .takes_log_options = true,
    .run = run,
};
