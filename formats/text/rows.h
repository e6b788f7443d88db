/* Goes through the rows of a CSV as people save it: with a title above the header, and any of three separators. */
#pragma once

#include "base/array.h"
#include "formats/text/cells.h"

/* Zeroed but for its first two fields, it is before the header. */
struct tl_rows {
    struct tl_input *input;
    bool takes_any_bytes; /* Otherwise a row that is not UTF-8 is refused. */
    char separator;
    size_t header_width, header_count; /* Those of the header, as below. */

    /* The current row. It lasts until the next is asked for. */
    int64_t line;
    struct tl_slice text;           /* With its line end. */
    size_t count, width;            /* Its cells: all of them, and up to the last that is filled. */
    TL_ARRAY(struct tl_cell) cells; /* It only grows, so it may have more than that. */

    int64_t lines_passed;
    tl_bytes widest; /* The text of the widest row above the header. */
    bool failed;
};

/* Makes the header the current row: the first of the first 20 in which `is_name` knows a cell, and that is no title. If
 * there is none, `found` is false, and the widest of those rows stands in, so that a refusal can list its columns. */
bool tl_find_header(struct tl_rows *rows, tl_is_name *is_name, void *context, bool *found, struct tl_error *error);
/* False after the last, or when it has `failed`. An error has its line. */
bool tl_next_row(struct tl_rows *rows, struct tl_error *error);
/* While the header is the current row: the column with this name in any letter case, or SIZE_MAX. Among several, only
 * the very spelling tells which is meant. */
bool tl_find_column(const struct tl_rows *rows, const char *name, size_t *column, struct tl_error *error);
/* A row may stop short, and its other cells are then empty. */
static inline struct tl_cell tl_cell_at(const struct tl_rows *rows, size_t column)
{
    return column < rows->count ? rows->cells.items[column] : (struct tl_cell){{""}};
}
/* Fails for a row that fills a cell beyond the header's. */
bool tl_refuse_wide_row(const struct tl_rows *rows, struct tl_error *error);
void tl_rows_release(struct tl_rows *rows);

static inline struct tl_slice tl_without_line_end(struct tl_slice text)
{
    while (text.length > 0 && (text.at[text.length - 1] == '\n' || text.at[text.length - 1] == '\r'))
        text.length--;
    return text;
}
