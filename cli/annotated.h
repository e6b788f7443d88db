/* Adds columns to a user's table. Each row's own bytes are copied as they are, so nothing in it is reformatted. */
#pragma once

#include "formats/answers/seek_columns.h"
#include "formats/answers/seeker.h"
#include "formats/text/input.h"

/* All of the table is in the input's window. If it is malformed, nothing is printed. */
bool cli_print_annotated(struct tl_input *input, struct tl_seek_columns *columns, struct tl_seeker *seeker,
                         struct tl_error *error);
