/* Adds columns to a user's table. Each row's own bytes are copied as they are, so nothing in it is reformatted. */
#pragma once

#include "formats/answers/seek_columns.h"
#include "formats/answers/seeker.h"
#include "formats/text/input.h"

/* All of the table is in the input's window. If it is malformed, nothing is printed. */
/* Where the matches are, for a table that is about many. */
struct cli_many_matches {
    const char *header; /* Of the column of ids. */
    const char *video;  /* NULL, or the name under which each match has its own. */
    /* For the caller to free, or NULL after an error. With TL_NO_SUCH_MATCH, only that match's rows fail. */
    struct tl_timeline *(*open)(void *context, const char *id, struct tl_error *error);
    void *context;
};

bool cli_print_annotated_many(struct tl_input *input, struct tl_seek_columns *columns,
                              const struct cli_many_matches *matches, struct tl_error *error);
bool cli_print_annotated(struct tl_input *input, struct tl_seek_columns *columns, struct tl_seeker *seeker,
                         struct tl_error *error);
