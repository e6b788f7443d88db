/* Annotations from a table. Some columns make a row's seek and one its label. The other cells become its data, as
 * strings, since nothing tells a number from an id such as 007.
 */
#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "formats/records/annotation_reading.h"
#include "formats/text/json.h"

struct table {
    struct tl_annotation_reading *self;
    struct tl_rows rows;
    json_t *names; /* Of the columns. */
    size_t label_index;
    tl_bytes data;
};

struct name {
    char text[32];
};

/* The cell in lower case if a seek has such an argument, and otherwise "". */
static struct name as_argument(struct tl_slice cell)
{
    struct name name = {""};
    struct tl_question question = {0};
    for (size_t i = 0; cell.length < sizeof name.text && i < cell.length; i++)
        name.text[i] = (char)tolower((unsigned char)cell.at[i]);
    tl_question_add(&question, name.text, tl_slice_of("0"), NULL);
    return question.given & ~(unsigned)(TL_ASKS_IN | TL_ASKS_SNAP) ? name : (struct name){""};
}

static bool is_argument(void *unused, struct tl_slice cell)
{
    (void)unused;
    return *as_argument(cell).text != '\0';
}

/* NULL if it is too long. */
static json_t *text_of(struct tl_cell cell, struct tl_error *error)
{
    char buffer[TL_MAX_DATA_BYTES + 1];
    struct tl_slice text = tl_trim(tl_cell_text(cell, buffer, sizeof buffer));
    return tl_check_data_length(text.length, error) ? json_stringn_nocheck(text.at, text.length) : NULL;
}

/* For a table whose columns nobody has named. */
static bool choose_columns(struct table *table, struct tl_error *error)
{
    struct tl_seek_columns *columns = &table->self->columns;
    bool ok = true;
    for (size_t i = 0; ok && i < table->rows.width; i++) {
        struct name name = as_argument(tl_trim(tl_cell_at(&table->rows, i).text));
        ok = *name.text == '\0' || tl_add_seek_column(columns, name.text, error);
    }
    if (columns->count == 0)
        return tl_fail(error, TL_BAD_RECORD,
                       "no column is named as a clock, such as frame; say which to go by, as in by=frame=tick");
    return (ok && tl_check_seek_columns(columns, error)) ||
           tl_fail(error, TL_BAD_RECORD,
                   "the columns do not name just one clock; say which to go by, as in by=frame=tick");
}

static bool read_header(struct table *table, struct tl_error *error)
{
    struct tl_annotation_reading *self = table->self;
    if ((self->columns.count == 0 && !choose_columns(table, error)) ||
        !tl_find_seek_columns(&self->columns, &table->rows, error))
        return false;
    if (!tl_find_column(&table->rows, self->label_column != NULL ? self->label_column : "label", &table->label_index,
                        error))
        return false;
    for (size_t i = 0; i < table->rows.count; i++) {
        if (json_array_append_new(table->names, text_of(tl_cell_at(&table->rows, i), error)) != 0)
            return false;
    }
    return self->label_column == NULL || table->label_index != SIZE_MAX ||
           tl_fail(error, TL_BAD_RECORD, "the header has no column \"%.48s\"; correct label", self->label_column);
}

static bool keep_cell(const struct table *table, size_t index, struct tl_cell cell, json_t *data,
                      struct tl_error *error)
{
    const char *name = json_string_value(json_array_get(table->names, index));
    if (name == NULL)
        return tl_refuse_wide_row(&table->rows, error);
    if (json_object_get(data, name) != NULL)
        return tl_fail(error, TL_BAD_RECORD, "two columns are called \"%.48s\"; rename one", name);
    return json_object_set_new(data, name, text_of(cell, error)) == 0;
}

static bool pin_row(struct table *table, const json_t *label, json_t *data, struct tl_error *error)
{
    struct tl_question question;
    table->data.count = 0;
    if (json_object_size(data) > 0 && !tl_json_write(json_incref(data), &table->data))
        return tl_no_memory(error);
    return tl_question_of_row(&table->self->columns, &table->rows, &question, error) &&
           tl_pin_annotation(table->self, &question, json_string_value(label),
                             (struct tl_slice){(const char *)table->data.items, table->data.count}, error);
}

static bool read_row(struct table *table, struct tl_error *error)
{
    json_t *data = json_object();
    json_t *label = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < table->rows.width; i++) {
        struct tl_cell cell = tl_cell_at(&table->rows, i);
        if (tl_trim(cell.text).length == 0)
            continue;
        if (i == table->label_index)
            ok = (label = text_of(cell, error)) != NULL;
        else if (!tl_is_seek_column(&table->self->columns, i))
            ok = keep_cell(table, i, cell, data, error);
    }
    ok = ok && pin_row(table, label, data, error);
    json_decref(data);
    json_decref(label);
    return ok;
}

bool tl_read_csv_annotations(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct table table = {(struct tl_annotation_reading *)reading, {input}, json_array(), SIZE_MAX};
    struct tl_seek_columns *columns = &table.self->columns;
    bool ok = tl_find_header(&table.rows, columns->count > 0 ? tl_is_seek_header : is_argument, columns, &(bool){false},
                             error);
    ok = ok && (read_header(&table, error) || tl_fail_at_line(error, tl_max(table.rows.line, 1)));
    while (ok && tl_next_row(&table.rows, error))
        ok = table.rows.width == 0 || read_row(&table, error) || tl_fail_at_line(error, table.rows.line);
    json_decref(table.names);
    TL_RELEASE(table.data);
    tl_rows_release(&table.rows);
    return ok && !table.rows.failed;
}
