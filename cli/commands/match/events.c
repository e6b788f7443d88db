#include <stdio.h>

#include "cli/source.h"
#include "formats/answers/answers.h"

static void print_events(const json_t *answer)
{
    const json_t *events = json_object_get(answer, "events");
    printf("%6s  %-8s  %11s  %5s  %11s  %-27s  %s\n", "Number", "Event", "Match time", "Epoch", "Session", "UTC",
           "Label");
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        printf("%6zu  %-8s  %11s  %5lld  %11s  %-27s  %s\n", i, tl_text_at(event, "event"),
               cli_clock(event, "match_us").text, json_integer_value(json_object_get(event, "epoch")),
               cli_clock(event, "session_us").text, cli_label(tl_text_at(event, "utc")).text,
               cli_label(tl_text_at(event, "label")).text);
    }
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    return cli_show_list(arguments, "events", print_events, error);
}

const struct cli_command CLI_EVENTS = {
    .name = "events",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "List the events and HUD settings, with the numbers that a correction names them by",
    .details = CLI_FILE_HELP,
    .example = "tickline events match.tkl",
    .options = (const struct cli_option[]){CLI_JSON_OPTION, {0}},
    .takes_log_options = true,
    .run = run,
};
