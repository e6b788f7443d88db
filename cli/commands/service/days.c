#include "cli/remote.h"

static const struct cli_option OPTIONS[] = {
    {"from", "DAY", "from this day, like 2026-03-01", .is_argument = true},
    {"to", "DAY", "up to and including this one", .is_argument = true},
    {"zone", "ZONE", "take days there, like Europe/Berlin, in place of UTC", .is_argument = true},
    CLI_WHOSE_OPTIONS,
    CLI_JSON_OPTION,
    {0},
};

static void print_days(const json_t *days)
{
    printf("%-10s  %7s  %7s  %13s  %11s  %12s\n", "Day", "Matches", "Ended", "Played", "Paused", "Median match");
    for (size_t i = 0; i < json_array_size(days); i++) {
        const json_t *day = json_array_get(days, i);
        printf("%-10s  %7lld  %7lld  %13s  %11s  %12s\n", cli_label(tl_text_at(day, "day")).text,
               json_integer_value(json_object_get(day, "matches")), json_integer_value(json_object_get(day, "ended")),
               cli_clock(day, "played_us").text, cli_clock(day, "paused_us").text,
               cli_clock(json_object_get(day, "match_us"), "p50").text);
    }
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_client client;
    struct cli_path path = {"/v1/days"};
    json_t *reply = NULL;
    cli_add_options(&path, OPTIONS, arguments);
    bool ok = cli_connect(&client, arguments->operands[0], error) &&
              tl_client_json(&client, &(struct tl_call){.path = path.text}, &reply, error);
    if (ok && cli_option(arguments, "json") != NULL)
        cli_print_json(json_incref(reply));
    else if (ok)
        print_days(json_object_get(reply, "days"));
    json_decref(reply);
    tl_client_close(&client);
    return ok;
}

const struct cli_command CLI_DAYS = {
    .name = "days",
    .synopsis = "SERVICE_URL",
    .operands = 1,
    .summary = "Show a service's matches and play by day",
    .details = CLI_REMOTE_HELP,
    .example = "tickline days http://127.0.0.1:8420 --from 2026-03-01",
    .options = OPTIONS,
    .run = run,
};
