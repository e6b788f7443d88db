#include "cli/progress.h"
#include "cli/source.h"
#include "formats/answers/answers.h"

struct listing {
    json_t *pauses;
    struct tl_pause_tally tally;
};

static void add_pause(void *context, const struct tl_span *pause)
{
    struct listing *listing = context;
    json_array_append_new(listing->pauses, tl_json_span(pause));
    tl_tally_pause(&listing->tally, pause);
}

static void print_pauses(const json_t *answer)
{
    const json_t *pauses = json_object_get(answer, "pauses");
    const json_t *labels = json_object_get(answer, "by_label");
    printf("%11s  %11s  %s\n", "At", "Length", "Label");
    for (size_t i = 0; i < json_array_size(pauses); i++) {
        const json_t *pause = json_array_get(pauses, i);
        printf("%11s  %11s  %s\n", cli_clock(pause, "match_us").text, cli_clock(pause, "length_us").text,
               cli_label(cli_text_at(pause, "label")).text);
    }
    printf("\n%11s  %11s  %s\n", "Count", "Total", "Label");
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const json_t *totals = json_array_get(labels, i);
        printf("%11lld  %11s  %s\n", json_integer_value(json_object_get(totals, "count")),
               cli_clock(totals, "total_us").text, cli_label(cli_text_at(totals, "label")).text);
    }
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_timeline *timeline = cli_open(arguments->operands[0], arguments, error);
    struct listing listing = {.pauses = json_array()};
    bool ok = timeline != NULL && tl_each_pause(timeline, add_pause, &listing, error);
    json_t *answer = json_pack("{so}", "pauses", listing.pauses);
    json_object_update_new(answer, tl_json_pause_totals(&listing.tally));
    cli_progress_end();
    if (ok && cli_option(arguments, "json") != NULL)
        cli_print_json(json_incref(answer));
    else if (ok)
        print_pauses(answer);
    json_decref(answer);
    json_decref(listing.tally.labels);
    tl_timeline_free(timeline);
    return ok;
}

const struct cli_command CLI_PAUSES = {
    .name = "pauses",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "List the pauses, with their count and total by label",
    .details = CLI_FILE_HELP,
    .example = "tickline pauses match.tkl",
    .options = (const struct cli_option[]){CLI_JSON_OPTION, CLI_LOG_OPTIONS, {0}},
    .run = run,
};
