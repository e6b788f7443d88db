#include "cli/annotated.h"

#include <stdio.h>

#include "cli/command.h"
#include "formats/answers/answers.h"
#include "formats/answers/table.h"
#include "formats/text/cells.h"
#include "formats/text/fields.h"
#include "timeline/query/seek.h"

/* Each group gets a prefix if the table has one of its names already. Scripts know the first group by its places. */
enum { FIRST_GROUP = 7 };
static const char *const ADDED[] = {"match_us",   "match_time", "utc",        "phase",  "paused",   "superseded",
                                    "seek_error", "period",     "elapsed_us", "hud_us", "hud_time", "hud_label"};

enum { ADDED_BYTES = TL_COUNT(ADDED) * sizeof(struct tl_text) + 2 * TL_TEXT_CELL_BYTES, PRINTED_AT_ONCE = 128 << 10 };

struct table {
    struct tl_seek_columns *columns;
    struct tl_seeker *seeker;
    struct tl_input *input;
    int64_t line;
    char separator;
    size_t width;
    tl_bytes out;
    bool out_of_memory;
    int64_t missed;
};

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

/* The same with the added cells, which lie from `added` to `end`, in line with the header's. The row has `own` cells.
 */
static void extend_row(struct table *table, const struct tl_row *row, size_t own, const char *added, const char *end)
{
    copy_row(table, row, table->width - own, (struct tl_slice){added, (size_t)(end - added)});
}

/* Each of these begins a cell, and gives its end. */

static inline char *put_text(char *out, char separator, const char *text)
{
    *out = separator;
    return text != NULL ? tl_put_text(out + 1, text) : out + 1;
}

static char *put_number(char *out, char separator, int64_t us)
{
    *out = separator;
    return us != TL_UNKNOWN ? tl_put_integer(out + 1, us) : out + 1;
}

static char *put_number_and_clock(char *out, char separator, int64_t us)
{
    out = put_text(put_number(out, separator, us), separator, NULL);
    return us != TL_UNKNOWN ? tl_put_clock(out, us, 3) : out;
}

static char *put_flag(char *out, char separator, bool value)
{
    return value ? put_text(out, separator, "true") : put_text(out, separator, "false");
}

static bool annotate_header(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    bool clashes[2] = {false, false};
    for (struct tl_cell cell; !row.over && tl_next_cell(&row, &cell, error); table->width++) {
        tl_note_header_cell(table->columns, table->width, cell);
        for (size_t i = 0; i < TL_COUNT(ADDED); i++)
            clashes[i >= FIRST_GROUP] |= tl_same_name(tl_trim(cell.text), ADDED[i], true);
    }
    if (!tl_check_seek_columns_found(table->columns, error))
        return false;
    char added[ADDED_BYTES];
    char *end = added;
    for (size_t i = 0; i < TL_COUNT(ADDED); i++)
        end = tl_put_text(put_text(end, table->separator, clashes[i >= FIRST_GROUP] ? "tickline_" : NULL), ADDED[i]);
    extend_row(table, &row, table->width, added, end);
    return true;
}

static bool find_header(struct table *table, struct tl_error *error)
{
    struct tl_slice first = {0};
    for (int rows = 0; rows < TL_HEADER_WITHIN_ROWS && table->input->window.length > 0;) {
        struct tl_guess guess;
        if (!tl_guess_row(table->input, tl_is_seek_header, table->columns, &guess, error))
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
                   tl_header_of(table->columns->items), (int)first.length, first.length > 0 ? first.at : "");
}

static bool seek_row(struct table *table, struct tl_position *position, struct tl_error *error)
{
    struct tl_question question;
    struct tl_places found;
    if (!tl_question_of_row(table->columns, table->separator, &question, error) ||
        !tl_seeker_find(table->seeker, &question, &found))
        return false;
    *position = tl_describe_found(&table->seeker->lookup, &found, 0);
    return true;
}

