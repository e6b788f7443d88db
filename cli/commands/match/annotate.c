/* Adds columns to a user's table. Each row's own bytes are copied as they are, so nothing in it is reformatted. */
#include "cli/progress.h"
#include "cli/source.h"
#include "cli/stream.h"
#include "formats/answers/answers.h"
#include "formats/text/cells.h"
#include "formats/text/fields.h"
#include "timeline/query/seek.h"

enum { MOST_KEYS = 3 };

/* Each group gets a prefix if the table has one of its names already. Scripts know the first group by its places. */
enum { FIRST_GROUP = 7, LABEL_CELL_BYTES = 2 * TL_MAX_LABEL + 4 };
static const char *const ADDED[] = {"match_us",   "match_time", "utc",        "phase",  "paused",   "superseded",
                                    "seek_error", "period",     "elapsed_us", "hud_us", "hud_time", "hud_label"};

/* An argument of each row's seek, and the column that holds it. */
struct key {
    char name[32];
    const char *header;
    size_t column;
};

struct table {
    struct key keys[MOST_KEYS];
    size_t key_count;
    bool snaps, goes_by_hud;
    struct tl_seeker seeker;
    struct tl_input *input;
    int64_t line;
    char separator;
    size_t width;
    tl_bytes out;
    bool out_of_memory;
    int64_t missed;
};

static bool add_key(struct table *table, const char *mapping, struct tl_error *error)
{
    struct key *key = &table->keys[table->key_count];
    size_t length = strcspn(mapping, "=");
    if (mapping[length] == '\0' || length >= sizeof key->name || table->key_count == MOST_KEYS)
        return tl_fail(error, TL_BAD_REQUEST, "--by %s is malformed; write CLOCK=COLUMN, like frame=tick", mapping);
    *key = (struct key){.header = mapping + length + 1, .column = SIZE_MAX};
    memcpy(key->name, mapping, length);
    table->key_count++;
    return true;
}

/* The keys are tried on a sample row, so that a wrong --by is bad usage and not an error in every row. */
static bool read_keys(const struct cli_arguments *arguments, struct table *table, struct tl_error *error)
{
    struct tl_question sample = {0};
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (strcmp(arguments->given[i].name, "by") != 0)
            continue;
        if (!add_key(table, arguments->given[i].value, error))
            return false;
        const char *name = table->keys[table->key_count - 1].name;
        if (!tl_question_add(&sample, name, tl_slice_of(strcmp(name, "utc") == 0 ? "2026-03-01T00:00:00Z" : "0"),
                             error))
            return tl_fail_within(error, "--by");
    }
    table->snaps = cli_option(arguments, "snap") != NULL;
    table->goes_by_hud = sample.given & TL_ASKS_HUD;
    sample.query.flags = table->snaps ? TL_SNAP : 0;
    return tl_question_finish(&sample, error) || tl_fail_within(error, "--by");
}

static void put(struct table *table, const char *text, size_t length)
{
    table->out_of_memory |= !TL_APPEND(table->out, text, length);
}

/* Copies the row that `row` has passed. `cells` go before its line end, in line with the header's. */
static void copy_row(struct table *table, const struct tl_row *row, size_t own, const bool *clashes,
                     const char *const *cells)
{
    struct tl_slice text = {table->input->window.at, (size_t)(row->rest.at - table->input->window.at)};
    size_t body = text.length;
    while (body > 0 && (text.at[body - 1] == '\n' || text.at[body - 1] == '\r'))
        body--;
    put(table, text.at, body);
    for (; cells != NULL && own < table->width; own++)
        put(table, &table->separator, 1);
    for (size_t i = 0; cells != NULL && i < TL_COUNT(ADDED); i++) {
        put(table, &table->separator, 1);
        if (clashes != NULL && clashes[i >= FIRST_GROUP])
            put(table, "tickline_", strlen("tickline_"));
        if (cells[i] != NULL)
            put(table, cells[i], strlen(cells[i]));
    }
    put(table, text.at + body, text.length - body);
    table->input->window = row->rest;
    table->line += row->lines;
}

