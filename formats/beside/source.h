/* Says which server's log a match was judged from, and how far that had come. More of the same log may change the
 * verdict, and only that may take the place of a match's records.
 */
#pragma once

#include "timeline/model/model.h"

struct tl_log_source {
    int64_t log; /* A hash of its first line. */
    int64_t latest_us;
};

/* False if memory runs out. */
bool tl_put_source(struct tl_timeline *file, struct tl_log_source source);
/* False if the file has none. */
bool tl_source_in(const struct tl_timeline *file, struct tl_log_source *source);
