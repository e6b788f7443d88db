#include "cli/progress.h"
#include "cli/source.h"
#include "timeline/text/answers.h"
#include "timeline/text/question.h"

static const struct cli_option OPTIONS[] = {
    {"match", "T", "by match time, such as 12:34.5, 1:02:03, -0:30 or 90", 0, false},
    {"logic", "T", "by logic time: play counted in frames at the tick rate", 0, false},
    {"utc", "T", "by the calendar, such as 2026-03-01T20:08:20Z", 0, false},
    {"frame", "N", "by frame number", 0, false},
    {"session", "T", "by the game server's clock", 0, false},
    {"epoch", "N", "with --frame or --session: in this epoch only", 0, false},
    CLI_JSON_OPTION,
    CLI_LOG_OPTIONS,
    {0},
};

static bool read_question(const struct cli_arguments *arguments, struct tl_question *question, struct tl_error *error)
{
    for (const struct cli_option *option = OPTIONS; strcmp(option->name, "json") != 0; option++) {
        const char *value = cli_option(arguments, option->name);
        if (value != NULL && !tl_question_add(question, option->name, tl_slice_of(value), error))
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

static void print_position(const json_t *position)
{
    const char *utc = json_string_value(json_object_get(position, "utc"));
    print_time("Match time", position, "match_us");
    print_frame(position);
    printf("%-14s%lld\n", "Epoch", json_integer_value(json_object_get(position, "epoch")));
    print_time("Session time", position, "session_us");
    print_time("Logic time", position, "logic_us");
    if (utc != NULL)
        printf("%-14s%s\n", "UTC", utc);
    printf("%-14s%s%s%s\n", "State", json_string_value(json_object_get(position, "phase")),
           json_is_true(json_object_get(position, "paused")) ? ", paused" : "",
           json_is_true(json_object_get(position, "superseded")) ? ", superseded" : "");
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

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_question question = {0};
    struct tl_timeline *timeline =
        read_question(arguments, &question, error) ? cli_open(arguments->operands[0], arguments, error) : NULL;
    if (timeline == NULL)
        return false;
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    json_t *answer;
    bool found = tl_json_seek(&lookup, question.query, &answer);
    print_answer(arguments, answer, found);
    json_decref(answer);
    tl_lookup_end(&lookup);
    tl_timeline_free(timeline);
    return found;
}

const struct cli_command CLI_SEEK = {
    .name = "seek",
    .synopsis = "FILE (--match T | --logic T | --utc T | --frame N | --session T)",
    .operands = 1,
    .summary = "Find an instant by one clock, and show it on all of them",
    .details = CLI_FILE_HELP,
    .example = "tickline seek match.tkl --match 12:34",
    .options = OPTIONS,
    .run = run,
};
