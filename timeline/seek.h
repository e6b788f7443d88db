/* Finds instants, and describes them. */
#pragma once

#include "timeline/lookup.h"

/* A flag on a query that was made from one on another clock, which had to snap. */
enum { TL_WAS_SNAPPED = 1 << 15 };

/* The places that a query names, in order. */
struct tl_places {
    struct tl_query query; /* As it was answered: after a snap, with the value that is recorded. */
    bool snapped;
    size_t count;
    int64_t items[TL_MAX_CANDIDATES];
};

void tl_find(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found);
/* The recorded value nearest to that of a query which finds nothing, or TL_UNKNOWN. */
int64_t tl_nearest_value(struct tl_lookup *lookup, struct tl_query query);
/* Fails unless exactly one place was found. */
bool tl_check_found(const struct tl_timeline *timeline, const struct tl_places *found, struct tl_error *error);

struct tl_position tl_describe(struct tl_lookup *lookup, int64_t place);
/* The same for a place that was found: after a seek by frame, the frame is the one asked for. */
struct tl_position tl_describe_found(struct tl_lookup *lookup, const struct tl_places *found, size_t index);

/* TL_UNKNOWN if there is none. */
int64_t tl_find_match(const struct tl_timeline *timeline, int64_t match_us);
int64_t tl_find_instant(const struct tl_timeline *timeline, struct tl_instant instant);
