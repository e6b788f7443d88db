/* Lists spans, pauses and marks one at a time, so that a reply can be streamed. */
#pragma once

#include "timeline/model/lookup.h"

/* Each takes a cursor that starts at 0, and is false after the last item or a failed read. */
bool tl_next_span(struct tl_lookup *lookup, int64_t *cursor, struct tl_span *span);
bool tl_next_pause(struct tl_lookup *lookup, int64_t *cursor, struct tl_span *pause);
bool tl_next_mark(struct tl_lookup *lookup, int64_t *cursor, struct tl_mark *mark);

/* A mark, or the beginning of a period. */
struct tl_position tl_describe_mark(struct tl_lookup *lookup, const struct tl_moment *row);
