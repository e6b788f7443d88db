/* Adds columns to a user's table. Each row's own bytes are copied as they are, so nothing in it is reformatted. */
#include "base/id.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/answers/answers.h"
#include "formats/answers/seek_columns.h"
#include "formats/answers/table.h"
#include "formats/text/cells.h"
#include "formats/text/fields.h"
#include "timeline/query/seek.h"

/* Each group gets a prefix if the table has one of its names already. Scripts know the first group by its places. */
enum { FIRST_GROUP = 7 };
static const char *const ADDED[] = {"match_us",   "match_time", "utc",        "phase",  "paused",   "superseded",
                                    "seek_error", "period",     "elapsed_us", "hud_us", "hud_time", "hud_label"};

struct table {
    struct tl_seek_columns columns;
    struct tl_seeker seeker;
    struct tl_input *input;
    int64_t line;
    char separator;
    size_t width;
    tl_bytes out;
    bool out_of_memory;
    int64_t missed;
};

static bool read_columns(const struct cli_arguments *arguments, struct tl_seek_columns *columns, struct tl_error *error)
{
    *columns = (struct tl_seek_columns){"--by", .snaps = cli_option(arguments, "snap") != NULL};
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (strcmp(arguments->given[i].name, "by") == 0 &&
            !tl_add_seek_column(columns, arguments->given[i].value, error))
            return false;
    }
    return tl_check_seek_columns(columns, error);
}

static void put(struct table *table, const char *text, size_t length)
{
    table->out_of_memory |= !TL_APPEND(table->out, text, length);
}

/* Copies the row that `row` has passed, with empty cells and then `added` before its line end. */
static void copy_row(struct table *table, const struct tl_row *row, size_t empty_cells, struct tl_slice added)
{
    struct tl_slice text = {table->input->window.at, (size_t)(row->rest.at - table->input->window.at)};
    size_t body = text.length;
    while (body > 0 && (text.at[body - 1] == '\n' || text.at[body - 1] == '\r'))
        body--;
    put(table, text.at, body);
    while (empty_cells-- > 0)
        put(table, &table->separator, 1);
    put(table, added.at, added.length);
    put(table, text.at + body, text.length - body);
    table->input->window = row->rest;
    table->line += row->lines;
}

/* The same with the added cells, in line with the header's. The row has `own` cells. */
static void extend_row(struct table *table, const struct tl_row *row, size_t own, const bool *clashes,
                       const char *const *cells)
{
    char added[TL_COUNT(ADDED) * sizeof(struct tl_text) + 2 * TL_TEXT_CELL_BYTES];
    char *end = added;
    for (size_t i = 0; i < TL_COUNT(ADDED); i++) {
        *end++ = table->separator;
        if (clashes != NULL && clashes[i >= FIRST_GROUP])
            end = stpcpy(end, "tickline_");
        if (cells[i] != NULL && *cells[i] != '\0')
            end = stpcpy(end, cells[i]);
    }
    copy_row(table, row, table->width - own, (struct tl_slice){added, (size_t)(end - added)});
}

static bool annotate_header(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    bool clashes[2] = {false, false};
    for (struct tl_cell cell; !row.over && tl_next_cell(&row, &cell, error); table->width++) {
        tl_note_header_cell(&table->columns, table->width, cell);
        for (size_t i = 0; i < TL_COUNT(ADDED); i++)
            clashes[i >= FIRST_GROUP] |= tl_same_name(tl_trim(cell.text), ADDED[i], true);
    }
    if (!tl_check_seek_columns_found(&table->columns, error))
        return false;
    extend_row(table, &row, table->width, clashes, ADDED);
    return true;
}

static bool find_header(struct table *table, struct tl_error *error)
{
    struct tl_slice first = {0};
    for (int rows = 0; rows < TL_HEADER_WITHIN_ROWS && table->input->window.length > 0;) {
        struct tl_guess guess;
        if (!tl_guess_row(table->input, tl_is_seek_header, &table->columns, &guess, error))
            return tl_fail_at_line(error, table->line);
        table->separator = guess.row.separator;
        if (guess.named > 0)
            return annotate_header(table, error);
        if (first.length == 0 && guess.filled > 1)
            first = (struct tl_slice){table->input->window.at,
                                      (size_t)tl_min(guess.row.rest.at - table->input->window.at - 1, 300)};
        copy_row(table, &guess.row, 0, tl_slice_of(""));
        rows += guess.filled > 0;
    }
    return tl_fail(error, TL_BAD_RECORD,
                   "no column is called \"%.48s\"; correct --by, or save it as CSV in UTF-8. It begins: %.*s",
                   tl_header_of(table->columns.items), (int)first.length, first.length > 0 ? first.at : "");
}

static bool seek_row(struct table *table, struct tl_position *position, struct tl_error *error)
{
    struct tl_question question;
    struct tl_places found;
    if (!tl_question_of_row(&table->columns, table->separator, &question, error) ||
        !tl_seeker_find(&table->seeker, &question, &found))
        return false;
    *position = tl_describe_found(&table->seeker.lookup, &found, 0);
    return true;
}

