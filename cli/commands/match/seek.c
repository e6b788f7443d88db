#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "formats/answers/question.h"

static const struct cli_option OPTIONS[] = {
    {"match", "T", "by match time, such as 12:34.5, 1:02:03, -0:30 or 90", .is_argument = true},
    {"logic", "T", "by logic time: play counted in frames at the tick rate", .is_argument = true},
    {"utc", "T", "by the calendar, such as 2026-03-01T20:08:20Z", .is_argument = true},
    {"frame", "N", "by frame number", .is_argument = true},
    {"session", "T", "by the game server's clock", .is_argument = true},
    {"epoch", "N", "with --frame or --session: in this epoch only", .is_argument = true},
    {"recorded", "T", "by recorded time, which runs through the lobby, pauses and every epoch", .is_argument = true},
    {"hud", "T", "by the clock that players see, such as 0:47 left in a round", .is_argument = true},
    {"hud-label", "LABEL", "with --hud: on this clock only, such as bomb", .is_argument = true},
    {"period", "LABEL", "to the beginning of a period or, with --hud, in that period only", .is_argument = true},
    {"elapsed", "T", "with --period: this far into it", .is_argument = true},
    {"video", "T", "with --in: by the video's time", .is_argument = true},
    CLI_IN_OPTION,
    {"snap", .help = "where the time is not recorded, find the nearest that is", .is_argument = true},
    CLI_JSON_OPTION,
    {0},
};

static bool read_question(const struct cli_arguments *arguments, struct tl_question *question, struct tl_error *error)
{
    for (const struct cli_option *option = OPTIONS; option->name != NULL; option++) {
        const char *value = option->is_argument ? cli_option(arguments, option->name) : NULL;
        const char *name = strcmp(option->name, "hud-label") == 0 ? "hud_label" : option->name;
        if (value != NULL &&
            !tl_question_add(question, name, tl_slice_of(option->value != NULL ? value : "true"), error))
            return false;
    }
    return tl_question_finish(question, error);
}

static void print_time(const char *name, const json_t *position, const char *key)
{
    const json_t *us = json_object_get(position, key);
    if (json_is_integer(us))
        printf("%-14s%s\n", name, tl_format_clock(json_integer_value(us), 6).text);
}

static void print_frame(const json_t *position)
{
    const json_t *frame = json_object_get(position, "frame");
    json_int_t recorded = json_integer_value(json_object_get(position, "recorded_frame"));
    if (!json_is_integer(frame))
        return;
    printf("%-14s%lld", "Frame", json_integer_value(frame));
    if (recorded != json_integer_value(frame))
        printf(" (between the recorded frames %lld and %lld)", recorded,
               json_integer_value(json_object_get(position, "next_frame")));
    putchar('\n');
}

static void print_cues(const json_t *position)
{
    const char *period = tl_text_at(position, "period");
    const char *label = tl_text_at(position, "hud_label");
    const json_t *hud_us = json_object_get(position, "hud_us");
    if (period != NULL)
        printf("%-14s%s\n", "Period", cli_label(period).text);
    print_time("  elapsed", position, "elapsed_us");
    if (json_is_integer(hud_us))
        printf(label != NULL ? "%-14s%s (%s)\n" : "%-14s%s\n", "HUD clock",
               tl_format_clock(json_integer_value(hud_us), 6).text, cli_label(label).text);
}

static void print_position(const json_t *position)
{
    const char *utc = tl_text_at(position, "utc");
    const char *video_url = tl_text_at(position, "video_url");
    print_time("Match time", position, "match_us");
    print_cues(position);
    print_frame(position);
    printf("%-14s%lld\n", "Epoch", json_integer_value(json_object_get(position, "epoch")));
    print_time("Session time", position, "session_us");
    print_time("Logic time", position, "logic_us");
    print_time("Video time", position, "video_us");
    if (video_url != NULL)
        printf("%-14s%s\n", "Video", video_url);
    if (utc != NULL)
        printf("%-14s%s\n", "UTC", utc);
    printf("%-14s%s%s%s%s\n", "State", tl_text_at(position, "phase"),
           json_is_true(json_object_get(position, "paused")) ? ", paused" : "",
           json_is_true(json_object_get(position, "superseded")) ? ", superseded" : "",
           json_is_true(json_object_get(position, "snapped")) ? " (the nearest recorded instant)" : "");
}

static void print_answer(const struct cli_arguments *arguments, json_t *answer, bool found)
{
    const json_t *candidates = json_object_get(answer, "candidates");
    cli_progress_end();
    if (cli_option(arguments, "json") != NULL) {
        cli_print_json(json_incref(answer));
    } else if (found) {
        print_position(answer);
    } else {
        for (size_t i = 0; i < json_array_size(candidates); i++) {
            printf("Candidate %zu\n", i + 1);
            print_position(json_array_get(candidates, i));
            putchar('\n');
        }
    }
    fflush(stdout);
}

static bool seek_in_file(const struct cli_arguments *arguments, const struct tl_question *question, json_t **answer,
                         struct tl_error *error)
{
    struct tl_timeline *timeline = cli_open(arguments->operands[0], arguments, error);
    if (timeline == NULL)
        return false;
    struct tl_seeker seeker = cli_seeker(timeline, error);
    bool found = tl_seeker_answer(&seeker, question, answer);
    cli_note_video(&seeker);
    tl_seeker_end(&seeker);
    tl_timeline_free(timeline);
    return found;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_question question = {0};
    struct cli_path path = {"/seek"};
    json_t *answer = NULL;
    if (!read_question(arguments, &question, error) || !cli_check_options_for_url(arguments, error))
        return false;
    cli_add_options(&path, OPTIONS, arguments);
    bool found = cli_is_url(arguments->operands[0]) ? cli_ask_match(arguments->operands[0], path.text, &answer, error)
                                                    : seek_in_file(arguments, &question, &answer, error);
    if (answer != NULL)
        print_answer(arguments, answer, found);
    json_decref(answer);
    return found;
}

const struct cli_command CLI_SEEK = {
    .name = "seek",
    .synopsis = "FILE (--match T | --hud T | --utc T | --frame N | --session T | ...)",
    .operands = 1,
    .summary = "Find an instant by one clock, and show it on all of them",
    .details = CLI_FILE_HELP,
    .example = "tickline seek match.tkl --match 12:34",
    .options = OPTIONS,
    .takes_log_options = true,
    .run = run,
};
