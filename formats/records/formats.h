/* The table of input formats. The command line and the service tell formats apart only through it. */
#pragma once

#include "formats/records/reading.h"

/* Ended by NULL. */
extern const struct tl_format *const TL_FORMATS[];

extern const struct tl_format TL_CSV, TL_TKL;
/* One record or an array of them; one record a line; and either of those, however it is laid out. */
extern const struct tl_format TL_JSON, TL_JSON_LINES, TL_JSON_VALUES;

bool tl_has_extension_of(const struct tl_format *format, const char *path);
/* `start` has the file's first bytes. What nothing else knows is taken for CSV. */
const struct tl_format *tl_format_of_file(const char *path, struct tl_slice start);

/* Reads all of the input into the batch, whose draft is then ready for questions. */
bool tl_read_records(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                     struct tl_error *error);
/* Reads the rows of a format that is text, and does nothing after them. It is for rows that are not records. */
bool tl_read_text(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                  struct tl_error *error);
