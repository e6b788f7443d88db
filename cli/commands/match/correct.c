#include <stdio.h>

#include "cli/commands/match/correction_options.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/beside/doubts.h"
#include "formats/records/edits.h"
#include "formats/text/json.h"
#include "system/clocks.h"

static const struct cli_option OPTIONS[] = {
    {"reason", "TEXT", .help = "why; it is kept with the new version"},
    {"drop", "N", "remove event N, as tickline events numbers it", .repeats = true},
    {"relabel", "N", "give event N the --label that follows", .repeats = true},
    {"move", "N", "move event N to the --to that follows", .repeats = true},
    {"add", "EVENT", "add an event, or a setting like hud=45:00, at the --at that follows", .repeats = true},
    {"settle", "CODE", "settle the doubts that have this code", .repeats = true},
    {"label", "TEXT", "the label, after --relabel or --add", .repeats = true},
    {"to", "CLOCK=VALUE", "a seek, like match=26:31; again for epoch", .repeats = true},
    {"at", "CLOCK=VALUE", "the same, after --add", .repeats = true},
    {"with", "FIELD=VALUE", "another field of what is added, like match=10:05 for a restore", .repeats = true},
    {"edits", "EDITS.json", .help = "take the edits from a file, as the HTTP route has them"},
    {"revert", "VERSION", .help = "go back to an earlier version"},
    {"if-version", "N", "refuse if the match is at another version", .is_argument = true},
    {"dry-run", .help = "show the durations, and change nothing", .is_argument = true},
    {"output", "OUT.tkl", "where a file's correction goes", 'o', false},
    CLI_JSON_OPTION,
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

static bool check_version(const struct cli_arguments *arguments, int64_t version, int64_t revert,
                          struct tl_error *error)
{
    int64_t expected = version;
    if (!cli_integer_option(arguments, "if-version", 0, TL_MAX_VALUE, &expected, error))
        return false;
    return expected == version
               ? tl_check_next_version(version, revert, error)
               : tl_fail(error, TL_WRONG_VERSION, "the file is at version %" PRId64 "; read its events again", version);
}

static bool revert_file(const struct tl_timeline *file, int64_t version, struct tl_timeline *reverted,
                        struct tl_error *error)
{
    json_t *account = tl_load_version(file, version, reverted, error) ? tl_account_in(file, version, error) : NULL;
    bool ok = account != NULL;
    bool has_grown = tl_number_at(account, "batches_since") > 0 || reverted->frame_records != file->frame_records;
    json_decref(account);
    tl_timeline_inherit(reverted, file);
    return ok && (!has_grown || tl_refuse_revert(version, error));
}

static bool add_version(const struct tl_timeline *file, json_t *correction, int64_t revert,
                        struct tl_timeline *corrected, struct tl_error *error)
{
    json_object_set_new(correction, "made_utc", tl_json_utc((struct tl_utc){tl_calendar_us()}));
    json_t *account = tl_account_of(correction, revert);
    json_t *doubts = tl_doubts_in(file, error);
    bool ok = doubts != NULL && tl_correct_doubts(correction, revert, doubts, tl_version_of(file) + 1, error);
    ok = ok && tl_put_doubts(corrected, doubts, error) && tl_extend_trail(file, corrected, account, error);
    json_decref(doubts);
    json_decref(account);
    return ok;
}

static json_t *correct_file(const struct cli_arguments *arguments, json_t *correction, int64_t revert,
                            struct tl_error *error)
{
    bool is_dry = cli_option(arguments, "dry-run") != NULL;
    struct tl_timeline *timeline = (is_dry ? cli_open : cli_open_to_keep)(arguments->operands[0], arguments, error);
    if (timeline == NULL)
        return NULL;
    struct tl_seeker seeker = cli_seeker(timeline, error);
    struct tl_corrected corrected = {tl_timeline_empty()};
    bool ok = check_version(arguments, tl_version_of(timeline), revert, error);
    ok =
        ok && (revert != TL_UNKNOWN ? revert_file(timeline, revert, &corrected.timeline, error)
                                    : tl_apply_edits(json_object_get(correction, "edits"), &seeker, &corrected, error));
    ok = ok && add_version(timeline, correction, revert, &corrected.timeline, error);
    ok = ok && (is_dry || cli_save(&corrected.timeline, cli_option(arguments, "output"), error));
    json_t *reply =
        ok ? tl_json_correction(tl_version_of(&corrected.timeline), timeline, &corrected.timeline, &corrected) : NULL;
    tl_corrected_release(&corrected);
    tl_seeker_end(&seeker);
    tl_timeline_free(timeline);
    return reply;
}

static bool check_target(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *out = cli_option(arguments, "output");
    if (cli_is_url(arguments->operands[0]))
        return out == NULL ? cli_check_options_for_url(arguments, error)
                           : tl_fail(error, TL_BAD_REQUEST,
                                     "a match at a URL is corrected there; leave out -o, or import it to a file first");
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
        printf("Wrote %s, which is at version %" PRId64 ".\n", cli_option(arguments, "output"),
               tl_number_at(reply, "version"));
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    json_t *correction = cli_correction_of(arguments, error);
    json_t *reply = NULL;
    int64_t revert;
    if (correction != NULL && tl_check_correction(correction, &revert, error) && check_target(arguments, error))
        reply = cli_is_url(arguments->operands[0]) ? correct_served(arguments, correction, error)
                                                   : correct_file(arguments, correction, revert, error);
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
    .takes_log_options = true,
    .run = run,
};
