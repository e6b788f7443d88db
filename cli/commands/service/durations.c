#include <stdio.h>

#include "base/time_text.h"
#include "cli/command.h"
#include "cli/remote.h"

static const struct cli_option OPTIONS[] = {
    {"group-by", "WHAT", "day, outcome or tag:NAME; up to three, with commas", .repeats = true, .is_argument = true},
    CLI_FILTER_OPTIONS,
    {"csv", .help = "print every figure as CSV"},
    CLI_JSON_OPTION,
    {0},
};

static void print_name(json_t *group)
{
    const char *name;
    json_t *value;
    json_object_foreach(group, name, value)
    {
        if (strcmp(name, "day") == 0 || strcmp(name, "outcome") == 0)
            printf("  %s", cli_label(json_string_value(value)).text);
    }
    json_object_foreach(json_object_get(group, "tags"), name, value)
        printf("  %s:%s", cli_label(name).text, cli_label(json_string_value(value)).text);
}

/* From the first start to the last end, so with the breaks between the matches. */
static struct tl_text span_of(const json_t *group)
{
    const char *start = tl_text_at(group, "first_start_utc");
    const char *end = tl_text_at(group, "last_end_utc");
    int64_t from_us;
    int64_t to_us;
    bool is_known = start != NULL && end != NULL && tl_read_utc(tl_slice_of(start), &from_us, NULL) &&
                    tl_read_utc(tl_slice_of(end), &to_us, NULL);
    return is_known ? tl_format_clock(to_us - from_us, 1) : (struct tl_text){"-"};
}

static void print_group(json_t *group)
{
    const json_t *lengths = json_object_get(group, "match_us");
    printf("%7lld  %7lld  %13s  %11s  %11s  %11s  %13s", json_integer_value(json_object_get(group, "count")),
           json_integer_value(json_object_get(group, "ended")), cli_clock(lengths, "total").text,
           cli_clock(lengths, "p50").text, cli_clock(lengths, "p95").text,
           cli_clock(json_object_get(group, "paused_us"), "total").text, span_of(group).text);
    print_name(group);
    putchar('\n');
}

static void print_totals(json_t *totals)
{
    const json_t *groups = json_object_get(totals, "groups");
    const json_t *damaged = json_object_get(totals, "damaged");
    printf("%7s  %7s  %13s  %11s  %11s  %11s  %13s\n", "Matches", "Ended", "Match time", "Median", "95% within",
           "Paused", "First to last");
    if (groups == NULL)
        print_group(totals);
    for (size_t i = 0; i < json_array_size(groups); i++)
        print_group(json_array_get(groups, i));
    if (json_array_size(damaged) > 0)
        cli_note("%zu damaged, such as %s, and left out; --json lists them", json_array_size(damaged),
                 cli_label(json_string_value(json_array_get(damaged, 0))).text);
}

static bool print_csv(struct tl_client *client, const char *path, struct tl_error *error)
{
    tl_bytes text = {0};
    bool ok = tl_client_call(client, &(struct tl_call){.path = path, .header = "Accept: text/csv"}, &text, error);
    if (ok && text.count > 0)
        fwrite(text.items, 1, text.count, stdout);
    TL_RELEASE(text);
    return ok;
}

static bool print(struct tl_client *client, const char *path, bool as_json, struct tl_error *error)
{
    json_t *totals;
    bool ok = tl_client_json(client, &(struct tl_call){.path = path}, &totals, error);
    if (ok && as_json)
        cli_print_json(json_incref(totals));
    else if (ok)
        print_totals(totals);
    json_decref(totals);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_client client;
    struct cli_path path = {"/v1/durations"};
    bool as_csv = cli_option(arguments, "csv") != NULL;
    bool as_json = cli_option(arguments, "json") != NULL;
    if (as_csv && as_json)
        return tl_fail(error, TL_BAD_REQUEST, "--csv does not go with --json; give one");
    cli_add_options(&path, OPTIONS, arguments);
    bool ok = cli_connect(&client, arguments->operands[0], error) &&
              (as_csv ? print_csv(&client, path.text, error) : print(&client, path.text, as_json, error));
    tl_client_close(&client);
    return ok;
}

const struct cli_command CLI_DURATIONS = {
    .name = "durations",
    .synopsis = "SERVICE_URL",
    .operands = 1,
    .summary = "Total a service's matches, together or in groups",
    .details = CLI_REMOTE_HELP,
    .example = "tickline durations http://127.0.0.1:8420 --from 2026-03-01 --to 2026-03-31 --group-by day,tag:mode",
    .options = OPTIONS,
    .run = run,
};
