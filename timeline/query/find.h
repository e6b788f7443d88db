/* Finds the places at which a clock has exactly a given value. */
#pragma once

#include "timeline/model/lookup.h"

enum { TL_MAX_CANDIDATES = 100 };

/* The places that a query names, in order. */
struct tl_places {
    struct tl_query query; /* As it was answered: after a snap, with the value that is recorded. */
    bool snapped;
    size_t count;
    int64_t items[TL_MAX_CANDIDATES];
};

void tl_find_exactly(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found);

/* TL_UNKNOWN if there is none. */
int64_t tl_find_match(const struct tl_timeline *timeline, int64_t match_us);
int64_t tl_find_instant(const struct tl_timeline *timeline, struct tl_instant instant);
