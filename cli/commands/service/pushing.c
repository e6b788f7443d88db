#include "cli/commands/service/pushing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/games/server_log.h"
#include "formats/records/formats.h"
#include "formats/text/json.h"
#include "system/clocks.h"
#include "system/disk.h"

enum { POLL_MS = 250, FINGERPRINT_BYTES = 4096 };

static void print_count(int64_t sent, int64_t stored)
{
    cli_progress_end();
    printf("Sent %s record%s; the service has all %s.\n", cli_count(sent).text, cli_plural(sent),
           cli_count(stored).text);
}

void cli_print_sent(const struct tl_uploader *uploader)
{
    print_count(uploader->sent, uploader->held.stored);
    if (uploader->version > 0 && !uploader->follows_corrections)
        printf("This is the match's original. It has been corrected, and is at version %" PRId64 ".\n",
               uploader->version);
    fflush(stdout);
}

bool cli_push_whole(const struct tl_timeline *file, const char *url, struct tl_error *error)
{
    struct tl_client client;
    cli_progress_step("uploading", 0);
    json_t *receipt = cli_connect_to_match(&client, url, error) ? cli_merge(&client, NULL, file, error) : NULL;
    tl_client_close(&client);
    if (receipt == NULL)
        return false;
    int64_t version = tl_number_at(receipt, "version");
    print_count(tl_number_at(receipt, "records"), tl_number_at(receipt, "stored"));
    if (tl_number_at(receipt, "file_version") < version)
        printf("This is version %" PRId64 " of the match. It has been corrected, and is at version %" PRId64 ".\n",
               tl_number_at(receipt, "file_version"), version);
    fflush(stdout);
    cli_note_warnings(strrchr(url, '/') + 1, "line", json_object_get(receipt, "warnings"));
    json_decref(receipt);
    return true;
}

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

bool cli_is_server_log(const char *path)
{
    struct cli_stream stream = {0};
    bool is = cli_stream_open(&stream, path, CLI_WHOLE_LINES, &(struct tl_error){0}) &&
              tl_format_of_file(path, stream.input.window) == &TL_SERVER_LOG;
    cli_stream_close(&stream);
    return is;
}

struct tail {
    const char *path;
    bool follows;
    struct cli_stream stream;
    int file;     /* The same one, to sync it and to see whether it is still there. */
    int64_t size; /* From before the latest read. */
    struct cli_fingerprint read;
    struct tl_timeline timeline;
    struct tl_reading reading;
    struct tl_server_log log;
};

static bool is_over(const struct tail *tail)
{
    return tail->timeline.outcome != TL_NO_OUTCOME;
}

/* The new fingerprint is taken before the old one is checked, so that no moment lies between the two. */
static bool check_same_log(struct tail *tail, struct tl_error *error)
{
    struct cli_fingerprint before = tail->read;
    int64_t size;
    if (!tl_disk_size(tail->file, &size, error) || !cli_take_fingerprint(tail->file, size, &tail->read, error))
        return false;
    return (size >= before.size && cli_still_begins_with(tail->file, before)) ||
           tl_fail(error, TL_CONFLICT, "%.600s was written over or emptied; follow the new log under another id",
                   tail->path);
}

/* What goes up must survive a power cut here, or the service would hold more than the log. */
static bool read_more(struct tail *tail, struct tl_error *error)
{
    struct tl_reading *reading = &tail->reading;
    bool ok = tl_read_server_lines(&tail->log, &tail->stream.input, error);
    if (tail->follows && (!check_same_log(tail, error) || !tl_disk_sync(tail->file, error)))
        return false;
    if (ok && is_over(tail)) {
        reading->unfinished = false;
        tl_warn_of_whole(reading);
        reading->unfinished = tail->follows;
        reading->adapter.calendar.is_unsure = false;
    }
    cli_progress_end();
    cli_note_warnings(cli_name_of(tail->path), "line", reading->warnings);
    json_array_clear(reading->warnings);
    return ok || tl_fail_within(error, "%s", cli_name_of(tail->path));
}

static bool wait_for_more(struct tail *tail, struct tl_error *error)
{
    for (; check_same_log(tail, error); tl_sleep_ms(POLL_MS)) {
        if (tail->read.size > tail->size) {
            tail->size = tail->read.size;
            return cli_stream_go_on(&tail->stream, error);
        }
        if (!tl_disk_is_at(tail->file, tail->path))
            return tl_fail(error, TL_CONFLICT, "%.600s was replaced; follow the new log under another id", tail->path);
    }
    return false;
}

