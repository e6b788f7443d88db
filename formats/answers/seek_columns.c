#include "formats/answers/seek_columns.h"

#include <string.h>

#include "base/error.h"
#include "formats/text/fields.h"

bool tl_add_seek_column(struct tl_seek_columns *columns, const char *mapping, struct tl_error *error)
{
    size_t length = strcspn(mapping, "=");
    if (length >= sizeof columns->items->name || columns->count == TL_MAX_SEEK_COLUMNS)
        return tl_fail(error, TL_BAD_REQUEST,
                       "%s %.48s is malformed or one too many; write CLOCK=COLUMN, like frame=tick", columns->option,
                       mapping);
    struct tl_seek_column *column = &columns->items[columns->count++];
    *column =
        (struct tl_seek_column){.header = mapping[length] == '=' ? mapping + length + 1 : NULL, .index = SIZE_MAX};
    memcpy(column->name, mapping, length);
    column->known = tl_seek_name_of(column->name);
    column->is_whole = column->known.form == TL_AS_WHOLE || column->known.form <= 0;
    return true;
}

bool tl_check_seek_columns(struct tl_seek_columns *columns, struct tl_error *error)
{
    struct tl_question sample = {.query.flags = columns->snaps ? TL_SNAP : 0};
    bool ok = true;
    for (size_t i = 0; ok && i < columns->count; i++) {
        const char *name = columns->items[i].name;
        ok =
            tl_question_add(&sample, name, tl_slice_of(strcmp(name, "utc") == 0 ? "2026-03-01T00:00:00Z" : "0"), error);
    }
    columns->goes_by_hud = sample.given & TL_ASKS_HUD;
    return (ok && tl_question_finish(&sample, error)) || tl_fail_within(error, "%s", columns->option);
}

bool tl_is_seek_header(void *context, struct tl_slice cell)
{
    const struct tl_seek_columns *columns = context;
    bool found = false;
    for (size_t i = 0; i < columns->count; i++)
        found |= tl_same_name(cell, tl_header_of(&columns->items[i]), true);
    return found;
}

bool tl_find_seek_columns(struct tl_seek_columns *columns, const struct tl_rows *rows, struct tl_error *error)
{
    for (struct tl_seek_column *column = columns->items; column < columns->items + columns->count; column++) {
        if (!tl_find_column(rows, tl_header_of(column), &column->index, error))
            return false;
        if (column->index == SIZE_MAX)
            return tl_fail(error, TL_BAD_RECORD,
                           "no column is called \"%.48s\"; correct %s, or save it as CSV in UTF-8. The header is: %.*s",
                           tl_header_of(column), columns->option,
                           (int)tl_min((int64_t)tl_without_line_end(rows->text).length, 300), rows->text.at);
    }
    return true;
}

bool tl_is_seek_column(const struct tl_seek_columns *columns, size_t index)
{
    bool found = false;
    for (size_t i = 0; i < columns->count; i++)
        found |= columns->items[i].index == index;
    return found;
}

static bool add_cell(const struct tl_seek_columns *columns, const struct tl_seek_column *column,
                     const struct tl_rows *rows, struct tl_question *question, struct tl_error *error)
{
    char buffer[TL_CELL_BYTES];
    struct tl_seek_name known = column->known;
    bool is_label = known.part & (TL_ASKS_PERIOD | TL_ASKS_HUD_LABEL);
    bool is_optional = (known.part & (TL_ASKS_EPOCH | TL_ASKS_ELAPSED)) || (is_label && columns->goes_by_hud);
    known.text = column->name;
    struct tl_cell cell = tl_cell_at(rows, column->index);
    struct tl_slice value = tl_trim(is_label ? tl_cell_text(cell, buffer, sizeof buffer) : cell.text);
    if (value.length == 0)
        return is_optional || tl_fail(error, TL_BAD_REQUEST, "its %.48s is empty; fill it in", tl_header_of(column));
    if (!is_label && !tl_spell_number(&value, rows->separator, column->is_whole, buffer, error))
        return tl_fail_as(error, TL_BAD_REQUEST);
    return tl_question_add_named(question, &known, value, error);
}

bool tl_question_of_row(const struct tl_seek_columns *columns, const struct tl_rows *rows, struct tl_question *question,
                        struct tl_error *error)
{
    tl_question_clear(question, columns->snaps ? TL_SNAP : 0);
    for (size_t i = 0; i < columns->count; i++) {
        if (!add_cell(columns, &columns->items[i], rows, question, error))
            return false;
    }
    return tl_question_finish(question, error);
}
