#include "formats/text/rows.h"

#include "base/utf8.h"
#include "formats/text/fields.h"

enum { HEADER_WITHIN_ROWS = 20, MOST_COLUMNS = 16384 /* As many as a spreadsheet has. */ };

static bool check_text(const struct tl_rows *rows, struct tl_error *error)
{
    if (rows->takes_any_bytes || tl_is_utf8(rows->text.at, rows->text.length))
        return true;
    return tl_fail(error, TL_BAD_RECORD, "%s; save it as CSV in UTF-8",
                   memchr(rows->text.at, '\0', rows->text.length) != NULL
                       ? "the text has NUL bytes, as UTF-16 and binary files do"
                       : "the text is not UTF-8");
}

static bool keep_cell(struct tl_rows *rows, size_t column, struct tl_cell cell)
{
    if (column == rows->cells.count && !TL_APPEND(rows->cells, NULL, 1))
        return false;
    rows->cells.items[column] = cell;
    return true;
}

static bool cut_cells(struct tl_rows *rows, struct tl_row *row, struct tl_error *error)
{
    size_t count = 0;
    rows->width = 0;
    for (struct tl_cell cell; !row->over;) {
        if (!tl_next_cell(row, &cell, error))
            return false;
        bool is_filled = (cell.quoted ? tl_trim(cell.text) : cell.text).length > 0;
        if (count == MOST_COLUMNS && is_filled)
            return tl_fail(error, TL_TOO_LARGE, "the row has over %d columns; drop the unused ones", MOST_COLUMNS);
        if (count < MOST_COLUMNS && !keep_cell(rows, count++, cell))
            return tl_no_memory(error);
        rows->width = is_filled ? count : rows->width;
    }
    rows->count = count;
    return true;
}

/* Makes what `row` has passed the current row's text. */
static bool pass_row(struct tl_rows *rows, const struct tl_row *row, struct tl_error *error)
{
    struct tl_slice *window = &rows->input->window;
    rows->text = (struct tl_slice){window->at, (size_t)(row->rest.at - window->at)};
    rows->lines_passed += row->lines;
    *window = row->rest;
    return check_text(rows, error);
}

/* False at the end of the input too. */
static bool begin_row(struct tl_rows *rows, struct tl_error *error)
{
    rows->line = rows->lines_passed + 1;
    rows->failed = !tl_input_fill(rows->input, error);
    return !rows->failed && rows->input->window.length > 0;
}

bool tl_next_row(struct tl_rows *rows, struct tl_error *error)
{
    if (!begin_row(rows, error))
        return false;
    struct tl_row row = tl_row_at(rows->input, rows->separator);
    rows->failed = !cut_cells(rows, &row, error) || !pass_row(rows, &row, error);
    return !rows->failed || tl_fail_at_line(error, rows->line);
}

/* It is copied, since a stream's window moves on. */
static bool keep_widest(struct tl_rows *rows, const struct tl_guess *guess)
{
    rows->separator = guess->row.separator;
    rows->widest.count = 0;
    return TL_APPEND(rows->widest, rows->text.at, rows->text.length);
}

/* A title that begins with a quote cannot be cut, and has no cells. */
static void turn_to_widest(struct tl_rows *rows, int64_t line)
{
    rows->text = (struct tl_slice){rows->widest.count > 0 ? (const char *)rows->widest.items : "", rows->widest.count};
    rows->line = line;
    if (!cut_cells(rows, &(struct tl_row){rows->text, .separator = rows->separator}, NULL))
        rows->count = rows->width = 0;
}

/* A title such as "Event,Final" or "tick,64" has a name too. What gives it away is a row of words below it that is more
 * of a header. */
static bool is_title(struct tl_input ahead, const struct tl_guess *guess, tl_is_name *is_name, void *context)
{
    struct tl_guess below = *guess;
    for (int i = 0; guess->named == 1 && i < HEADER_WITHIN_ROWS && below.row.rest.length > 0; i++) {
        ahead.window = below.row.rest;
        if (!tl_guess_row(&ahead, is_name, context, &below, NULL))
            break;
        bool is_better = below.named > 1 || below.filled > guess->filled || guess->has_number;
        if (below.named > 0 && !below.has_number && is_better)
            return true;
    }
    return guess->named == 0;
}

bool tl_find_header(struct tl_rows *rows, tl_is_name *is_name, void *context, bool *found, struct tl_error *error)
{
    int64_t widest_line = 0;
    size_t most_filled = 0;
    struct tl_guess guess = {0};
    *found = false;
    for (int titles = 0; titles < HEADER_WITHIN_ROWS && begin_row(rows, error); titles += guess.filled > 0) {
        if (!tl_guess_row(rows->input, is_name, context, &guess, error))
            return tl_fail_at_line(error, rows->line);
        *found = !is_title(*rows->input, &guess, is_name, context);
        if (*found)
            break;
        if (!pass_row(rows, &guess.row, error))
            return tl_fail_at_line(error, rows->line);
        if (guess.filled <= most_filled)
            continue;
        most_filled = guess.filled;
        widest_line = rows->line;
        if (!keep_widest(rows, &guess))
            return tl_no_memory(error);
    }
    if (*found) {
        rows->separator = guess.row.separator;
        tl_next_row(rows, error);
    } else {
        turn_to_widest(rows, widest_line);
    }
    rows->header_width = rows->width;
    rows->header_count = rows->count;
    return !rows->failed;
}

static size_t count_columns(const struct tl_rows *rows, const char *name, bool any_case, size_t *last)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->width; i++) {
        bool fits = tl_same_name(tl_trim(tl_cell_at(rows, i).text), name, any_case);
        *last = fits ? i : *last;
        count += fits;
    }
    return count;
}

bool tl_find_column(const struct tl_rows *rows, const char *name, size_t *column, struct tl_error *error)
{
    *column = SIZE_MAX;
    return count_columns(rows, name, false, column) == 1 || count_columns(rows, name, true, column) <= 1 ||
           tl_fail(error, TL_BAD_RECORD, "several columns are called \"%.48s\"; rename all but one", name);
}

bool tl_refuse_wide_row(const struct tl_rows *rows, struct tl_error *error)
{
    return tl_fail(error, TL_BAD_RECORD,
                   "the row fills cell %zu, but the header has %zu; quote cells that hold the separator, and "
                   "write decimals with a point",
                   rows->width, rows->header_width);
}

void tl_rows_release(struct tl_rows *rows)
{
    TL_RELEASE(rows->cells);
    TL_RELEASE(rows->widest);
}
