#include "formats/answers/chapters.h"

#include "cli/progress.h"
#include "cli/source.h"

static bool print_chapters(const struct tl_chapters *chapters, struct tl_error *error)
{
    tl_bytes text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < chapters->list.count; i++)
        ok = tl_write_chapter(chapters, i, &text);
    cli_progress_end();
    if (ok)
        fwrite(text.items, 1, text.count, stdout);
    TL_RELEASE(text);
    return ok || tl_no_memory(error);
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_chapters chapters = {0};
    if (!tl_read_chapter_format(cli_option(arguments, "format"), &chapters.format, error))
        return false;
    const char *video = cli_option(arguments, "in");
    struct tl_timeline *timeline = cli_open(arguments->operands[0], arguments, error);
    struct tl_seeker seeker = cli_seeker(arguments->operands[0], timeline, error);
    bool ok = timeline != NULL && (video == NULL || tl_seeker_use_video(&seeker, video)) &&
              tl_list_chapters(timeline, seeker.link.video, &chapters, error) && print_chapters(&chapters, error);
    cli_note_video(&seeker);
    TL_RELEASE(chapters.list);
    tl_seeker_end(&seeker);
    tl_timeline_free(timeline);
    return ok;
}

const struct cli_command CLI_CHAPTERS = {
    .name = "chapters",
    .synopsis = "FILE --format FORMAT",
    .operands = 1,
    .summary = "Write video chapters from the periods, marks and pauses",
    .details = CLI_FILE_HELP,
    .example = "tickline chapters match.tkl --format youtube --in vod.json",
    .options =
        (const struct cli_option[]){
            {"format", "FORMAT", "youtube, webvtt or ffmetadata", 0, false}, CLI_IN_OPTION, CLI_LOG_OPTIONS, {0}},
    .run = run,
};