static bool is_key(void *context, struct tl_slice cell)
{
    const struct table *table = context;
    bool found = false;
    for (size_t i = 0; i < table->key_count; i++)
        found |= tl_same_name(cell, table->keys[i].header, true);
    return found;
}

static bool annotate_header(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    bool clashes[2] = {false, false};
    for (struct tl_cell cell; !row.over && tl_next_cell(&row, &cell, error); table->width++) {
        for (struct key *key = table->keys; key < table->keys + table->key_count; key++)
            key->column = key->column == SIZE_MAX && tl_same_name(tl_trim(cell.text), key->header, true) ? table->width
                                                                                                         : key->column;
        for (size_t i = 0; i < TL_COUNT(ADDED); i++)
            clashes[i >= FIRST_GROUP] |= tl_same_name(tl_trim(cell.text), ADDED[i], true);
    }
    for (size_t i = 0; i < table->key_count; i++) {
        if (table->keys[i].column == SIZE_MAX)
            return tl_fail(error, TL_BAD_RECORD, "the header has no column \"%.48s\"; correct --by",
                           table->keys[i].header);
    }
    copy_row(table, &row, table->width, clashes, ADDED);
    return true;
}

static bool find_header(struct table *table, struct tl_error *error)
{
    struct tl_slice first = {0};
    for (int rows = 0; rows < TL_HEADER_WITHIN_ROWS && table->input->window.length > 0;) {
        struct tl_guess guess;
        if (!tl_guess_row(table->input, is_key, table, &guess, error))
            return tl_fail_at_line(error, table->line);
        table->separator = guess.row.separator;
        if (guess.named > 0)
            return annotate_header(table, error);
        if (first.length == 0 && guess.filled > 1)
            first = (struct tl_slice){table->input->window.at,
                                      (size_t)tl_min(guess.row.rest.at - table->input->window.at - 1, 300)};
        copy_row(table, &guess.row, 0, NULL, NULL);
        rows += guess.filled > 0;
    }
    return tl_fail(error, TL_BAD_RECORD,
                   "no column is called \"%.48s\"; correct --by, or save it as CSV in UTF-8. It begins: %.*s",
                   table->keys[0].header, (int)first.length, first.length > 0 ? first.at : "");
}

static bool seek_row(struct table *table, const struct tl_cell *cells, struct tl_position *position,
                     struct tl_error *error)
{
    struct tl_question question = {.query.flags = table->snaps ? TL_SNAP : 0};
    struct tl_places found;
    for (size_t i = 0; i < table->key_count; i++) {
        char buffer[TL_CELL_BYTES];
        const char *name = table->keys[i].name;
        bool is_whole = strstr(name, "_us") != NULL || strstr(name, "_ns") != NULL || strcmp(name, "frame") == 0 ||
                        strcmp(name, "epoch") == 0;
        bool is_label = strcmp(name, "period") == 0 || strcmp(name, "hud_label") == 0;
        struct tl_slice value =
            is_label ? tl_trim(tl_cell_text(cells[i], buffer, sizeof buffer)) : tl_trim(cells[i].text);
        bool is_optional =
            strcmp(name, "epoch") == 0 || strstr(name, "elapsed") != NULL || (is_label && table->goes_by_hud);
        if (value.length == 0 && !is_optional)
            return tl_fail(error, TL_BAD_REQUEST, "its %s is empty; fill it in", table->keys[i].header);
        if (!is_label && !tl_spell_number(&value, table->separator, is_whole, buffer, error))
            return tl_fail_as(error, TL_BAD_REQUEST);
        if (value.length > 0 && !tl_question_add(&question, name, value, error))
            return false;
    }
    if (!tl_question_finish(&question, error) || !tl_seeker_find(&table->seeker, &question, &found))
        return false;
    *position = tl_describe_found(&table->seeker.lookup, &found, 0);
    return true;
}

/* A label is a user's text. It is quoted where a separator could cut it, and a spreadsheet is told by an apostrophe not
 * to take it for a formula.
 */
