/* The table of input formats, by which the command line and the service tell a file's or a body's format. */
#pragma once

#include "formats/records/reading.h"

/* Ended by NULL. */
extern const struct tl_format *const TL_FORMATS[];

extern const struct tl_format TL_CSV, TL_TKL;
extern const struct tl_format TL_JSON;        /* One record, or an array of them. */
extern const struct tl_format TL_JSON_LINES;  /* One record a line. */
extern const struct tl_format TL_JSON_VALUES; /* For files: an array, or records one after another in any layout. */

bool tl_has_extension_of(const struct tl_format *format, const char *path);
/* `start` has the file's first bytes. What nothing else knows is taken for CSV. */
const struct tl_format *tl_format_of_file(const char *path, struct tl_slice start);

/* Reads all of the input into the batch, whose draft is then ready for questions. */
bool tl_read_records(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                     struct tl_error *error);
/* Reads the rows of a format that is text, and does nothing after them. It is for rows that are not records. */
bool tl_read_text(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                  struct tl_error *error);
