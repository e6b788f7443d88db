/* Cuts CSV text into rows and cells, quoted as in RFC 4180. */
#pragma once

#include "formats/text/input.h"

struct tl_cell {
    struct tl_slice text; /* Without the spaces and quotes around it. Quotes inside are still doubled. */
    bool quoted;
};

/* A pass over the row at the start of an input's window. */
struct tl_row {
    struct tl_slice rest;
    bool more_input;
    char separator;
    bool over;
    int64_t lines; /* The line ends that it has passed. */
};

static inline struct tl_row tl_row_at(const struct tl_input *input, char separator)
{
    return (struct tl_row){.rest = input->window, .more_input = input->refill != NULL, .separator = separator};
}

/* Call it until `over`. */
bool tl_next_cell(struct tl_row *row, struct tl_cell *cell, struct tl_error *error);

/* The cell's own text, or as much as fits in `out`. */
struct tl_slice tl_cell_text(struct tl_cell cell, char *out, size_t size);
struct tl_slice tl_trim(struct tl_slice text);

enum { TL_CELL_BYTES = 257 /* Enough to tell that a label is too long. */ };

/* Where commas do not part the cells, one may be a decimal mark, and becomes a point in `buffer`. Either mark may then
 * also group thousands, so a number that `is_whole` is refused if it could be read both ways.
 */
bool tl_spell_number(struct tl_slice *text, char separator, bool is_whole, char *buffer, struct tl_error *error);

/* A row that may be a header, as one separator cuts it. */
struct tl_guess {
    size_t named, filled;
    bool has_number; /* A cell that begins with a digit, as a date does too. */
    struct tl_row row;
};

typedef bool tl_is_name(void *context, struct tl_slice cell);

/* Picks the separator under which the first row has most names. If none can cut it, the error is the comma's. */
bool tl_guess_row(const struct tl_input *input, tl_is_name *is_name, void *context, struct tl_guess *best,
                  struct tl_error *error);
