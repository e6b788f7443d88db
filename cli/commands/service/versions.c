#include <stdio.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "formats/answers/file.h"

/* It releases the text, which is a user's. */
static void print_indented(char *text)
{
    if (text != NULL) {
        tl_make_printable(text);
        printf("    %s\n", text);
    }
    free(text);
}

static void print_version(const json_t *version)
{
    const json_t *durations = json_object_get(version, "durations");
    const json_t *edits = json_object_get(version, "edits");
    const json_t *revert = json_object_get(version, "revert");
    const char *reason = tl_text_at(version, "reason");
    printf("Version %lld: official duration %s, paused %s", json_integer_value(json_object_get(version, "version")),
           cli_clock(durations, "match_us").text, cli_clock(durations, "paused_us").text);
    if (reason == NULL) {
        puts(", as recorded");
        return;
    }
    printf(", made %s", cli_label(tl_text_at(version, "made_utc")).text);
    if (tl_text_at(version, "by") != NULL)
        printf(" by %s", cli_label(tl_text_at(version, "by")).text);
    const json_t *brought = json_object_get(version, "brought");
    if (json_is_object(brought))
        printf(", as a file says that %s brought on %s",
               tl_text_at(brought, "by") != NULL ? cli_label(tl_text_at(brought, "by")).text : "somebody",
               cli_label(tl_text_at(brought, "utc")).text);
    putchar('\n');
    print_indented(strdup(reason));
    if (json_is_integer(revert))
        printf("    back to version %lld\n", json_integer_value(revert));
    for (size_t i = 0; i < json_array_size(edits); i++)
        print_indented(json_dumps(json_array_get(edits, i), JSON_REAL_PRECISION(16)));
}

static bool read_versions(const struct cli_arguments *arguments, json_t **reply, struct tl_error *error)
{
    if (cli_is_url(arguments->operands[0]))
        return cli_ask_match(arguments->operands[0], "/versions", reply, error);
    struct tl_timeline *timeline = cli_open(arguments->operands[0], arguments, error);
    *reply = timeline != NULL ? tl_json_file_versions(timeline, error) : NULL;
    tl_timeline_free(timeline);
    return *reply != NULL;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    json_t *reply;
    bool ok = read_versions(arguments, &reply, error);
    const json_t *versions = json_object_get(reply, "versions");
    bool as_json = cli_option(arguments, "json") != NULL;
    if (ok && as_json)
        cli_print_json(json_incref(reply));
    for (size_t i = 0; ok && !as_json && i < json_array_size(versions); i++)
        print_version(json_array_get(versions, i));
    json_decref(reply);
    return ok;
}

const struct cli_command CLI_VERSIONS = {
    .name = "versions",
    .synopsis = "FILE.tkl | URL",
    .operands = 1,
    .summary = "Show how a match was corrected, when and why",
    .details = CLI_REMOTE_HELP,
    .example = "tickline versions http://127.0.0.1:8420/v1/matches/final",
    .options = (const struct cli_option[]){CLI_JSON_OPTION, {0}},
    .run = run,
};
