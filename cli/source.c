#include "cli/source.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/server_logs.h"
#include "cli/stream.h"
#include "formats/answers/lists.h"
#include "formats/records/formats.h"
#include "formats/servers/server_log.h"
#include "formats/text/json.h"
#include "system/disk.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/file_write.h"
#include "timeline/tkl/parts.h"

bool cli_is_timeline(const char *path)
{
    struct stat status;
    int file = TL_NO_FILE;
    tl_bytes start = {0};
    bool is_timeline = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                       tl_disk_open(path, TL_READ, &file, NULL) &&
                       tl_disk_read(file, 0, TL_MAGIC_BYTES, &start, NULL) &&
                       (tl_has_magic(tl_wire_over(start.items, start.count)) ||
                        (start.count < TL_MAGIC_BYTES && tl_has_extension_of(&TL_TKL, path)));
    tl_disk_close(&file);
    TL_RELEASE(start);
    return is_timeline;
}

bool cli_read_log_options(const struct cli_arguments *arguments, struct tl_log_options *options, struct tl_error *error)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (!tl_set_log_option(options, arguments->given[i].name, arguments->given[i].value, error))
            return false;
    }
    return true;
}

bool cli_check_no_log_options(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_log_options options = {0};
    bool ok =
        cli_read_log_options(arguments, &options, error) && tl_check_log_options(&options, TL_TIMELINE_FILE, error);
    tl_log_options_release(&options);
    return ok;
}

bool cli_check_options_for_url(const struct cli_arguments *arguments, struct tl_error *error)
{
    return !cli_is_url(arguments->operands[0]) || cli_check_no_log_options(arguments, error);
}

static struct tl_timeline *read_stream(const char *path, bool growing, struct tl_reading *reading,
                                       struct tl_error *error)
{
    struct cli_stream stream = {0};
    struct tl_timeline *timeline = tl_timeline_new(error);
    bool ok = timeline != NULL && cli_stream_open(&stream, path, growing ? CLI_WHOLE_LINES : CLI_MAY_BE_CUT, error);
    if (ok) {
        const struct tl_format *format = tl_format_of_file(path, stream.input.window);
        reading->batch.draft = timeline;
        ok = (!format->is_binary || cli_stream_read_all(&stream, error)) &&
             tl_read_file(reading, format, &stream.input, error);
    }
    cli_stream_close(&stream);
    if (ok || (growing && timeline != NULL && error->code == TL_EMPTY_BATCH))
        return timeline;
    tl_error_prefix(error, "%s", cli_name_of(path));
    tl_timeline_free(timeline);
    return NULL;
}

static struct tl_timeline *read_folder(const char *path, struct tl_reading *reading, struct tl_error *error)
{
    struct cli_server_logs logs = {path, &reading->adapter.calendar};
    struct tl_timeline *timeline = reading->batch.draft = tl_timeline_new(error);
    bool ok = timeline != NULL && tl_check_log_options(&reading->adapter.options, TL_GAMES_FILE, error);
    if (ok)
        tl_begin_reading(reading);
    ok = ok && cli_read_server_logs(&logs, error) && tl_read_picked_match(reading, &logs.facts, logs.is_cut, error);
    cli_close_server_logs(&logs);
    if (ok) {
        tl_warn_of_whole(reading);
        return timeline;
    }
    tl_timeline_free(timeline);
    return NULL;
}

void cli_note_ignored(const char *name, const struct tl_reading *reading)
{
    char ignored[1024];
    tl_list_ignored(reading, ignored, sizeof ignored);
    if (*ignored != '\0')
        cli_note("%s: ignored fields: %s", name, ignored);
}

void cli_note_warnings(const char *name, const char *line_is, const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        json_int_t line = json_integer_value(json_object_get(warning, "line"));
        if (line > 0)
            cli_note("%s: warning: %s %lld: %s", name, line_is, line, tl_text_at(warning, "detail"));
        else
            cli_note("%s: warning: %s", name, tl_text_at(warning, "detail"));
    }
}

