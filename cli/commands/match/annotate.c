#include "base/id.h"
#include "cli/annotate/many.h"
#include "cli/archive/folder.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "cli/stream.h"

/* The header that --by id=COLUMN names, or NULL for any other mapping. */
static const char *header_of_ids(const struct cli_given *given)
{
    if (strcmp(given->name, "by") != 0)
        return NULL;
    struct tl_slice mapping = tl_slice_of(given->value);
    return tl_slice_is(mapping, "id") || tl_accept(&mapping, "id=") ? mapping.at : NULL;
}

static bool read_columns(const struct cli_arguments *arguments, struct tl_seek_columns *columns, struct tl_error *error)
{
    *columns = (struct tl_seek_columns){"--by", .snaps = cli_option(arguments, "snap") != NULL};
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (strcmp(arguments->given[i].name, "by") == 0 && header_of_ids(&arguments->given[i]) == NULL &&
            !tl_add_seek_column(columns, arguments->given[i].value, error))
            return false;
    }
    return tl_check_seek_columns(columns, error);
}

static const struct cli_option OPTIONS[] = {
    {"by", "CLOCK=COLUMN",
     "the column to seek by, as in frame=tick or hud=clock; again for id, epoch, period or hud_label", .repeats = true,
     .is_argument = true},
    {"snap", .help = "where a row's time is not recorded, take the nearest that is", .is_argument = true},
    {"in", "VIDEO", .help = "add each row's place in this linked video, or in one described in VIDEO.json"},
    {"set", "NAME", .help = "print nothing, but store the rows at the match's URL as this set of annotations"},
    {"label", "COLUMN", "with --set, the column that has each row's label", .is_argument = true},
    {0}};

/* The service reads the table, so that there is one way to do that. */
static bool store_as_set(const char *set, const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *events = arguments->operands[1];
    if (!cli_is_url(arguments->operands[0]))
        return tl_fail(error, TL_BAD_REQUEST, "a file keeps no annotations; push it, and give the match's URL");
    struct cli_path path;
    struct cli_stream stream = {0};
    json_t *reply = NULL;
    snprintf(path.text, sizeof path.text, "/annotations/%s", set);
    cli_add_options(&path, OPTIONS, arguments);
    bool ok = tl_check_id(tl_slice_of(set), "set's name", error) &&
              ((cli_stream_open(&stream, events, 0, error) && cli_stream_read_all(&stream, error) &&
                cli_call_match(arguments->operands[0],
                               &(struct tl_call){"PUT", path.text, "Content-Type: text/csv", stream.input.window.at,
                                                 stream.input.window.length},
                               &reply, error)) ||
               tl_fail_within(error, "%s", cli_name_of(events)));
    int64_t count = json_integer_value(json_object_get(reply, "count"));
    cli_progress_end();
    if (ok)
        printf("The set %s has %s annotation%s.\n", set, cli_count(count).text, cli_plural(count));
    json_decref(reply);
    cli_stream_close(&stream);
    return ok;
}

/* Where the rows' matches are: in a season if `ids` names the column of their ids, and otherwise in one timeline. */
struct matches {
    const char *ids;
    struct cli_season season;
    struct tl_timeline *timeline;
    struct tl_seeker seeker;
};

static bool open_matches(struct matches *matches, const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *video = cli_option(arguments, "in");
    if (matches->ids != NULL)
        return cli_check_no_log_options(arguments, error) &&
               cli_open_season(&matches->season, arguments->operands[0], error);
    if (cli_has_views(arguments->operands[0]))
        return tl_fail(error, TL_BAD_REQUEST, "an archive has many matches; add --by id=COLUMN for each row's");
    matches->timeline = cli_open(arguments->operands[0], arguments, error);
    matches->seeker = cli_seeker(matches->timeline, error);
    if (matches->timeline == NULL || (video != NULL && !tl_seeker_use_video(&matches->seeker, video)))
        return false;
    cli_note_video(&matches->seeker);
    return true;
}

static bool print_table(struct matches *matches, struct tl_seek_columns *columns, const struct cli_arguments *arguments,
                        struct tl_error *error)
{
    const char *video = cli_option(arguments, "in");
    struct cli_stream stream = {0};
    struct cli_event_table table = {&stream.input, columns, video != NULL};
    bool ok = cli_stream_open(&stream, arguments->operands[1], 0, error) && cli_stream_read_all(&stream, error);
    cli_progress_end();
    if (ok && cli_table_find_header(&table, error))
        ok = matches->ids != NULL ? cli_annotate_many(&table, &matches->season, matches->ids, video, error)
                                  : cli_annotate_one(&table, &matches->seeker, error);
    else
        ok = false;
    cli_table_release(&table);
    cli_stream_close(&stream);
    return ok || tl_fail_within(error, "%s", cli_name_of(arguments->operands[1]));
}

static bool print_annotated(const char *ids, const struct cli_arguments *arguments, struct tl_error *error)
{
    struct matches matches = {ids};
    struct tl_seek_columns columns;
    bool ok = read_columns(arguments, &columns, error) && open_matches(&matches, arguments, error) &&
              print_table(&matches, &columns, arguments, error);
    tl_seeker_end(&matches.seeker);
    tl_timeline_free(matches.timeline);
    cli_close_season(&matches.season);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *ids = NULL;
    for (size_t i = 0; ids == NULL && i < arguments->given_count; i++)
        ids = header_of_ids(&arguments->given[i]);
    const char *set = cli_option(arguments, "set");
    if (set == NULL && cli_option(arguments, "label") != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "--label goes only with --set; leave it out");
    if (set != NULL && cli_option(arguments, "in") != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "a set is placed in a video when it is read; leave out --in");
    if (set != NULL && ids != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "a set belongs to one match; leave out --by id, and give its URL");
    return set != NULL ? store_as_set(set, arguments, error) : print_annotated(ids, arguments, error);
}

const struct cli_command CLI_ANNOTATE = {
    .name = "annotate",
    .synopsis = "FILE EVENTS.csv --by CLOCK=COLUMN",
    .operands = 2,
    .summary = "Print a table of events with match time, UTC, state, period and HUD clock added",
    .details = CLI_FILE_HELP
    "\nWith --by id=COLUMN it is an archive or a service's URL, and the rows may be of any of its matches.",
    .example = "tickline annotate match.tkl kills.csv --by frame=tick > kills-timed.csv",
    .options = OPTIONS,
    .takes_log_options = true,
    .run = run,
};
