#include "timeline/ingest/thin.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/archive/folder.h"
#include "cli/archive/side_files.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "formats/answers/answers.h"
#include "formats/beside/thinning.h"
#include "formats/beside/trail.h"
#include "timeline/model/add_entry.h"

static const struct cli_option OPTIONS[] = {
    {"before", "DAY", .help = "at a service, the matches filed before this day, in UTC or in --zone"},
    {"archive", "DIR", .help = "at a service, only the matches that this archive holds whole"},
    {"without-archive", .help = "at a service, even though there is no copy of the frames"},
    {"undated", .help = "and those that have no day, which are otherwise left alone"},
    CLI_WHOSE_OPTIONS,
    {"within", "T", .help = "how far a frame's time may move, like 2ms or 0.5s (half a tick)"},
    {"dry-run", .help = "say what would be kept, and change nothing"},
    {"output", "OUT.tkl", "where a thinned file goes", 'o', false},
    {"json", .help = "print the counts as JSON"},
    {0}};

struct run {
    const struct cli_arguments *arguments;
    int64_t within_us;
    bool is_dry;
    struct tl_client client;
    json_t *damaged;  /* As a listing has it. */
    json_t *archived; /* NULL, or by id the day's `folder` that has it, and the `file` of its row. */
    int64_t thinned, already, live, unarchived, frames_before, frames;
};

/* It releases the answer. */
static void count(struct run *run, json_t *answer)
{
    bool was_already = json_is_true(json_object_get(answer, "already"));
    run->already += was_already;
    if (!was_already) {
        run->thinned++;
        run->frames_before += json_integer_value(json_object_get(json_object_get(answer, "thinned"), "frames"));
        run->frames += json_integer_value(json_object_get(answer, "frames"));
    }
    json_decref(answer);
}

static bool list_archived(struct run *run, const char *archive, struct tl_error *error)
{
    json_t *days = cli_days_in(archive, error);
    bool ok = days != NULL;
    run->archived = json_object();
    for (size_t i = 0; ok && i < json_array_size(days); i++) {
        json_t *rows = cli_read_rows(json_string_value(json_array_get(days, i)), error);
        const char *stem;
        json_t *row;
        json_object_foreach(rows, stem, row)
            json_object_set_new(run->archived, stem,
                                json_pack("{sO sO*}", "folder", json_array_get(days, i), CLI_FILE_COLUMN,
                                          json_object_get(row, CLI_FILE_COLUMN)));
        ok = rows != NULL;
        json_decref(rows);
    }
    json_decref(days);
    return ok;
}

/* The file itself is read, since a row does not show that it is still there and sound. */
static bool may_thin(const struct run *run, const json_t *match)
{
    const char *id = tl_text_at(match, "id");
    const json_t *row = json_object_get(run->archived, id);
    struct tl_timeline copy = tl_timeline_empty();
    bool is_whole = false;
    bool is_held = row != NULL &&
                   cli_open_archived(tl_text_at(row, "folder"), id, row, &copy, &is_whole, &(struct tl_error){0}) &&
                   is_whole && tl_digest_of(&copy) == tl_digest_at(match, "digest") &&
                   tl_version_of(&copy) == tl_number_at(match, "version");
    tl_timeline_release(&copy);
    return run->archived == NULL || is_held;
}

static struct cli_path route_for(const struct run *run, const char *id, const json_t *match)
{
    struct cli_path path;
    char within[24];
    snprintf(path.text, sizeof path.text, "%s%s/thin", *id != '\0' ? "/v1/matches/" : "", id);
    snprintf(within, sizeof within, "%" PRId64, run->within_us);
    cli_add_argument(&path, "within_us", run->within_us != TL_UNKNOWN ? within : NULL);
    cli_add_argument(&path, "if_digest", run->archived != NULL ? tl_text_at(match, "digest") : NULL);
    cli_add_argument(&path, "dry_run", run->is_dry ? "true" : NULL);
    return path;
}

