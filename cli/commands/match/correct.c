#include <stdio.h>

#include "cli/commands/match/correction_options.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/records/edits.h"
#include "formats/text/json.h"

static const struct cli_option OPTIONS[] = {
    {"reason", "TEXT", .help = "why; a service keeps it with the new version"},
    {"drop", "N", "remove event N, as tickline events numbers it", .repeats = true},
    {"relabel", "N", "give event N the --label that follows", .repeats = true},
    {"move", "N", "move event N to the --to that follows", .repeats = true},
    {"add", "EVENT", "add an event, or a setting like hud=45:00, at the --at that follows", .repeats = true},
    {"label", "TEXT", "the label, after --relabel or --add", .repeats = true},
    {"to", "CLOCK=VALUE", "a seek, like match=26:31; again for epoch", .repeats = true},
    {"at", "CLOCK=VALUE", "the same, after --add", .repeats = true},
    {"with", "FIELD=VALUE", "another field of what is added, like match=10:05 for a restore", .repeats = true},
    {"edits", "EDITS.json", .help = "take the edits from a file, as the HTTP route has them"},
    {"revert", "VERSION", .help = "go back to an earlier version of a match at a URL"},
    {"if-version", "N", "refuse if the match at the URL is at another version", .is_argument = true},
    {"dry-run", .help = "show the durations, and change nothing", .is_argument = true},
    {"output", "OUT.tkl", "where a file's correction goes", 'o', false},
    CLI_JSON_OPTION,
    CLI_LOG_OPTIONS,
    {0}};

static json_t *correct_served(const struct cli_arguments *arguments, json_t *correction, struct tl_error *error)
{
    struct cli_path path = {"/corrections"};
    tl_bytes body = {0};
    json_t *reply = NULL;
    cli_add_options(&path, OPTIONS, arguments);
    bool ok =
        (tl_json_write_exactly(json_incref(correction), &body) || tl_no_memory(error)) &&
        cli_call_match(arguments->operands[0],
                       &(struct tl_call){"POST", path.text, "Content-Type: application/json", body.items, body.count},
                       &reply, error);
    TL_RELEASE(body);
    if (ok)
        return reply;
    json_decref(reply);
    return NULL;
}

static json_t *correct_file(const struct cli_arguments *arguments, json_t *correction, struct tl_error *error)
{
    const char *path = arguments->operands[0];
    struct tl_timeline *timeline = cli_open(path, arguments, error);
    if (timeline == NULL)
        return NULL;
    struct tl_seeker seeker = cli_seeker(path, timeline, error);
    struct tl_corrected corrected;
    bool ok = tl_apply_edits(json_object_get(correction, "edits"), &seeker, &corrected, error) &&
              (cli_option(arguments, "dry-run") != NULL ||
               cli_save(&corrected.timeline, cli_option(arguments, "output"), error));
    json_t *reply = ok ? tl_json_correction(TL_UNKNOWN, timeline, &corrected.timeline, &corrected) : NULL;
    tl_corrected_release(&corrected);
    tl_seeker_end(&seeker);
    tl_timeline_free(timeline);
    return reply;
}

static bool check_target(const struct cli_arguments *arguments, bool reverts, struct tl_error *error)
{
    const char *out = cli_option(arguments, "output");
    if (cli_is_url(arguments->operands[0]))
        return out == NULL ||
               tl_fail(error, TL_BAD_REQUEST,
                       "a match at a URL is corrected there; leave out -o, or import it to a file first");
    if (reverts || cli_option(arguments, "if-version") != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "a file has no versions; give the match's URL");
    return cli_option(arguments, "dry-run") != NULL || cli_check_output(arguments->operands[0], out, error);
}

static void print_durations(const json_t *reply)
{
    static const char *const ROWS[][2] = {{"Official duration", "match_us"}, {"Played", "played_us"},
                                          {"Paused", "paused_us"},           {"Superseded", "superseded_us"},
                                          {"Unrecorded", "unrecorded_us"},   {"Lobby", "lobby_us"},
                                          {"After the end", "post_us"},      {"Wall time", "wall_us"}};
    printf("%-17s  %11s  %11s\n", "", "Before", "After");
    for (size_t i = 0; i < TL_COUNT(ROWS); i++)
        printf("%-17s  %11s  %11s\n", ROWS[i][0], cli_clock(json_object_get(reply, "before"), ROWS[i][1]).text,
               cli_clock(json_object_get(reply, "after"), ROWS[i][1]).text);
}

static void report(const struct cli_arguments *arguments, json_t *reply)
{
    cli_progress_end();
    cli_note_warnings(cli_name_of(arguments->operands[0]), "edit", json_object_get(reply, "warnings"));
    if (cli_option(arguments, "json") != NULL) {
        cli_print_json(json_incref(reply));
        return;
    }
    print_durations(reply);
    if (cli_option(arguments, "dry-run") != NULL)
        puts("This was a dry run, and nothing has changed.");
    else if (cli_is_url(arguments->operands[0]))
        printf("The match is now at version %lld.\n", json_integer_value(json_object_get(reply, "version")));
    else
        printf("Wrote %s. A file keeps no reason and no earlier version, so keep the original.\n",
               cli_option(arguments, "output"));
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    json_t *correction = cli_correction_of(arguments, error);
    json_t *reply = NULL;
    int64_t revert;
    if (correction != NULL && tl_check_correction(correction, &revert, error) &&
        check_target(arguments, revert != TL_UNKNOWN, error))
        reply = (cli_is_url(arguments->operands[0]) ? correct_served : correct_file)(arguments, correction, error);
    bool ok = reply != NULL;
    if (ok)
        report(arguments, reply);
    json_decref(reply);
    json_decref(correction);
    return ok;
}

const struct cli_command CLI_CORRECT = {
    .name = "correct",
    .synopsis = "FILE --reason TEXT EDIT...",
    .operands = 1,
    .summary = "Change the events of a match that is over, and show the durations before and after",
    .details = CLI_FILE_HELP "\nNumbers and seeks mean what they did before the correction.\n" CLI_REMOTE_HELP,
    .example = "tickline correct match.tkl --reason 'wrong team' --relabel 1 --label technical --move 2 --to "
               "session=3:10 -o fixed.tkl",
    .options = OPTIONS,
    .run = run,
};
