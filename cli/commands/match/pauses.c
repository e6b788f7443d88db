#include "cli/source.h"
#include "formats/answers/answers.h"

static void print_pauses(const json_t *answer)
{
    const json_t *pauses = json_object_get(answer, "pauses");
    const json_t *labels = json_object_get(answer, "by_label");
    printf("%11s  %11s  %s\n", "At", "Length", "Label");
    for (size_t i = 0; i < json_array_size(pauses); i++) {
        const json_t *pause = json_array_get(pauses, i);
        printf("%11s  %11s  %s\n", cli_clock(pause, "match_us").text, cli_clock(pause, "length_us").text,
               cli_label(tl_text_at(pause, "label")).text);
    }
    printf("\n%11s  %11s  %s\n", "Count", "Total", "Label");
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const json_t *totals = json_array_get(labels, i);
        printf("%11lld  %11s  %s\n", json_integer_value(json_object_get(totals, "count")),
               cli_clock(totals, "total_us").text, cli_label(tl_text_at(totals, "label")).text);
    }
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    return cli_show_list(arguments, "pauses", print_pauses, error);
}

const struct cli_command CLI_PAUSES = {
    .name = "pauses",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "List the pauses, with their count and total by label",
    .details = CLI_FILE_HELP,
    .example = "tickline pauses match.tkl",
    .options = (const struct cli_option[]){CLI_JSON_OPTION, {0}},
    .takes_log_options = true,
    .run = run,
};
