/* A seek from start to end: it finds the value exactly, snaps if that fails and was asked for, and describes
 * the result.
 */
#pragma once

#include "timeline/model/lookup.h"
#include "timeline/query/find.h"

/* A flag on a query that was made from one on another clock, which had to snap. */
enum { TL_WAS_SNAPPED = 1 << 15 };

/* Fills `found` with the places that the query names, after any snap. */
void tl_find(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found);
/* Fails unless exactly one place was found. */
bool tl_check_found(const struct tl_timeline *timeline, const struct tl_places *found, struct tl_error *error);

/* Describes a place that was found. After a seek by frame, the frame is the one asked for. */
struct tl_position tl_describe_found(struct tl_lookup *lookup, const struct tl_places *found, size_t index);
/* Describes the one place, or fails as `is_found` did. It ends the lookup. */
bool tl_give_found(struct tl_lookup *lookup, const struct tl_places *found, bool is_found, struct tl_position *position,
                   size_t size);
/* Describes each place that was found to `visit`, and ends the lookup. */
bool tl_visit_found(struct tl_lookup *lookup, const struct tl_places *found,
                    void (*visit)(void *context, const struct tl_position *position), void *context);
