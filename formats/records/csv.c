/* Records from CSV. */
#include <stdio.h>
#include <stdlib.h>

#include "formats/records/reading.h"
#include "formats/text/media_types.h"
#include "formats/text/rows.h"

struct table {
    struct tl_reading *reading;
    struct tl_rows rows;
    struct column {
        const struct tl_field *field;
        unsigned conditions;
    } * columns; /* One for each of the header's. */
};

static bool names_field(void *context, struct tl_slice name)
{
    struct tl_reading *reading = context;
    return tl_field_for(reading, name, true) != NULL || tl_conditions_on(reading, name, true) != 0;
}

static struct tl_slice text_at(const struct table *table, size_t column, char buffer[TL_CELL_BYTES])
{
    return tl_trim(tl_cell_text(tl_cell_at(&table->rows, column), buffer, TL_CELL_BYTES));
}

/* Notes the names that are not fields, too. */
static bool read_header(struct table *table, struct tl_error *error)
{
    struct tl_reading *reading = table->reading;
    bool found;
    if (!tl_find_header(&table->rows, names_field, reading, &found, error))
        return false;
    reading->columns = json_object();
    if ((table->columns = calloc(table->rows.width + 1, sizeof *table->columns)) == NULL)
        return tl_no_memory(error);
    for (size_t i = 0; i < table->rows.width; i++) {
        char buffer[TL_CELL_BYTES];
        struct tl_slice name = text_at(table, i, buffer);
        table->columns[i] = (struct column){tl_field_for(reading, name, true), tl_conditions_on(reading, name, true)};
        if (table->columns[i].field != NULL)
            json_object_setn_new(reading->columns, name.at, name.length, json_string(table->columns[i].field->name));
        else if (table->columns[i].conditions == 0)
            tl_note_ignored(reading, name);
    }
    if (found)
        return tl_check_columns_found(reading, error);
    if (table->rows.line == 0)
        return true;
    if (tl_check_columns_found(reading, error))
        tl_refuse_unknown_names(reading, "column", error);
    return tl_fail_at_line(error, table->rows.line);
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
        !tl_spell_number(&text, table->rows.separator, is_whole, buffer, error))
        return tl_fail_within(error, "%s", field->name);
    if (!tl_adapt_text(&table->reading->adapter, fields, field, text, true, error))
        return false;
    return field->id != TL_FIELD_UTC || is_date || !has_exponent(text) ||
           tl_fail(error, TL_BAD_RECORD,
                   "%s is \"%.*s\", so a spreadsheet has rounded it; export the column as a plain number or as text",
                   field->name, TL_QUOTE(text));
}

static bool is_wanted(const struct table *table)
{
    unsigned met = 0;
    for (size_t i = 0; table->reading->adapter.options.conditions.count > 0 && i < table->rows.header_width; i++) {
        char buffer[TL_CELL_BYTES];
        if (table->columns[i].conditions != 0)
            met |= tl_conditions_met(table->reading, table->columns[i].conditions, text_at(table, i, buffer));
    }
    return tl_is_wanted(table->reading, met);
}

static bool read_row(struct table *table, struct tl_error *error)
{
    const struct tl_rows *rows = &table->rows;
    struct tl_fields fields;
    size_t last_given = 0;
    tl_fields_clear(&fields);
    table->reading->line = rows->line;
    for (size_t i = 0; i < rows->width; i++) {
        struct tl_cell cell = rows->cells.items[i];
        if (tl_trim(cell.text).length == 0)
            continue;
        const struct tl_field *field = i < rows->header_width ? table->columns[i].field : NULL;
        if (field != NULL && !read_cell(table, field, cell, &fields, error))
            return false;
        last_given = cell.quoted || !tl_says_absent(cell.text) ? i + 1 : last_given;
    }
    /* A header may end in a column without a name. But a row that fills it and goes on has more likely slipped. */
    if (last_given > rows->header_width && rows->count > rows->header_count)
        return tl_refuse_wide_row(rows, error);
    if (last_given > rows->header_width)
        tl_note_ignored(table->reading, tl_slice_of("(a column without a name)"));
    return last_given == 0 || tl_add_row(table->reading, &fields, error);
}

/* A row of units */

static const struct unit {
    const char *spellings,
        *ending; /* The first have a space around each. The second is NULL if no field has the unit. */
    int form;
} UNITS[] = {{" s sec secs second seconds hh:mm:ss h:mm:ss mm:ss m:ss ", "s", 6},
             {" ms msec millisecond milliseconds ", "ms", 3},
             {" us \u00b5s \u03bcs usec microsecond microseconds ", "us", 0},
             {" ns nsec nanosecond nanoseconds ", "ns", -3},
             {" min mins minute minutes h hr hour hours ", NULL, TL_AS_WHOLE}};

static const struct unit *unit_named(struct tl_slice text)
{
    char word[24];
    size_t brackets = text.length > 2 && (*text.at == '(' || *text.at == '[');
    snprintf(word, sizeof word, " %.*s ", (int)tl_min((int64_t)(text.length - 2 * brackets), 20), text.at + brackets);
    for (size_t i = 0; i < TL_COUNT(UNITS); i++) {
        if (strcasestr(UNITS[i].spellings, word) != NULL)
            return &UNITS[i];
    }
    return NULL;
}

static bool check_unit(struct table *table, const struct tl_field *field, const struct unit *unit, struct tl_slice text,
                       struct tl_error *error)
{
    const struct tl_log_options *options = &table->reading->adapter.options;
    int form = tl_has_unit(options, field)  ? options->units[field->id]
               : field->form == TL_AS_CLOCK ? UNITS->form
                                            : field->form;
    if (form == unit->form && unit->ending != NULL)
        return true;
    table->reading->adapter.remedy = "column";
    if (unit->ending == NULL)
        return tl_fail(error, TL_BAD_RECORD, "the row of units has \"%.*s\" for %s; convert that column to seconds",
                       TL_QUOTE(text), field->name);
    return tl_fail(error, TL_BAD_RECORD,
                   "the row of units has \"%.*s\" for %s; read that column with --column %.*s_%s=HEADER",
                   TL_QUOTE(text), field->name, (int)strcspn(field->name, "_"), field->name, unit->ending);
}

/* Data loggers put one under the header. It is known by a unit of time where a time should be. */
static bool read_units(struct table *table, bool *is_units, struct tl_error *error)
{
    *is_units = false;
    for (size_t i = 0; i < table->rows.header_width; i++) {
        char buffer[TL_CELL_BYTES];
        const struct tl_field *field = table->columns[i].field;
        struct tl_slice text = text_at(table, i, buffer);
        const struct unit *unit = field != NULL && field->form <= TL_AS_RFC_3339 ? unit_named(text) : NULL;
        *is_units |= unit != NULL;
        if (unit != NULL && !check_unit(table, field, unit, text, error))
            return false;
    }
    return true;
}

static bool read_csv(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct table table = {reading, {input}};
    bool ok = read_header(&table, error);
    for (bool is_first = true; ok && tl_next_row(&table.rows, error); is_first &= table.rows.width == 0) {
        bool is_units = false;
        ok = ((!is_first || read_units(&table, &is_units, error)) &&
              (is_units || !is_wanted(&table) || read_row(&table, error))) ||
             tl_fail_at_line(error, table.rows.line);
    }
    free(table.columns);
    tl_rows_release(&table.rows);
    return ok && !table.rows.failed;
}

const struct tl_format TL_CSV = {TL_CSV_TYPE, {".csv", ".tsv"}, .read = read_csv};
