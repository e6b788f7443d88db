/* Records from CSV as people save it: a title above the header, any of three separators, a decimal comma. */
#include <stdlib.h>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/records/reading.h"
#include "formats/text/cells.h"
#include "formats/text/media_types.h"

enum {
    MOST_COLUMNS = 16384, /* As many as a spreadsheet has. */
};

struct table {
    struct tl_reading *reading;
    struct tl_input *input;
    int64_t line;
    char separator;
    size_t width, cells; /* Of the header, as in struct tl_guess. */
    struct column {
        const struct tl_field *field;
        unsigned conditions;
    } * columns;
};

static bool check_text(const struct table *table, const struct tl_row *row, struct tl_error *error)
{
    struct tl_slice text = {table->input->window.at, (size_t)(row->rest.at - table->input->window.at)};
    if (tl_is_utf8(text.at, text.length))
        return true;
    return tl_fail(error, TL_BAD_RECORD, "%s; save it as CSV in UTF-8",
                   memchr(text.at, '\0', text.length) != NULL ? "the text has NUL bytes, as UTF-16 and binary files do"
                                                              : "the text is not UTF-8");
}

static void pass_row(struct table *table, const struct tl_row *row)
{
    table->input->window = row->rest;
    table->line += row->lines;
}

static bool names_field(void *context, struct tl_slice name)
{
    struct tl_reading *reading = context;
    return tl_field_for(reading, name, true) != NULL || tl_conditions_on(reading, name, true) != 0;
}

/* Takes the row at the start of the window as the header, and notes the names that are not fields. */
static bool read_names(struct table *table, const struct tl_guess *guess, struct tl_error *error)
{
    if (guess->width > MOST_COLUMNS)
        return tl_fail(error, TL_TOO_LARGE, "the header has over %d columns; drop the unused ones", MOST_COLUMNS);
    free(table->columns);
    table->columns = calloc(guess->width + 1, sizeof *table->columns);
    if (table->columns == NULL)
        return tl_no_memory(error);
    table->separator = guess->row.separator;
    table->width = guess->width;
    table->cells = guess->cells;
    json_object_clear(table->reading->ignored);
    struct tl_row row = tl_row_at(table->input, guess->row.separator);
    struct tl_cell cell;
    for (size_t column = 0; column < guess->width && tl_next_cell(&row, &cell, error); column++) {
        char buffer[TL_CELL_BYTES];
        struct tl_slice name = tl_trim(tl_cell_text(cell, buffer, sizeof buffer));
        table->columns[column] =
            (struct column){tl_field_for(table->reading, name, true), tl_conditions_on(table->reading, name, true)};
        if (table->columns[column].field == NULL && table->columns[column].conditions == 0)
            tl_note_ignored(table->reading, name);
    }
    return true;
}

/* Until a row names a field, the widest so far stands in for the header, so that a refusal can list its columns. */
static bool find_header(struct table *table, struct tl_error *error)
{
    int64_t widest_line = 0;
    size_t widest = 0;
    for (int rows = 0; rows < TL_HEADER_WITHIN_ROWS;) {
        struct tl_guess guess;
        if (!tl_input_fill(table->input, error))
            return false;
        if (table->input->window.length == 0)
            break;
        if (!tl_guess_row(table->input, names_field, table->reading, &guess, error) ||
            !check_text(table, &guess.row, error) ||
            ((guess.named > 0 || guess.filled > widest) && !read_names(table, &guess, error)))
            return tl_fail_at_line(error, table->line);
        if (guess.filled > widest) {
            widest = guess.filled;
            widest_line = table->line;
        }
        pass_row(table, &guess.row);
        if (guess.named > 0)
            return tl_check_columns_found(table->reading, error);
        rows += guess.filled > 0;
    }
    if (widest == 0)
        return true;
    if (tl_check_columns_found(table->reading, error))
        tl_refuse_unknown_names(table->reading, "column", error);
    return tl_fail_at_line(error, widest_line);
}

static bool has_exponent(struct tl_slice text)
{
    return memchr(text.at, 'e', text.length) != NULL || memchr(text.at, 'E', text.length) != NULL;
}