static char *put_answer(char *out, char separator, const struct tl_position *at)
{
    char label[TL_TEXT_CELL_BYTES];
    out = put_text(put_number_and_clock(out, separator, at->match.us), separator, NULL);
    out = at->utc.us != TL_UNKNOWN ? tl_put_utc(out, at->utc) : out;
    out = put_text(out, separator, tl_phase_name(at->phase));
    out = put_flag(put_flag(out, separator, at->paused), separator, at->superseded);
    out = put_text(put_text(out, separator, NULL), separator, tl_text_cell(at->period, label));
    out = put_number_and_clock(put_number(out, separator, at->elapsed_us), separator, at->hud.us);
    return put_text(out, separator, tl_text_cell(at->hud_label, label));
}

static char *put_failure(char *out, char separator, enum tl_code code)
{
    for (size_t i = 0; i < TL_COUNT(ADDED); i++)
        out = put_text(out, separator, i == FIRST_GROUP - 1 ? tl_code_name(code) : NULL);
    return out;
}

/* Passes a row's cells, and counts them in `own`. That is 0 if all are empty. Those of `columns` are noted there,
 * unless it is NULL. */
static inline bool read_row(const struct table *table, struct tl_row *row, struct tl_seek_columns *columns, size_t *own,
                            struct tl_error *error)
{
    size_t count = 0;
    bool filled = false;
    for (struct tl_cell cell; !row->over; count++) {
        if (!tl_next_cell(row, &cell, error))
            return false;
        if (columns != NULL)
            tl_note_row_cell(columns, count, &cell);
        filled |= cell.text.length > 0;
    }
    *own = filled ? count : 0;
    return *own <= table->width ||
           tl_fail(error, TL_BAD_RECORD,
                   "the row has %zu cells, and the header %zu; name every column, or quote the cell", count,
                   table->width);
}

/* The rows are read once beforehand, so that they can be printed as they are made, and yet a bad one prints none. */
static bool check_rows(struct table *table, struct tl_error *error)
{
    struct tl_slice rows = table->input->window;
    for (int64_t line = table->line; table->input->window.length > 0;) {
        struct tl_row row = tl_row_at(table->input, table->separator);
        if (!read_row(table, &row, NULL, &(size_t){0}, error))
            return tl_fail_at_line(error, line);
        table->input->window = row.rest;
        line += row.lines;
    }
    table->input->window = rows;
    return true;
}

static bool annotate_row(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    struct tl_position position;
    size_t own;
    char added[ADDED_BYTES];
    if (!read_row(table, &row, table->columns, &own, error))
        return false;
    if (own == 0) {
        copy_row(table, &row, 0, tl_slice_of(""));
    } else if (seek_row(table, &position, error)) {
        extend_row(table, &row, own, added, put_answer(added, table->separator, &position));
    } else {
        if (table->missed++ == 0)
            cli_note("line %" PRId64 ": %s", table->line, error->detail);
        extend_row(table, &row, own, added, put_failure(added, table->separator, error->code));
    }
    return !table->seeker->lookup.failed;
}

static bool print(struct table *table, struct tl_error *error)
{
    if (table->out_of_memory)
        return tl_no_memory(error);
    fwrite(table->out.items, 1, table->out.count, stdout);
    table->out.count = 0;
    return true;
}

static bool annotate(struct table *table, struct tl_error *error)
{
    const char *start = table->input->window.at;
    tl_input_skip_mark(table->input);
    put(table, start, (size_t)(table->input->window.at - start));
    if (!find_header(table, error) || !check_rows(table, error))
        return false;
    while (table->input->window.length > 0) {
        if (!annotate_row(table, error))
            return tl_fail_at_line(error, table->line);
        if (table->out.count >= PRINTED_AT_ONCE && !print(table, error))
            return false;
    }
    return print(table, error);
}

bool cli_print_annotated(struct tl_input *input, struct tl_seek_columns *columns, struct tl_seeker *seeker,
                         struct tl_error *error)
{
    struct table table = {columns, seeker, input, .line = 1};
    bool ok = annotate(&table, error);
    if (ok && table.missed > 0)
        cli_note("%s row%s had no answer; seek_error says why", cli_count(table.missed).text, cli_plural(table.missed));
    TL_RELEASE(table.out);
    return ok;
}
