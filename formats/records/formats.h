/* The table of input formats, by which the command line and the service tell a file's or a body's format. */
#pragma once

#include "formats/records/reading.h"

/* Ended by NULL. */
extern const struct tl_format *const TL_FORMATS[];

extern const struct tl_format TL_CSV, TL_TKL;
extern const struct tl_format TL_JSON;        /* One record, or an array of them. */
extern const struct tl_format TL_JSON_LINES;  /* One record a line. */
extern const struct tl_format TL_JSON_VALUES; /* For files: an array, or records one after another in any layout. */

/* Games' own files, from formats/games/. The last stands for those that are known and not read. */
extern const struct tl_format TL_SERVER_LOG, TL_SLIPPI, TL_SPRING, TL_QUAKEWORLD, TL_UNREAD;

/* Whether it has rows of text, which may hold something other than records. */
static inline bool tl_has_rows(const struct tl_format *format)
{
    return !format->is_binary && !format->is_game;
}

bool tl_has_extension_of(const struct tl_format *format, const char *path);
/* `start` has the file's first bytes. What nothing else knows is taken for CSV. */
const struct tl_format *tl_format_of_file(const char *path, struct tl_slice start);

/* Reads all of the input into the batch, whose draft is then ready for questions. */
bool tl_read_records(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                     struct tl_error *error);
/* The same for a whole file and an empty draft, where a .tkl is loaded as it is, whatever today's rules for new records
 * are. If it is to be kept, call tl_check_storable too. */
bool tl_read_file(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                  struct tl_error *error);
/* Two parts of the first, for a caller that reads piece by piece. The first takes up the options. */
void tl_begin_reading(struct tl_reading *reading);
void tl_warn_of_whole(struct tl_reading *reading);
/* Reads the rows of a format that is text, and does nothing after them. It is for rows that are not records. */
bool tl_read_text(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                  struct tl_error *error);