static struct tl_text number_cell(int64_t us)
{
    struct tl_text out = {""};
    if (us != TL_UNKNOWN)
        tl_put_integer(out.text, us);
    return out;
}

static struct tl_text clock_cell(int64_t us)
{
    return us != TL_UNKNOWN ? tl_format_clock(us, 3) : (struct tl_text){""};
}

static void copy_answer(struct table *table, const struct tl_row *row, size_t own, const struct tl_position *at)
{
    char period[TL_TEXT_CELL_BYTES];
    char hud_label[TL_TEXT_CELL_BYTES];
    struct tl_text utc = at->utc.us != TL_UNKNOWN ? tl_format_utc(at->utc) : (struct tl_text){""};
    extend_row(table, row, own, NULL,
               (const char *[]){number_cell(at->match.us).text, clock_cell(at->match.us).text, utc.text,
                                tl_phase_name(at->phase), at->paused ? "true" : "false",
                                at->superseded ? "true" : "false", NULL, tl_text_cell(at->period, period),
                                number_cell(at->elapsed_us).text, number_cell(at->hud.us).text,
                                clock_cell(at->hud.us).text, tl_text_cell(at->hud_label, hud_label)});
}

static bool annotate_row(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);

    struct tl_position position;
    size_t own = 0;
    bool filled = false;
    for (struct tl_cell cell; !row.over; own++) {
        if (!tl_next_cell(&row, &cell, error))
            return false;
        tl_note_row_cell(&table->columns, own, cell);
        filled |= cell.text.length > 0;
    }
    if (filled && own > table->width)
        return tl_fail(error, TL_BAD_RECORD,
                       "the row has %zu cells, and the header %zu; name every column, or quote the cell", own,
                       table->width);
    if (!filled) {
        copy_row(table, &row, 0, tl_slice_of(""));
    } else if (seek_row(table, &position, error)) {
        copy_answer(table, &row, own, &position);
    } else {
        if (table->missed++ == 0)
            cli_note("line %" PRId64 ": %s", table->line, error->detail);
        extend_row(table, &row, own, NULL,
                   (const char * [TL_COUNT(ADDED)]){[FIRST_GROUP - 1] = tl_code_name(error->code)});
    }
    return !table->seeker.lookup.failed;
}

static bool annotate(struct table *table, struct tl_error *error)
{
    const char *start = table->input->window.at;
    tl_input_skip_mark(table->input);
    put(table, start, (size_t)(table->input->window.at - start));
    if (!find_header(table, error))
        return false;
    while (table->input->window.length > 0) {
        if (!annotate_row(table, error))
            return tl_fail_at_line(error, table->line);
    }
    return !table->out_of_memory || tl_no_memory(error);
}

static const struct cli_option OPTIONS[] = {
    {"by", "CLOCK=COLUMN", "the column to seek by, as in frame=tick or hud=clock; again for epoch, period or hud_label",
     .repeats = true, .is_argument = true},
    {"snap", .help = "where a row's time is not recorded, take the nearest that is", .is_argument = true},
    {"set", "NAME", .help = "print nothing, but store the rows at the match's URL as this set of annotations"},
    {"label", "COLUMN", "with --set, the column that has each row's label", .is_argument = true},
    CLI_LOG_OPTIONS,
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

static bool print_annotated(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *events = arguments->operands[1];
    struct cli_stream stream = {0};
    struct table table = {.input = &stream.input, .line = 1};
    struct tl_timeline *timeline =
        read_columns(arguments, &table.columns, error) ? cli_open(arguments->operands[0], arguments, error) : NULL;
    table.seeker = cli_seeker(arguments->operands[0], timeline, error);
    bool ok = timeline != NULL && ((cli_stream_open(&stream, events, 0, error) && cli_stream_read_all(&stream, error) &&
                                    annotate(&table, error)) ||
                                   tl_fail_within(error, "%s", cli_name_of(events)));
    cli_progress_end();
    if (ok)
        fwrite(table.out.items, 1, table.out.count, stdout);
    if (ok && table.missed > 0)
        cli_note("%s row%s had no answer; seek_error says why", cli_count(table.missed).text, cli_plural(table.missed));
    TL_RELEASE(table.out);
    cli_stream_close(&stream);
    tl_seeker_end(&table.seeker);
    tl_timeline_free(timeline);
    return ok;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *set = cli_option(arguments, "set");
    if (set == NULL && cli_option(arguments, "label") != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "--label goes only with --set; leave it out");
    return set != NULL ? store_as_set(set, arguments, error) : print_annotated(arguments, error);
}

const struct cli_command CLI_ANNOTATE = {
    .name = "annotate",
    .synopsis = "FILE EVENTS.csv --by CLOCK=COLUMN",
    .operands = 2,
    .summary = "Print a table of events with match time, UTC, state, period and HUD clock added",
    .details = CLI_FILE_HELP,
    .example = "tickline annotate match.tkl kills.csv --by frame=tick > kills-timed.csv",
    .options = OPTIONS,
    .run = run,
};
