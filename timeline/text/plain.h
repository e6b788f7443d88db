/* Fast paths around jansson, for the two shapes that nearly all traffic has. Each is held equal to jansson's way by
 * tests/timeline/test_plain.c.
 */
#pragma once

#include "timeline/array.h"
#include "timeline/time_text.h"

/* {"frame": 7, "session_us": 109375}, or the same with an array of times. */
struct tl_plain_record {
    int64_t frame;
    struct tl_slice times; /* Those still to be taken. */
    size_t length;
};

/* Whether `text` begins with such a record, all on one line. Anything else, valid or not, is jansson's to judge. */
bool tl_scan_plain_record(struct tl_slice text, struct tl_plain_record *record);
/* False after the last. */
bool tl_next_plain_time(struct tl_plain_record *record, int64_t *session_us);

/* Appends what tl_json_write would for tl_json_position. */
bool tl_write_position(const struct tl_position *position, tl_bytes *out);
