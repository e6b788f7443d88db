/* Many seeks on one clock as JSON arrays, and their answers as an array for each column that is asked for.
 *
 * A whole position is 300 bytes of JSON, and writing those is most of what a bulk seek costs. This form is tl_map's, so
 * it works out and writes only what the caller wants.
 */
#pragma once

#include "base/array.h"
#include "base/time_text.h"

enum { TL_MAX_SEEKS = 100000, TL_MAX_ANSWER_COLUMNS = 16 };

typedef TL_ARRAY(int64_t) tl_numbers;

/* Zeroed, it is ready to read into. */
struct tl_seek_arrays {
    enum tl_clock clock;
    unsigned flags;
    tl_numbers values, epochs; /* There is an epoch for each value, or none. */
    const struct tl_column *columns[TL_MAX_ANSWER_COLUMNS];
    size_t column_count;
    /* How far the answer has been written. */
    size_t column, row;
    tl_bytes codes; /* They come with the first column, and are written last. */
    bool is_written;
};

/* `to` names the columns, with commas, and is NULL for match_us. */
bool tl_read_seek_arrays(struct tl_seek_arrays *arrays, struct tl_slice json, const char *to, struct tl_error *error);
/* Appends the next part of the answer, which takes only a moment. Call it until `is_written`. */
bool tl_write_seek_arrays(struct tl_seek_arrays *arrays, const struct tl_timeline *timeline, tl_bytes *out,
                          struct tl_error *error);
void tl_seek_arrays_release(struct tl_seek_arrays *arrays);
