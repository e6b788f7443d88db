/* A timeline's lists: spans, marks, periods, pauses and events. One table has them, for the routes, the command line
 * and the packages. */
#pragma once

#include "formats/answers/seeker.h"
#include "timeline/query/events.h"

/* A pass through one list, an item at a time. Zeroed but for its first two fields, it is at the beginning. */
struct tl_listing {
    const struct tl_list_kind *kind;
    struct tl_seeker *seeker; /* If it has a video in use, each item links to that. */
    int64_t cursor;
    struct tl_event_cursor event;
    json_t *totals; /* NULL, or the fields that follow the list, so far. The caller releases it. */
};

/* NULL if there is no such list. */
const struct tl_list_kind *tl_list_named(const char *name);
/* NULL after the last, or a failed read. */
json_t *tl_next_item(struct tl_listing *listing);
/* Once the last is given: the fields that follow the list, for the caller to release, or NULL. */
json_t *tl_json_list_totals(struct tl_listing *listing);

/* A whole list, as its route gives it. NULL after an error, which goes to the seeker's. */
json_t *tl_json_list(struct tl_seeker *seeker, const char *name);
