#include "formats/answers/chapters.h"

#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"

static const struct cli_option OPTIONS[] = {
    {"format", "FORMAT", "youtube, webvtt or ffmetadata", .is_argument = true},
    {"from", "LIST", "only from these, with commas: periods, marks, pauses, annotations:SET", .is_argument = true},
    CLI_IN_OPTION,
    CLI_LOG_OPTIONS,
    {0}};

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

/* Annotations are kept by a service, which then makes the chapters too. */
static bool note_set(void *needs_service, const char *name, struct tl_error *error)
{
    (void)name, (void)error;
    *(bool *)needs_service = true;
    return true;
}

static bool print_served(const struct cli_arguments *arguments, struct tl_error *error)
{
    if (!cli_is_url(arguments->operands[0]))
        return tl_fail(error, TL_BAD_REQUEST, "a file has no annotations; give the match's URL");
    struct cli_path path = {"/chapters"};
    tl_bytes text = {0};
    cli_add_options(&path, OPTIONS, arguments);
    bool ok = cli_fetch_from_match(arguments->operands[0], path.text, &text, error);
    if (ok)
        fwrite(text.items, 1, text.count, stdout);
    TL_RELEASE(text);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_chapters chapters = {0};
    bool needs_service = false;
    if (!tl_read_chapter_format(cli_option(arguments, "format"), &chapters.format, error) ||
        !tl_read_chapter_sources(cli_option(arguments, "from"), &chapters, note_set, &needs_service, error))
        return false;
    if (needs_service)
        return print_served(arguments, error);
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
    .summary = "Write video chapters from the periods, marks and pauses, or from annotations",
    .details = CLI_FILE_HELP,
    .example = "tickline chapters match.tkl --format youtube --in vod.json",
    .options = OPTIONS,
    .run = run,
};