/* A match may have been deleted, or made live again by a correction, since it was listed. */
static bool thin_listed(void *context, json_t *match, struct tl_error *error)
{
    struct run *run = context;
    const char *id = tl_text_at(match, "id");
    const char *day = tl_text_at(match, "day");
    if (day != NULL && strcmp(day, cli_option(run->arguments, "before")) >= 0)
        return true;

    bool is_live = !json_is_string(json_object_get(match, "outcome"));
    bool was_already = json_is_object(json_object_get(match, "thinned"));
    run->live += is_live;
    run->already += was_already && !is_live;
    if (is_live || was_already || id == NULL)
        return true;

    if (!may_thin(run, match)) {
        run->unarchived++;
        return true;
    }
    json_t *answer;
    bool ok = tl_client_json(&run->client, &(struct tl_call){"POST", route_for(run, id, match).text, .body = ""},
                             &answer, error);
    if (ok)
        count(run, json_incref(answer));
    json_decref(answer);
    cli_progress_at(run->thinned);
    if (!ok && error->code == TL_BAD_FILE)
        json_object_set_new(run->damaged, id, json_true());
    run->live += !ok && error->code == TL_MATCH_LIVE;
    run->unarchived += !ok && error->code == TL_WRONG_VERSION;
    return ok || error->code == TL_BAD_FILE || error->code == TL_MATCH_LIVE || error->code == TL_WRONG_VERSION ||
           error->code == TL_NO_SUCH_MATCH || tl_fail_within(error, "%s", id);
}

static bool thin_service(struct run *run, struct tl_error *error)
{
    const char *before = cli_option(run->arguments, "before");
    int64_t day;
    if (before == NULL || !tl_read_day(tl_slice_of(before), &day, NULL))
        return tl_fail(error, TL_BAD_REQUEST, "say which matches, with --before and a day like 2026-03-01");

    struct cli_path path = {"/v1/matches"};
    struct cli_listing listing = {.visit = thin_listed, .context = run, .damaged = run->damaged};
    cli_add_argument(&path, "zone", cli_option(run->arguments, "zone"));
    if (cli_option(run->arguments, "undated") == NULL)
        cli_add_argument(&path, "to", tl_format_day(day - 1).text);
    cli_add_options(&path, OPTIONS, run->arguments);
    cli_progress_step("thinning", 0);
    bool ok = cli_connect(&run->client, run->arguments->operands[0], error) &&
              cli_each_match(&run->client, &path, &listing, error);
    cli_note_damaged(listing.damaged);
    json_decref(listing.next);
    tl_client_close(&run->client);
    return ok;
}

static bool thin_served(struct run *run, struct tl_error *error)
{
    const char *url = run->arguments->operands[0];
    json_t *match;
    json_t *answer = NULL;
    bool ok = cli_ask_match(url, "", &match, error);
    if (ok && !json_is_object(json_object_get(match, "thinned")) && !may_thin(run, match))
        ok = tl_fail(error, TL_CONFLICT, "the archive does not hold this match whole; run tickline archive first");
    ok = ok &&
         cli_call_match(url, &(struct tl_call){"POST", route_for(run, "", match).text, .body = ""}, &answer, error);
    json_decref(match);
    if (ok)
        count(run, json_incref(answer));
    json_decref(answer);
    return ok;
}

static bool thin_file(struct run *run, struct tl_error *error)
{
    const char *path = run->arguments->operands[0];
    const char *out = cli_option(run->arguments, "output");
    if (!run->is_dry && !cli_check_output(path, out, error))
        return false;
    struct tl_timeline *timeline = (run->is_dry ? cli_open : cli_open_to_keep)(path, run->arguments, error);
    if (timeline == NULL)
        return false;
    bool was_already = tl_is_thinned(timeline);
    struct tl_timeline thinned = was_already ? tl_timeline_copy(timeline) : tl_timeline_empty();
    bool ok = (was_already || tl_thin_file(timeline, run->within_us, &thinned, error)) &&
              (run->is_dry || cli_save(&thinned, out, error));
    if (ok)
        count(run, tl_json_thinned(&thinned, was_already));
    tl_timeline_release(&thinned);
    tl_timeline_free(timeline);
    return ok;
}

