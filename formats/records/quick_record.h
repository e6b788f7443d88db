/* A fast path around jansson, for the record that most JSON logs consist of. tests/formats/test_quick.c holds it equal
 * to the plain way.
 */
#pragma once

#include "base/array.h"
#include "base/time_text.h"

/* {"frame": 7, "session_us": 109375}, or the same with an array of times. */
struct tl_quick_record {
    int64_t frame;
    struct tl_slice times; /* Those still to be taken. */
    size_t length;
};

/* Whether `text` begins with such a record, all on one line. Anything else, valid or not, is jansson's to judge. */
bool tl_scan_quick_record(struct tl_slice text, struct tl_quick_record *record);
/* False after the last. */
bool tl_next_quick_time(struct tl_quick_record *record, int64_t *session_us);
