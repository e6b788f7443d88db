/* Says which server's log a match was judged from, and how far that had come. More of the same log may change the
 * verdict, and only that may take the place of a match's records.
 */
#pragma once

#include "timeline/model/model.h"

struct tl_log_source {
    int64_t log, file; /* A hash of its first line, and one of its latest file's. */
    int64_t latest_us; /* The time of its latest line, as if the server's clock had never been set back. */
};

/* A server's oldest files may have been removed since the earlier one. */
static inline bool tl_is_same_log(struct tl_log_source earlier, struct tl_log_source later)
{
    return earlier.log == later.log || earlier.file == later.log || earlier.file == later.file;
}

/* False if memory runs out. */
bool tl_put_source(struct tl_timeline *file, struct tl_log_source source);
/* False if the file has none. */
bool tl_source_in(const struct tl_timeline *file, struct tl_log_source *source);