/* Nothing is sent before the first start, so a server that idles after its last match leaves none behind. */
static bool follow_match(struct tail *tail, const char *url, struct tl_error *error)
{
    struct tl_uploader uploader;
    bool ok = tl_uploader_open(&uploader, url, cli_credentials(), error);
    while (ok) {
        ok = read_more(tail, error);
        if (ok && (is_over(tail) || tail->timeline.start != TL_UNKNOWN))
            ok = cli_upload(&uploader, &tail->timeline, true, error);
        if (is_over(tail))
            break;
        ok = ok && wait_for_more(tail, error);
    }
    if (ok) {
        printf("%s: ", strrchr(url, '/') + 1);
        cli_print_sent(&uploader);
    }
    tl_uploader_close(&uploader);
    return ok;
}

static bool send_match(struct tail *tail, const char *url, struct tl_error *error)
{
    if (tail->follows)
        return follow_match(tail, url, error);
    if (!read_more(tail, error))
        return false;
    if (is_over(tail))
        printf("%s: ", strrchr(url, '/') != NULL ? strrchr(url, '/') + 1 : url);
    return !is_over(tail) || cli_push_whole(&tail->timeline, url, error);
}

static bool send_each(struct tail *tail, const char *url, struct tl_error *error)
{
    int64_t *pick = &tail->reading.adapter.options.pick;
    for (*pick = tl_max(*pick, 1);; ++*pick) {
        struct cli_path numbered;
        snprintf(numbered.text, sizeof numbered.text, "%s-%" PRId64, url, *pick);
        tl_timeline_release(&tail->timeline);
        if (!send_match(tail, numbered.text, error))
            return false;
        if (!is_over(tail))
            break;
    }
    if (tail->log.match.has_started)
        cli_note("match %" PRId64 " has not ended, and was not sent; send it with --pick %" PRId64, *pick, *pick);
    return tail->log.ended > 0 ||
           tl_fail(error, TL_EMPTY_BATCH, "the log has no finished match; push it without --each");
}

static bool open_tail(struct tail *tail, const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_log_options *options = &tail->reading.adapter.options;
    if (!cli_read_log_options(arguments, options, error))
        return false;
    if ((tail->follows && !(tl_disk_open(tail->path, TL_READ, &tail->file, error) && check_same_log(tail, error))) ||
        !cli_stream_open(&tail->stream, tail->path, CLI_MAY_BE_CUT, error))
        return tl_fail_within(error, "%s", cli_name_of(tail->path));
    if (tl_format_of_file(tail->path, tail->stream.input.window) != &TL_SERVER_LOG || options->whole_match)
        return tl_fail(error, TL_BAD_REQUEST,
                       "only a server log holds several matches, each with its own start and end; leave out --each and "
                       "--whole-match");
    tl_begin_reading(&tail->reading);
    tail->reading.lacks_zone = options->zone == NULL;
    return (tl_check_log_options(options, TL_GAMES_FILE, error) && tl_check_storable(&tail->reading, error)) ||
           tl_fail_within(error, "%s", cli_name_of(tail->path));
}

bool cli_push_server_log(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tail tail = {arguments->operands[0], cli_option(arguments, "follow") != NULL, .file = TL_NO_FILE,
                        .timeline = tl_timeline_empty()};
    tail.reading = (struct tl_reading){.batch.draft = &tail.timeline, .unfinished = tail.follows};
    tail.log.reading = &tail.reading;
    bool ok = open_tail(&tail, arguments, error);
    struct cli_path url;
    size_t length = strlen(arguments->operands[1]);
    snprintf(url.text, sizeof url.text, "%.*s", (int)length - (length > 0 && arguments->operands[1][length - 1] == '/'),
             arguments->operands[1]);
    ok = ok && (cli_option(arguments, "each") != NULL ? send_each : send_match)(&tail, url.text, error);
    cli_stream_close(&tail.stream);
    tl_disk_close(&tail.file);
    tl_reading_release(&tail.reading);
    tl_timeline_release(&tail.timeline);
    return ok;
}