static const char *label_cell(const char *label, char *out)
{
    if (label == NULL)
        return NULL;
    bool quotes = strpbrk(label, ",;\t\"\r\n") != NULL;
    char *end = stpcpy(out, quotes ? "\"" : "");
    const char *first = label + strspn(label, " ");
    end = stpcpy(end, *first != '\0' && strchr("=+-@\t\r", *first) != NULL ? "'" : "");
    for (; *label != '\0'; label++)
        end = stpcpy(end, *label == '"' ? "\"\"" : (char[]){*label, '\0'});
    stpcpy(end, quotes ? "\"" : "");
    return out;
}

static struct tl_text number_cell(int64_t us)
{
    struct tl_text out = {""};
    if (us != TL_UNKNOWN)
        snprintf(out.text, sizeof out.text, "%" PRId64, us);
    return out;
}

static struct tl_text clock_cell(int64_t us)
{
    return us != TL_UNKNOWN ? tl_format_clock(us, 3) : (struct tl_text){""};
}

static void copy_answer(struct table *table, const struct tl_row *row, size_t own, const struct tl_position *at)
{
    char period[LABEL_CELL_BYTES];
    char hud_label[LABEL_CELL_BYTES];
    struct tl_text utc = at->utc.us != TL_UNKNOWN ? tl_format_utc(at->utc) : (struct tl_text){""};
    copy_row(table, row, own, NULL,
             (const char *[]){number_cell(at->match.us).text, clock_cell(at->match.us).text, utc.text,
                              tl_phase_name(at->phase), at->paused ? "true" : "false",
                              at->superseded ? "true" : "false", NULL, label_cell(at->period, period),
                              number_cell(at->elapsed_us).text, number_cell(at->hud.us).text,
                              clock_cell(at->hud.us).text, label_cell(at->hud_label, hud_label)});
}

static bool annotate_row(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    struct tl_cell cells[MOST_KEYS] = {0};
    struct tl_position position;
    size_t own = 0;
    bool filled = false;
    for (struct tl_cell cell; !row.over; own++) {
        if (!tl_next_cell(&row, &cell, error))
            return false;
        for (size_t i = 0; i < table->key_count; i++)
            cells[i] = table->keys[i].column == own ? cell : cells[i];
        filled |= cell.text.length > 0;
    }
    if (filled && own > table->width)
        return tl_fail(error, TL_BAD_RECORD,
                       "the row has %zu cells, and the header %zu; name every column, or quote the cell", own,
                       table->width);
    if (!filled) {
        copy_row(table, &row, own, NULL, NULL);
    } else if (seek_row(table, cells, &position, error)) {
        copy_answer(table, &row, own, &position);
    } else {
        if (table->missed++ == 0)
            cli_note("line %" PRId64 ": %s", table->line, error->detail);
        copy_row(table, &row, own, NULL,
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

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *events = arguments->operands[1];
    struct cli_stream stream = {0};
    struct table table = {.input = &stream.input, .line = 1};
    struct tl_timeline *timeline =
        read_keys(arguments, &table, error) ? cli_open(arguments->operands[0], arguments, error) : NULL;
    table.seeker = cli_seeker(arguments->operands[0], timeline, error);
    bool ok = timeline != NULL && ((cli_stream_open(&stream, events, false, error) &&
                                    cli_stream_read_all(&stream, error) && annotate(&table, error)) ||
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

const struct cli_command CLI_ANNOTATE = {
    .name = "annotate",
    .synopsis = "FILE EVENTS.csv --by CLOCK=COLUMN",
    .operands = 2,
    .summary = "Print a table of events with match time, UTC, state, period and HUD clock added",
    .details = CLI_FILE_HELP,
    .example = "tickline annotate match.tkl kills.csv --by frame=tick > kills-timed.csv",
    .options =
        (const struct cli_option[]){
            {"by", "CLOCK=COLUMN",
             "the column to seek by, as in frame=tick or hud=clock; again for epoch, period or hud_label",
             .repeats = true},
            {"snap", .help = "where a row's time is not recorded, take the nearest that is"},
            CLI_LOG_OPTIONS,
            {0}},
    .run = run,
};
