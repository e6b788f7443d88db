/* Cuts CSV text into rows and cells, quoted as in RFC 4180. */
#pragma once

#include "timeline/text/input.h"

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
