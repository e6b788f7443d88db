/* Annotations from a table. Some columns make a row's seek and one its label. The other cells become its data, as
 * strings, since nothing tells a number from an id such as 007.
 */
#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/records/annotation_reading.h"
#include "formats/text/json.h"

struct table {
    struct tl_annotation_reading *self;
    struct tl_input *input;
    int64_t line;
    char separator;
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

/* NULL if it is not UTF-8. */
static json_t *text_of(struct tl_cell cell, struct tl_error *error)
{
    char buffer[TL_MAX_DATA_BYTES + 1];
    struct tl_slice text = tl_trim(tl_cell_text(cell, buffer, sizeof buffer));
    if (!tl_check_data_length(text.length, error))
        return NULL;
    if (tl_is_utf8(text.at, text.length))
        return json_stringn_nocheck(text.at, text.length);
    tl_error_set(error, TL_BAD_RECORD, "the text is not UTF-8; save it as CSV in UTF-8");
    return NULL;
}

static void pass_row(struct table *table, const struct tl_row *row)
{
    table->input->window = row->rest;
    table->line += row->lines;
}

static bool read_name(struct table *table, struct tl_cell cell, bool chooses, struct tl_error *error)
{
    struct tl_annotation_reading *self = table->self;
    size_t index = json_array_size(table->names);
    struct tl_slice name = tl_trim(cell.text);
    if (chooses && is_argument(NULL, name) && !tl_add_seek_column(&self->columns, as_argument(name).text, error))
        return false;
    tl_note_header_cell(&self->columns, index, cell);
    if (table->label_index == SIZE_MAX &&
        tl_same_name(name, self->label_column != NULL ? self->label_column : "label", true))
        table->label_index = index;
    return json_array_append_new(table->names, text_of(cell, error)) == 0;
}

static bool read_header(struct table *table, struct tl_error *error)
{
    struct tl_annotation_reading *self = table->self;
    struct tl_row row = tl_row_at(table->input, table->separator);
    bool chooses = self->columns.count == 0;
    bool ok = true;
    for (struct tl_cell cell; ok && !row.over;)
        ok = tl_next_cell(&row, &cell, error) && read_name(table, cell, chooses, error);
    if (chooses && (ok ? !tl_check_seek_columns(&self->columns, error) : error->code == TL_BAD_REQUEST))
        return tl_fail(error, TL_BAD_RECORD,
                       "the columns do not name just one clock; say which to go by, as in by=frame=tick");
    if (!ok || !tl_check_seek_columns_found(&self->columns, error))
        return false;
    if (self->label_column != NULL && table->label_index == SIZE_MAX)
        return tl_fail(error, TL_BAD_RECORD, "the header has no column \"%.48s\"; correct label", self->label_column);
    pass_row(table, &row);
    return true;
}

static bool find_header(struct table *table, struct tl_error *error)
{
    struct tl_seek_columns *columns = &table->self->columns;
    for (int rows = 0; rows < TL_HEADER_WITHIN_ROWS && table->input->window.length > 0;) {
        struct tl_guess guess;
        if (!tl_guess_row(table->input, columns->count > 0 ? tl_is_seek_header : is_argument, columns, &guess, error))
            return tl_fail_at_line(error, table->line);
        table->separator = guess.row.separator;
        if (guess.named > 0)
            return read_header(table, error) || tl_fail_at_line(error, table->line);
        pass_row(table, &guess.row);
        rows += guess.filled > 0;
    }
    return tl_check_seek_columns_found(columns, error) &&
           tl_fail(error, TL_BAD_RECORD,
                   "no column is named as a clock, such as frame; say which to go by, as in by=frame=tick");
}

static bool keep_cell(const struct table *table, size_t index, struct tl_cell cell, json_t *data,
                      struct tl_error *error)
{
    const char *name = json_string_value(json_array_get(table->names, index));
    if (name == NULL)
        return tl_fail(error, TL_BAD_RECORD,
                       "the row fills cell %zu, but the header has %zu; quote cells that hold the separator", index + 1,
                       json_array_size(table->names));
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
    return tl_question_of_row(&table->self->columns, table->separator, &question, error) &&
           tl_pin_annotation(table->self, &question, json_string_value(label),
                             (struct tl_slice){(const char *)table->data.items, table->data.count}, error);
}

static bool read_row(struct table *table, struct tl_error *error)
{
    struct tl_row row = tl_row_at(table->input, table->separator);
    json_t *data = json_object();
    json_t *label = NULL;
    bool ok = true;
    bool filled = false;
    struct tl_cell cell;
    for (size_t index = 0; ok && !row.over && (ok = tl_next_cell(&row, &cell, error)); index++) {
        bool is_seek = tl_note_row_cell(&table->self->columns, index, &cell);
        if (tl_trim(cell.text).length == 0)
            continue;
        filled = true;
        if (index == table->label_index)
            ok = (label = text_of(cell, error)) != NULL;
        else if (!is_seek)
            ok = keep_cell(table, index, cell, data, error);
    }
    ok = ok && (!filled || pin_row(table, label, data, error));
    json_decref(data);
    json_decref(label);
    if (ok)
        pass_row(table, &row);
    return ok || tl_fail_at_line(error, table->line);
}

bool tl_read_csv_annotations(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct table table = {(struct tl_annotation_reading *)reading, input, 1, .names = json_array(),
                          .label_index = SIZE_MAX};
    bool ok = find_header(&table, error);
    while (ok && input->window.length > 0)
        ok = read_row(&table, error);
    json_decref(table.names);
    TL_RELEASE(table.data);
    return ok;
}
