#include "formats/answers/chapters.h"

#include "cli/progress.h"
#include "cli/source.h"

static const struct cli_option OPTIONS[] = {
    {"format", "FORMAT", "youtube, webvtt or ffmetadata", .is_argument = true},
    {"from", "LIST", "only from these, with commas: periods, marks, pauses, annotations:SET", .is_argument = true},
    {"in", "VIDEO", "the name of a linked video, or a description in VIDEO.json", .repeats = true, .is_argument = true},
    {0}};

enum { MOST_MATCHES = 32 };

/* One --in serves every match, or each has its own. */
static bool list_videos(const struct cli_arguments *arguments, const char **videos, struct tl_error *error)
{
    size_t matches = arguments->operand_count;
    size_t count = 0;
    for (size_t i = 0; i < arguments->given_count && count < MOST_MATCHES; i++) {
        if (strcmp(arguments->given[i].name, "in") == 0)
            videos[count++] = arguments->given[i].value;
    }
    if (matches > MOST_MATCHES)
        return tl_fail(error, TL_BAD_REQUEST, "a series has at most 32 matches; give fewer");
    for (size_t i = 1; count == 1 && i < matches; i++)
        videos[i] = videos[0];
    return count == 1 || count == matches || (count == 0 && matches == 1) ||
           tl_fail(error, TL_BAD_REQUEST, "a series needs its video; give --in once, or once for each match");
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *format = cli_option(arguments, "format");
    const char *videos[MOST_MATCHES] = {0};
    struct tl_timeline *timelines[MOST_MATCHES];
    struct tl_seeker seekers[MOST_MATCHES];
    size_t count = 0;
    tl_bytes text = {0};
    bool ok =
        tl_read_chapter_format(format, &(enum tl_chapter_format){0}, error) && list_videos(arguments, videos, error);
    while (ok && count < arguments->operand_count) {
        const char *path = arguments->operands[count];
        ok = (timelines[count] = cli_open(path, arguments, error)) != NULL;
        if (!ok)
            break;
        seekers[count] = cli_seeker(timelines[count], error);
        ok = videos[count] == NULL || tl_seeker_use_video(&seekers[count], videos[count]) ||
             (arguments->operand_count > 1 && tl_fail_within(error, "%s", path));
        count++;
    }
    ok = ok && tl_write_file_chapters(seekers, count, format, cli_option(arguments, "from"), &text);
    cli_progress_end();
    if (ok)
        fwrite(text.items, 1, text.count, stdout);
    TL_RELEASE(text);
    for (size_t i = 0; i < count; i++) {
        cli_note_video(&seekers[i]);
        tl_seeker_end(&seekers[i]);
        tl_timeline_free(timelines[i]);
    }
    return ok;
}

const struct cli_command CLI_CHAPTERS = {
    .name = "chapters",
    .synopsis = "FILE... --format FORMAT",
    .operands = 1,
    .takes_more_operands = true,
    .summary = "Write video chapters from the periods, marks and pauses, or from annotations",
    .details = CLI_FILE_HELP "\nSeveral are the matches of a series in one video. Give --in once, or once for each.",
    .example = "tickline chapters match.tkl --format youtube --in vod.json",
    .options = OPTIONS,
    .takes_log_options = true,
    .run = run,
};
