#include "cli/source.h"

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *path = arguments->operands[0];
    const char *out = cli_option(arguments, "output");
    if (out == NULL)
        return tl_fail(error, TL_BAD_REQUEST, "say where the timeline goes, with -o OUT.tkl");
    if (cli_is_same_file(path, out) && !cli_is_timeline(path))
        return tl_fail(error, TL_BAD_REQUEST, "-o names the log itself, which would be lost; name another file");
    struct tl_timeline *timeline = cli_open_to_keep(path, arguments, error);
    bool ok = timeline != NULL && cli_save(timeline, out, error);
    if (ok && strcmp(out, "-") != 0) {
        struct tl_durations durations;
        tl_durations_of(timeline, &durations);
        printf("Wrote %s: %s frame%s, %s recorded, official duration %s\n", out, cli_count(timeline->frames).text,
               cli_plural(timeline->frames), tl_format_clock(durations.recorded_us, 1).text,
               tl_format_clock(durations.match_us, 1).text);
    }
    tl_timeline_free(timeline);
    return ok;
}

const struct cli_command CLI_IMPORT = {
    .name = "import",
    .synopsis = "FILE -o OUT.tkl",
    .operands = 1,
    .summary = "Turn a log into a timeline file, or fetch a match whole",
    .details = CLI_FILE_HELP "\nIf it fails, OUT is left as it was.",
    .example = "tickline import frames.csv --column session_s=TimeInSeconds --whole-match -o match.tkl",
    .options =
        (const struct cli_option[]){{"output", "OUT.tkl", "the file to write, or - for standard output", 'o', false},
                                    {0}},
    .takes_log_options = true,
    .run = run,
};
