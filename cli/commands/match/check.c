#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/file_scan.h"

/* An index repeats what the blocks say, and a reader trusts it, so the two must agree. */
static bool check_index(const char *path, const struct tl_timeline *scanned, struct tl_error *error)
{
    struct tl_timeline *indexed = tl_timeline_open(path, error);
    if (indexed == NULL)
        return false;
    bool same = indexed->digest == scanned->digest && indexed->epoch.to_us == scanned->epoch.to_us &&
                indexed->frame_records == scanned->frame_records && indexed->notes == scanned->notes;
    tl_timeline_free(indexed);
    return same ||
           tl_fail(error, TL_BAD_FILE, "%s: the index disagrees with the blocks; rewrite it with --salvage", path);
}

static bool salvage(struct tl_timeline *timeline, const char *out, struct tl_error *error)
{
    struct tl_summary summary;
    struct tl_durations durations;
    if (tl_is_empty(timeline))
        return tl_fail(error, TL_BAD_FILE, "no whole record precedes the damage; restore the file from a copy");
    if (!tl_update_stretches(timeline, error) || !cli_save(timeline, out, error))
        return false;
    tl_summary_of(timeline, &summary);
    tl_durations_of(timeline, &durations);
    if (strcmp(out, "-") != 0)
        printf("Saved %s records, %s of recorded time, to %s\n", cli_count(summary.stored).text,
               tl_format_clock(durations.recorded_us, 1).text, out);
    return true;
}

static void print_result(const char *path, const struct tl_scan *scan)
{
    printf("%s: %s blocks with %s records are sound. ", cli_name_of(path), cli_count(scan->blocks).text,
           cli_count(scan->entries).text);
    if (scan->cut_bytes > 0)
        printf("The file is cut: the %s bytes from byte %" PRId64 " on are an unfinished write.\n",
               cli_count(scan->cut_bytes).text, scan->offset);
    else
        puts(scan->closed ? "The file is closed."
                          : "The file is not closed: its recorder runs, or stopped without warning.");
}

static bool check(const char *path, struct tl_slice bytes, const char *out, struct tl_timeline *timeline,
                  struct tl_error *error)
{
    struct tl_scan scan = {0};

    cli_progress_step("checking", 0);
    bool sound = tl_scan_bytes(&scan, tl_wire_over(bytes.at, bytes.length), timeline, error) ||
                 tl_fail_within(error, "%s", cli_name_of(path));
    sound =
        sound && (!scan.closed || scan.cut_bytes > 0 || !cli_is_timeline(path) || check_index(path, timeline, error));
    cli_progress_end();
    if (sound && (out == NULL || strcmp(out, "-") != 0))
        print_result(path, &scan);
    if (out == NULL || (!sound && (scan.offset == 0 || error->code == TL_UNAVAILABLE)))
        return sound;
    if (!sound)
        cli_note("%s", error->detail);
    return salvage(timeline, out, error);
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *path = arguments->operands[0];
    const char *out = cli_option(arguments, "salvage");
    if (cli_is_url(path))
        return tl_fail(error, TL_BAD_REQUEST,
                       "this checks a file; fetch the match with tickline import URL -o FILE.tkl");
    if (out != NULL && cli_is_same_file(path, out))
        return tl_fail(error, TL_BAD_REQUEST,
                       "--salvage names the file itself, whose rest would be lost; name another");
    struct cli_stream stream;
    struct tl_timeline timeline = tl_timeline_empty();
    bool ok = cli_stream_open(&stream, path, 0, error) && cli_stream_read_all(&stream, error)
                  ? check(path, stream.input.window, out, &timeline, error)
                  : tl_fail_within(error, "%s", cli_name_of(path));
    cli_stream_close(&stream);
    tl_timeline_release(&timeline);
    return ok;
}

const struct cli_command CLI_CHECK = {
    .name = "check",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "Verify every block of a timeline file",
    .details = "Damage is a failure. A cut, as a crash leaves it, is reported and is not.\n"
               "With --salvage, it succeeds if anything was saved. FILE is never changed.",
    .example = "tickline check match.tkl --salvage saved.tkl",
    .options =
        (const struct cli_option[]){{"salvage", "OUT", "save all that precedes any damage as a new file", 0, false},
                                    {0}},
    .run = run,
};
