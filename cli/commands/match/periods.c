#include "cli/progress.h"
#include "cli/source.h"
#include "formats/answers/answers.h"

static void add_period(void *periods, const struct tl_period *period)
{
    json_array_append_new(periods, tl_json_period(period));
}

static void print_periods(const json_t *periods)
{
    printf("%11s  %11s  %11s  %11s  %s\n", "Begins", "Played", "Logic time", "Paused", "Period");
    for (size_t i = 0; i < json_array_size(periods); i++) {
        const json_t *period = json_array_get(periods, i);
        printf("%11s  %11s  %11s  %11s  %s\n", cli_clock(period, "match_us").text, cli_clock(period, "played_us").text,
               cli_clock(period, "played_logic_us").text, cli_clock(period, "paused_us").text,
               cli_label(cli_text_at(period, "label")).text);
    }
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_timeline *timeline = cli_open(arguments->operands[0], arguments, error);
    json_t *periods = json_array();
    bool ok = timeline != NULL && tl_each_period(timeline, add_period, periods, error);
    cli_progress_end();
    if (ok && cli_option(arguments, "json") != NULL)
        cli_print_json(json_pack("{sO}", "periods", periods));
    else if (ok)
        print_periods(periods);
    json_decref(periods);
    tl_timeline_free(timeline);
    return ok;
}

const struct cli_command CLI_PERIODS = {
    .name = "periods",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "List the official rounds, halves and overtimes",
    .details = CLI_FILE_HELP,
    .example = "tickline periods match.tkl",
    .options = (const struct cli_option[]){CLI_JSON_OPTION, CLI_LOG_OPTIONS, {0}},
    .run = run,
};
