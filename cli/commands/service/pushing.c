#include "cli/commands/service/pushing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/games/server_log.h"
#include "formats/records/formats.h"
#include "formats/text/json.h"
#include "system/clocks.h"
#include "system/disk.h"

enum { POLL_MS = 250 };

void cli_print_sent(const struct tl_uploader *uploader)
{
    cli_progress_end();
    printf("Sent %s record%s; the service has all %s.\n", cli_count(uploader->sent).text, cli_plural(uploader->sent),
           cli_count(uploader->held.stored).text);
    if (uploader->version > 0 && !uploader->follows_corrections)
        printf("This is the match's original. It has been corrected, and is at version %" PRId64 ".\n",
               uploader->version);
    fflush(stdout);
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
    int file; /* The same one, to sync it and to see whether it is still there. */
    int64_t size;
    struct tl_timeline timeline;
    struct tl_reading reading;
    struct tl_server_log log;
};

/* What goes up must survive a power cut here, or the service would hold more than the log. */
static bool read_more(struct tail *tail, struct tl_error *error)
{
    bool ok = tl_read_server_lines(&tail->log, &tail->stream.input, error) &&
              (!tail->follows || tl_disk_sync(tail->file, error));
    cli_progress_end();
    cli_note_warnings(cli_name_of(tail->path), "line", tail->reading.warnings);
    json_array_clear(tail->reading.warnings);
    return ok || tl_fail_within(error, "%s", cli_name_of(tail->path));
}

static bool wait_for_more(struct tail *tail, struct tl_error *error)
{
    for (int64_t known = tail->size;; tl_sleep_ms(POLL_MS)) {
        if (!tl_disk_size(tail->file, &tail->size, error))
            return false;
        if (tail->size > known)
            return cli_stream_go_on(&tail->stream, error);
        if (tail->size < known || !tl_disk_is_at(tail->file, tail->path))
            return tl_fail(error, TL_CONFLICT, "%.600s was replaced or emptied; follow the new log under another id",
                           tail->path);
    }
}

static bool is_over(const struct tail *tail)
{
    return tail->timeline.outcome != TL_NO_OUTCOME;
}

/* Nothing is sent before the first start, so a server that idles after its last match leaves none behind. */
static bool send_match(struct tail *tail, const char *url, struct tl_error *error)
{
    struct tl_uploader uploader;
    bool ok = tl_uploader_open(&uploader, url, cli_credentials(), error);
    while (ok && (ok = read_more(tail, error))) {
        if (is_over(tail) || (tail->follows && tail->timeline.start != TL_UNKNOWN))
            ok = cli_upload(&uploader, &tail->timeline, tail->follows, error);
        if (is_over(tail) || !tail->follows)
            break;
        ok = ok && wait_for_more(tail, error);
    }
    if (ok && is_over(tail)) {
        printf("%s: ", strrchr(url, '/') + 1);
        cli_print_sent(&uploader);
    }
    tl_uploader_close(&uploader);
    return ok;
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

bool cli_push_server_log(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tail tail = {arguments->operands[0], cli_option(arguments, "follow") != NULL, .file = TL_NO_FILE,
                        .timeline = tl_timeline_empty()};
    tail.reading = (struct tl_reading){.batch.draft = &tail.timeline, .unfinished = tail.follows};
    tail.log.reading = &tail.reading;
    bool ok = cli_read_log_options(arguments, &tail.reading.adapter.options, error) &&
              (((!tail.follows || tl_disk_open(tail.path, TL_READ, &tail.file, error)) &&
                cli_stream_open(&tail.stream, tail.path, CLI_MAY_BE_CUT, error)) ||
               tl_fail_within(error, "%s", cli_name_of(tail.path))) &&
              (tl_format_of_file(tail.path, tail.stream.input.window) == &TL_SERVER_LOG ||
               tl_fail(error, TL_BAD_REQUEST, "only a server log holds several matches; leave out --each"));
    tl_begin_reading(&tail.reading);
    tail.reading.adapter.calendar.assumed_utc = tail.reading.adapter.options.zone == NULL;
    tl_warn_of_whole(&tail.reading);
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
