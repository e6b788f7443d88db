#include "cli/source.h"
#include "formats/answers/answers.h"

static void print_periods(const json_t *answer)
{
    const json_t *periods = json_object_get(answer, "periods");
    printf("%11s  %11s  %11s  %11s  %s\n", "Begins", "Played", "Logic time", "Paused", "Period");
    for (size_t i = 0; i < json_array_size(periods); i++) {
        const json_t *period = json_array_get(periods, i);
        printf("%11s  %11s  %11s  %11s  %s\n", cli_clock(period, "match_us").text, cli_clock(period, "played_us").text,
               cli_clock(period, "played_logic_us").text, cli_clock(period, "paused_us").text,
               cli_label(tl_text_at(period, "label")).text);
    }
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    return cli_show_list(arguments, "periods", print_periods, error);
}

const struct cli_command CLI_PERIODS = {
    .name = "periods",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "List the official rounds, halves and overtimes",
    .details = CLI_FILE_HELP,
    .example = "tickline periods match.tkl",
    .options = (const struct cli_option[]){CLI_JSON_OPTION, {0}},
    .takes_log_options = true,
    .run = run,
};
