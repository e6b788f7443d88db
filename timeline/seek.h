/* Finds instants, and describes them. */
#pragma once

#include "timeline/lookup.h"

/* The places that a query names, in order. */
struct tl_places {
    size_t count;
    int64_t items[TL_MAX_CANDIDATES];
};

void tl_find(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found);
/* Fails unless exactly one place was found. */
bool tl_check_found(const struct tl_timeline *timeline, struct tl_query query, const struct tl_places *found,
                    struct tl_error *error);

struct tl_position tl_describe(struct tl_lookup *lookup, int64_t place);
/* The same for a place that `query` found: after a seek by frame, the frame is the one asked for. */
struct tl_position tl_describe_found(struct tl_lookup *lookup, struct tl_query query, int64_t place);
