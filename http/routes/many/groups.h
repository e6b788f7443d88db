/* Sorts matches into groups by day, outcome or tag, and totals each group. */
#pragma once

#include <jansson.h>

#include "store/queries/lists.h"
#include "timeline/tkl/tags.h"

enum { TL_MAX_GROUPINGS = 3, TL_MAX_GROUPS = 20000 };

struct tl_grouping {
    enum { TL_BY_DAY, TL_BY_OUTCOME, TL_BY_TAG } by;
    char tag[TL_MAX_TAG_NAME + 1];
    tl_bytes quoted; /* That name as JSON has it. */
};

/* Zeroed, it puts all matches in one group. */
struct tl_groups {
    struct tl_grouping groupings[TL_MAX_GROUPINGS];
    size_t grouping_count;
    bool ranks_all; /* Percentiles are over all of a group's matches, and not only the ended ones. */
    struct tl_group *table;
    uint64_t seed;
    tl_bytes key;
    bool is_over_limit, lacks_memory;
};

/* Takes `day`, `outcome` or `tag:NAME`, before any match is added. */
bool tl_group_by(struct tl_groups *groups, struct tl_slice name, struct tl_error *error);
void tl_groups_add(struct tl_groups *groups, const struct tl_listed *match);
/* Puts them in order of their values, with null last. It fails if a match could not be added. */
bool tl_groups_finish(struct tl_groups *groups, struct tl_error *error);
/* Gives the first group's values and totals, and drops it. NULL if there is none. */
json_t *tl_take_group(struct tl_groups *groups);
/* The same for a group of no matches. */
json_t *tl_empty_group(const struct tl_groups *groups);
void tl_groups_release(struct tl_groups *groups);