void cli_note_video(const struct tl_seeker *seeker)
{
    for (size_t i = 0; i < seeker->videos.count; i++) {
        const struct tl_named_link *video = &seeker->videos.items[i];
        for (size_t key = 0; key < json_array_size(video->link.ignored); key++)
            cli_note("%s: ignored key: %s", video->name, json_string_value(json_array_get(video->link.ignored, key)));
        cli_note_warnings(video->name, "point", video->link.warnings);
    }
}

static void report(const char *name, const struct tl_reading *reading, const struct tl_timeline *timeline)
{
    cli_note_ignored(name, reading);
    cli_note_warnings(name, "line", reading->warnings);
    if (reading->batch.skipped > 0)
        cli_note("%s: skipped %s record%s that went backwards", name, cli_count(reading->batch.skipped).text,
                 cli_plural(reading->batch.skipped));
    if (reading->batch.clamped > 0)
        cli_note("%s: moved %s late record%s to the latest time", name, cli_count(reading->batch.clamped).text,
                 cli_plural(reading->batch.clamped));
    if (timeline->cut_bytes > 0)
        cli_note("%s: the file is cut: its last %s bytes are an unfinished write, and were passed over", name,
                 cli_count(timeline->cut_bytes).text);
}

static struct tl_timeline *open_file(const char *path, unsigned how, const struct cli_arguments *arguments,
                                     json_t **matches, struct tl_error *error)
{
    bool growing = how & CLI_GROWING;
    struct tl_reading reading = {.unfinished = growing};
    struct tl_timeline *timeline = NULL;
    if (!cli_read_log_options(arguments, &reading.adapter.options, error)) {
        tl_reading_release(&reading);
        return NULL;
    }
    if (cli_is_folder(path)) {
        timeline = read_folder(path, &reading, error);
    } else if (!cli_is_url(path) && !cli_is_timeline(path)) {
        timeline = read_stream(path, growing, &reading, error);
    } else if (tl_check_log_options(&reading.adapter.options, TL_TIMELINE_FILE, error)) {
        cli_progress_step("reading", 0);
        timeline = cli_is_url(path) ? cli_download(path, error) : tl_timeline_open(path, error);
    }
    if (timeline != NULL && (how & CLI_TO_KEEP) && !tl_check_storable(&reading, error)) {
        tl_error_prefix(error, "%s", cli_name_of(path));
        tl_timeline_free(timeline);
        timeline = NULL;
    }
    if (timeline != NULL && !(how & CLI_QUIETLY))
        report(cli_name_of(path), &reading, timeline);
    if (matches != NULL)
        *matches = json_incref(reading.matches);
    tl_reading_release(&reading);
    return timeline;
}

struct tl_timeline *cli_open_as(const char *path, unsigned how, const struct cli_arguments *arguments,
                                struct tl_error *error)
{
    return open_file(path, how | CLI_TO_KEEP, arguments, NULL, error);
}

static struct tl_timeline *unless_empty(const char *path, struct tl_timeline *timeline, struct tl_error *error)
{
    if (timeline == NULL || !tl_is_empty(timeline))
        return timeline;
    tl_error_set(error, TL_EMPTY_BATCH, "%s: it has no whole record; wait for its recorder, or use another copy",
                 cli_name_of(path));
    tl_timeline_free(timeline);
    return NULL;
}

struct tl_timeline *cli_open(const char *path, const struct cli_arguments *arguments, struct tl_error *error)
{
    return cli_open_listing(path, arguments, NULL, error);
}

struct tl_timeline *cli_open_listing(const char *path, const struct cli_arguments *arguments, json_t **matches,
                                     struct tl_error *error)
{
    return unless_empty(path, open_file(path, 0, arguments, matches, error), error);
}

struct tl_timeline *cli_open_to_keep(const char *path, const struct cli_arguments *arguments, struct tl_error *error)
{
    return unless_empty(path, open_file(path, CLI_TO_KEEP, arguments, NULL, error), error);
}

