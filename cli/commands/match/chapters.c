#include "formats/answers/chapters.h"

#include "cli/progress.h"
#include "cli/source.h"

static const struct cli_option OPTIONS[] = {
    {"format", "FORMAT", "youtube, webvtt or ffmetadata", .is_argument = true},
    {"from", "LIST", "only from these, with commas: periods, marks, pauses, annotations:SET", .is_argument = true},
    CLI_IN_OPTION,
    {0}};

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *format = cli_option(arguments, "format");
    const char *video = cli_option(arguments, "in");
    if (!tl_read_chapter_format(format, &(enum tl_chapter_format){0}, error))
        return false;
    struct tl_timeline *timeline = cli_open(arguments->operands[0], arguments, error);
    if (timeline == NULL)
        return false;
    struct tl_seeker seeker = cli_seeker(timeline, error);
    tl_bytes text = {0};
    bool ok = (video == NULL || tl_seeker_use_video(&seeker, video)) &&
              tl_write_file_chapters(&seeker, format, cli_option(arguments, "from"), &text);
    cli_progress_end();
    if (ok)
        fwrite(text.items, 1, text.count, stdout);
    cli_note_video(&seeker);
    TL_RELEASE(text);
    tl_seeker_end(&seeker);
    tl_timeline_free(timeline);
    return ok;
}

const struct cli_command CLI_CHAPTERS = {
    .name = "chapters",
    .synopsis = "FILE --format FORMAT",
    .operands = 1,
    .summary = "Write video chapters from the periods, marks and pauses, or from annotations",
    .details = CLI_FILE_HELP,
    .example = "tickline chapters match.tkl --format youtube --in vod.json",
    .options = OPTIONS,
    .takes_log_options = true,
    .run = run,
};
