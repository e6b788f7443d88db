#include "cli/remote.h"

static const struct cli_option OPTIONS[] = {
    CLI_FILTER_OPTIONS,
    {"order", "newest", "by start, in place of id", .is_argument = true},
    CLI_JSON_OPTION,
    {"limit", "N", "at most this many, in place of all", 0, false},
    {0},
};

static bool print_match(void *printed, json_t *match, struct tl_error *error)
{
    (void)error;
    const char *state = tl_text_at(match, tl_text_at(match, "outcome") != NULL ? "outcome" : "phase");
    const char *name;
    json_t *value;
    if ((*(int64_t *)printed)++ == 0)
        printf("%-10s  %11s  %-9s  %s\n", "Day", "Duration", "State", "Match");
    printf("%-10s  %11s  %-9s  %s", cli_label(tl_text_at(match, "day")).text,
           cli_clock(json_object_get(match, "durations"), "match_us").text, cli_label(state).text,
           cli_label(tl_text_at(match, "id")).text);
    json_object_foreach(json_object_get(match, "tags"), name, value)
        printf("  %s:%s", cli_label(name).text, cli_label(json_string_value(value)).text);
    putchar('\n');
    return true;
}

static bool keep_match(void *matches, json_t *match, struct tl_error *error)
{
    return json_array_append(matches, match) == 0 || tl_no_memory(error);
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_client client;
    struct cli_path path = {"/v1/matches"};
    bool as_json = cli_option(arguments, "json") != NULL;
    json_t *matches = json_array();
    int64_t printed = 0;
    struct cli_listing listing = {.visit = as_json ? keep_match : print_match,
                                  .context = as_json ? (void *)matches : &printed,
                                  .damaged = json_object()};
    cli_add_options(&path, OPTIONS, arguments);
    bool ok = cli_connect(&client, arguments->operands[0], error) &&
              cli_integer_option(arguments, "limit", 1, INT32_MAX, &listing.limit, error) &&
              cli_each_match(&client, &path, &listing, error);
    cli_note_damaged(listing.damaged);
    if (ok && as_json)
        cli_print_json(json_pack("{sO sO?}", "matches", matches, "next", listing.next));
    else if (ok && printed == 0)
        puts("No matches.");
    json_decref(matches);
    json_decref(listing.next);
    json_decref(listing.damaged);
    tl_client_close(&client);
    return ok;
}

const struct cli_command CLI_LIST = {
    .name = "list",
    .synopsis = "SERVICE_URL",
    .operands = 1,
    .summary = "List a service's matches",
    .details = CLI_REMOTE_HELP,
    .example = "tickline list http://127.0.0.1:8420 --tag series:final --order newest",
    .options = OPTIONS,
    .run = run,
};