static bool read_cell(const struct table *table, const struct tl_field *field, struct tl_cell cell,
                      struct tl_fields *fields, struct tl_error *error)
{
    char buffer[TL_CELL_BYTES];
    struct tl_slice text = field->form == TL_AS_LABEL ? tl_cell_text(cell, buffer, sizeof buffer) : tl_trim(cell.text);
    bool is_date = field->form == TL_AS_RFC_3339 && !tl_has_unit(&table->reading->adapter.options, field);
    if (!cell.quoted && tl_says_absent(text))
        return true;
    bool is_whole = field->form <= 0 || field->form == TL_AS_WHOLE;
    if (tl_is_number(field->form) && !(is_date && table->reading->adapter.options.time_format != NULL) &&
        !tl_spell_number(&text, table->separator, is_whole, buffer, error))
        return tl_fail_within(error, "%s", field->name);
    if (!tl_adapt_text(&table->reading->adapter, fields, field, text, true, error))
        return false;
    return field->id != TL_FIELD_UTC || is_date || !has_exponent(text) ||
           tl_fail(error, TL_BAD_RECORD,
                   "%s is \"%.*s\", so a spreadsheet has rounded it; export the column as a plain number or as text",
                   field->name, TL_QUOTE(text));
}

/* Passes the row if it is not wanted, before any of its cells can be refused. */
static bool check_conditions(struct table *table, bool *is_wanted, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    unsigned met = 0;
    for (size_t column = 0; !row.over; column++) {
        struct tl_cell cell;
        char buffer[TL_CELL_BYTES];
        if (!tl_next_cell(&row, &cell, error))
            return false;
        if (column < table->width && table->columns[column].conditions != 0)
            met |= tl_conditions_met(table->reading, table->columns[column].conditions,
                                     tl_trim(tl_cell_text(cell, buffer, sizeof buffer)));
    }
    *is_wanted = tl_is_wanted(table->reading, met);
    if (!*is_wanted)
        pass_row(table, &row);
    return true;
}

/* A header may end in a column without a name. But a row that fills it and goes on has more likely slipped. */
static bool check_width(const struct table *table, size_t last_filled, size_t cells, struct tl_error *error)
{
    if (last_filled > table->width && cells > table->cells)
        return tl_fail(error, TL_BAD_RECORD,
                       "the row fills cell %zu, but the header has %zu; quote cells that hold the separator, and "
                       "write decimals with a point",
                       last_filled, table->width);
    if (last_filled > table->width)
        tl_note_ignored(table->reading, tl_slice_of("(a column without a name)"));
    return true;
}

static bool read_row(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    struct tl_fields fields;
    size_t column = 0;
    size_t last_filled = 0;
    tl_fields_clear(&fields);
    table->reading->line = table->line;
    for (struct tl_cell cell; !row.over; column++) {
        if (!tl_next_cell(&row, &cell, error))
            return false;
        if (tl_trim(cell.text).length == 0)
            continue;
        const struct tl_field *field = column < table->width ? table->columns[column].field : NULL;
        if (field != NULL && !read_cell(table, field, cell, &fields, error))
            return false;
        last_filled = cell.quoted || !tl_says_absent(cell.text) ? column + 1 : last_filled;
    }
    if (!check_width(table, last_filled, column, error) || !check_text(table, &row, error) ||
        (last_filled > 0 && !tl_add_row(table->reading, &fields, error)))
        return false;
    pass_row(table, &row);
    return true;
}

static bool read_row_if_wanted(struct table *table, struct tl_error *error)
{
    bool is_wanted = true;
    return (table->reading->adapter.options.conditions.count == 0 || check_conditions(table, &is_wanted, error)) &&
           (!is_wanted || read_row(table, error));
}

static bool read_csv(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct table table = {.reading = reading, .input = input, .line = 1};
    bool ok = find_header(&table, error);
    while (ok && (ok = tl_input_fill(input, error)) && input->window.length > 0)
        ok = read_row_if_wanted(&table, error) || tl_fail_at_line(error, table.line);
    free(table.columns);
    return ok;
}

const struct tl_format TL_CSV = {TL_CSV_TYPE, {".csv", ".tsv"}, .read = read_csv};
