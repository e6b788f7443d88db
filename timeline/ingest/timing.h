/* Works out when a record happened, if it does not say (docs/concepts.md, "Records without a session"). */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

/* What one record will add. It is worked out and checked in full before anything changes. */
struct tl_plan {
    const struct tl_timeline *timeline;
    const struct tl_record *record;
    bool follows_time; /* An earlier record of its batch had a time, which an event without one may share. */
    bool opens_epoch;
    enum { TL_FROM_SESSION, TL_FROM_UTC, TL_FROM_FRAME, TL_FROM_PREVIOUS } timed; /* What gave it its time. */
    bool new_rate;
    bool is_canonical; /* The record was an entry before, and so has been found worth keeping. */
    int64_t session_us;
    int64_t late_us; /* How far it was moved to keep it in order. */

    size_t count;
    struct tl_entry *entries;
};

/* Whether the time was read from a clock, and not counted in frames or taken over. */
static inline bool tl_is_measured(const struct tl_plan *plan)
{
    return plan->timed == TL_FROM_SESSION || plan->timed == TL_FROM_UTC;
}

/* Begins a plan that has its timeline and its record: checks the record, and gives it its epoch and its time. */
bool tl_begin_plan(struct tl_plan *plan, struct tl_error *error);
/* Once the plan's entries are added, notes what the next record without a time will be counted from. */
void tl_update_timing(struct tl_timeline *timeline, const struct tl_plan *plan, bool first_frame);
