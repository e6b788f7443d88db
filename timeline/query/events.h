/* Lists the stored events and HUD settings, with the numbers by which a correction names them. */
#pragma once

#include "timeline/model/lookup.h"

/* Zeroed, it is before the first. */
struct tl_event_cursor {
    size_t log_at, epochs;
    int64_t number;
};

/* False after the last, or a failed read. */
bool tl_next_event(struct tl_lookup *lookup, struct tl_event_cursor *cursor, struct tl_stored_event *event);
