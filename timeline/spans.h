/* Lists spans and marks one at a time, so that a reply can be streamed. */
#pragma once

#include "timeline/lookup.h"

/* Each takes a cursor that starts at 0, and is false after the last item or a failed read. */
bool tl_next_span(struct tl_lookup *lookup, int64_t *cursor, struct tl_span *span);
bool tl_next_mark(struct tl_lookup *lookup, int64_t *cursor, struct tl_mark *mark);