static void report(const struct run *run)
{
    cli_progress_end();
    if (cli_option(run->arguments, "json") != NULL) {
        cli_print_json(json_pack("{sI sI sI sI sI sI}", "thinned", (json_int_t)run->thinned, "unarchived",
                                 (json_int_t)run->unarchived, "already", (json_int_t)run->already, "live",
                                 (json_int_t)run->live, "frames_before", (json_int_t)run->frames_before, "frames",
                                 (json_int_t)run->frames));
        return;
    }
    printf("%s %s, keeping %s of %s frames.\n", run->is_dry ? "Would thin" : "Thinned", cli_matches(run->thinned).text,
           cli_count(run->frames).text, cli_count(run->frames_before).text);
    if (run->already + run->live > 0)
        printf("Left alone: %s thinned already, and %s not over.\n", cli_count(run->already).text,
               cli_count(run->live).text);
    if (run->unarchived > 0)
        printf("Left alone: %s that the archive does not hold whole.\n", cli_count(run->unarchived).text);
}

static bool check_copy(struct run *run, struct tl_error *error)
{
    const char *archive = cli_option(run->arguments, "archive");
    bool without = cli_option(run->arguments, "without-archive") != NULL;
    if (!cli_is_url(run->arguments->operands[0]))
        return (archive == NULL && !without) ||
               tl_fail(error, TL_BAD_REQUEST,
                       "a file's original stays as it is; leave out --archive and --without-archive");
    if (archive != NULL ? without : !without && !run->is_dry)
        return tl_fail(error, TL_BAD_REQUEST,
                       "thinning destroys frames; either name the archive that has them with --archive DIR, or say "
                       "--without-archive");
    return cli_check_options_for_url(run->arguments, error) && (archive == NULL || list_archived(run, archive, error));
}

static bool thin(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *target = arguments->operands[0];
    const char *within = cli_option(arguments, "within");
    bool is_service = cli_is_url(target) && !tl_is_match_url(target);
    struct run run = {arguments, TL_UNKNOWN, cli_option(arguments, "dry-run") != NULL};
    if (within != NULL && !tl_read_argument("--within", tl_slice_of(within), TL_AS_CLOCK, &run.within_us, error))
        return false;
    if (!is_service && (cli_option(arguments, "before") != NULL || cli_option(arguments, "prefix") != NULL ||
                        cli_option(arguments, "tag") != NULL))
        return tl_fail(error, TL_BAD_REQUEST,
                       "this is one match; leave out --before, --prefix and --tag, or give a service's URL");
    if (cli_is_url(target) && cli_option(arguments, "output") != NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "a match at a URL is thinned there; leave out -o, or import it to a file first");

    run.damaged = json_object();
    bool ok = check_copy(&run, error) && (is_service           ? thin_service
                                          : cli_is_url(target) ? thin_served
                                                               : thin_file)(&run, error);
    if (ok)
        report(&run);
    ok = ok && cli_check_undamaged(run.damaged, run.is_dry ? "counted" : "thinned", error);
    json_decref(run.damaged);
    json_decref(run.archived);
    return ok;
}

const struct cli_command CLI_THIN = {
    .name = "thin",
    .synopsis = "SERVICE_URL --before DAY --archive DIR | MATCH_URL --archive DIR | FILE -o OUT.tkl",
    .operands = 1,
    .summary = "Keep only the frames that a match's answers need",
    .details = "Durations, events, annotations and hitches stay exact. It cannot be undone.\n"
               "A service's live matches are passed over. It can be stopped, and run again.\n" CLI_REMOTE_HELP,
    .example = "tickline thin http://127.0.0.1:8420 --before 2026-03-01 --archive archive",
    .options = OPTIONS,
    .takes_log_options = true,
    .run = thin,
};