bool cli_show_list(const struct cli_arguments *arguments, const char *name, void (*print)(const json_t *answer),
                   struct tl_error *error)
{
    struct tl_timeline *timeline = cli_open(arguments->operands[0], arguments, error);
    if (timeline == NULL)
        return false;
    struct tl_seeker seeker = cli_seeker(timeline, error);
    json_t *answer = tl_json_list(&seeker, name);
    tl_seeker_end(&seeker);
    bool ok = answer != NULL;
    cli_progress_end();
    if (ok && cli_option(arguments, "json") != NULL)
        cli_print_json(json_incref(answer));
    else if (ok)
        print(answer);
    json_decref(answer);
    tl_timeline_free(timeline);
    return ok;
}

static json_t *fetch_video(const void *context, const char *name, struct tl_error *error)
{
    const struct tl_timeline *timeline = context;
    if (tl_find_part(timeline->parts, TL_BLOCK_VIDEO, name, &(struct tl_part){0}) ||
        (strpbrk(name, "./") == NULL && strcmp(name, "-") != 0 && !tl_disk_has(name)))
        return tl_video_in(timeline, name, error);
    json_t *video = NULL;
    struct cli_stream stream;
    if (cli_stream_open(&stream, name, 0, error)) {
        tl_input_skip_mark(&stream.input);
        video = tl_json_parse_all(stream.input.window, error);
    }
    cli_stream_close(&stream);
    if (video == NULL)
        tl_error_prefix(error, "%s", name);
    return video;
}

struct tl_seeker cli_seeker(const struct tl_timeline *timeline, struct tl_error *error)
{
    return (struct tl_seeker){
        .lookup = tl_lookup_for_seeks(timeline, error), .fetch_video = fetch_video, .context = timeline};
}

static bool write_to_stdout(const struct tl_timeline *timeline, struct tl_error *error)
{
    if (isatty(STDOUT_FILENO))
        return tl_fail(error, TL_BAD_REQUEST, "a timeline is not text; name a file, or pipe it to another program");
    struct tl_file_writer writer;
    tl_bytes piece = {0};
    bool ok = true;
    for (tl_file_writer_begin(&writer, timeline, error); ok && !writer.done; piece.count = 0) {
        ok = tl_file_writer_next(&writer, &piece);
        if (ok)
            fwrite(piece.items, 1, piece.count, stdout);
    }
    tl_file_writer_end(&writer);
    TL_RELEASE(piece);
    return ok;
}

bool cli_save(const struct tl_timeline *timeline, const char *path, struct tl_error *error)
{
    struct tl_path_lock path_lock = {0};
    cli_progress_step("writing", 0);
    bool ok = strcmp(path, "-") == 0
                  ? write_to_stdout(timeline, error)
                  : (tl_disk_lock_path(path, &path_lock, error) || tl_fail_within(error, "%s", path)) &&
                        tl_timeline_save(timeline, path, error);
    tl_disk_unlock_path(&path_lock);
    cli_progress_end();
    return ok;
}

bool cli_is_same_file(const char *a, const char *b)
{
    int file = TL_NO_FILE;
    struct stat status;
    a = strcmp(a, "-") == 0 ? "/dev/stdin" : a;
    bool same = stat(a, &status) == 0 && S_ISREG(status.st_mode) && tl_disk_open(a, TL_READ, &file, NULL) &&
                tl_disk_is_at(file, b);
    tl_disk_close(&file);
    return same;
}

bool cli_check_output(const char *path, const char *out, struct tl_error *error)
{
    if (out == NULL || strcmp(out, "-") == 0)
        return tl_fail(error, TL_BAD_REQUEST, "say which file the result goes to, with -o OUT.tkl");
    return !cli_is_same_file(path, out) ||
           tl_fail(error, TL_BAD_REQUEST, "-o names the original, which would be lost; name another file");
}
