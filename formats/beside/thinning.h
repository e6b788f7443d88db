/* Thins a whole file (timeline/ingest/thin.h), so that its annotations and all of its versions keep their frames. */
#pragma once

#include "timeline/model/model.h"

/* Fills an empty timeline, which the caller releases whatever the result. Its trail keeps the digests from before.
 * `within_us` is TL_UNKNOWN for half a tick. */
bool tl_thin_file(const struct tl_timeline *file, int64_t within_us, struct tl_timeline *thinned,
                  struct tl_error *error);
