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
    size_t width;
    const struct tl_field **fields;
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

static bool names_field(void *reading, struct tl_slice name)
{
    return tl_field_for(reading, name, true) != NULL;
}

/* Takes the row at the start of the window as the header, and notes the names that are not fields. */
static bool read_names(struct table *table, const struct tl_guess *guess, struct tl_error *error)
{
    if (guess->width > MOST_COLUMNS)
        return tl_fail(error, TL_TOO_LARGE, "the header has over %d columns; drop the unused ones", MOST_COLUMNS);
    free(table->fields);
    table->fields = calloc(guess->width + 1, sizeof(const struct tl_field *));
    if (table->fields == NULL)
        return tl_no_memory(error);
    table->separator = guess->row.separator;
    table->width = guess->width;
    json_object_clear(table->reading->ignored);
    struct tl_row row = tl_row_at(table->input, guess->row.separator);
    struct tl_cell cell;
    for (size_t column = 0; column < guess->width && tl_next_cell(&row, &cell, error); column++) {
        char buffer[TL_CELL_BYTES];
        struct tl_slice name = tl_trim(tl_cell_text(cell, buffer, sizeof buffer));
        table->fields[column] = tl_field_for(table->reading, name, true);
        if (table->fields[column] == NULL)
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
    bool is_whole = field->form <= 0 || field->form == TL_AS_WHOLE;
    if (tl_is_number(field->form) && !tl_spell_number(&text, table->separator, is_whole, buffer, error))
        return tl_fail_within(error, "%s", field->name);
    if (!tl_set_text(fields, field, text, true, error))
        return false;
    return field->id != TL_FIELD_UTC || !has_exponent(text) ||
           tl_fail(error, TL_BAD_RECORD,
                   "%s is \"%.*s\", so a spreadsheet has rounded it; export the column as a plain number or as text",
                   field->name, TL_QUOTE(text));
}

static bool read_row(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    struct tl_fields fields;
    bool filled = false;
    tl_fields_clear(&fields);
    table->reading->line = table->line;
    for (size_t column = 0; !row.over; column++) {
        struct tl_cell cell;
        if (!tl_next_cell(&row, &cell, error))
            return false;
        if (tl_trim(cell.text).length == 0)
            continue;
        if (column >= table->width)
            return tl_fail(error, TL_BAD_RECORD,
                           "the row fills cell %zu, but the header has %zu; quote cells that hold the separator, and "
                           "write decimals with a point",
                           column + 1, table->width);
        if (table->fields[column] != NULL && !read_cell(table, table->fields[column], cell, &fields, error))
            return false;
        filled = true;
    }
    if (!check_text(table, &row, error) || (filled && !tl_add_row(table->reading, &fields, error)))
        return false;
    pass_row(table, &row);
    return true;
}

static bool read_csv(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct table table = {.reading = reading, .input = input, .line = 1};
    bool ok = find_header(&table, error);
    while (ok && (ok = tl_input_fill(input, error)) && input->window.length > 0)
        ok = read_row(&table, error) || tl_fail_at_line(error, table.line);
    free(table.fields);
    return ok;
}

const struct tl_format TL_CSV = {TL_CSV_TYPE, {".csv", ".tsv"}, .read = read_csv};
