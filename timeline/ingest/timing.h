/* Works out when a record happened, if it does not say (docs/concepts.md, "Records without a session"). */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

/* What one record will add. It is worked out and checked in full before anything changes. */
struct tl_plan {
    const struct tl_timeline *timeline;
    const struct tl_record *record;
    bool opens_epoch;
    enum { TL_FROM_SESSION, TL_FROM_UTC, TL_FROM_FRAME, TL_FROM_PREVIOUS } timed; /* What gave it its time. */
    int64_t utc_ahead_us; /* Under TL_FROM_PREVIOUS, how far its `utc` is from that time's, if both are known. */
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

/* A record that was stored, though perhaps not at the moment that its sender meant. */
struct tl_warning {
    enum {
        TL_NO_WARNING,
        TL_WARN_NO_TIME,    /* An event that nothing dates. */
        TL_WARN_UTC_DIFFERS /* A record whose `utc` is not that of the time which it was given. */
    } code;
    int64_t ahead_us; /* How far that `utc` lies ahead. */
};

/* Begins a plan that has its timeline and its record: checks the record, and gives it its epoch and its time. */
bool tl_begin_plan(struct tl_plan *plan, struct tl_error *error);
/* What the sender should know about a plan that has its entries. `follows_measured` says that an earlier record of the
 * same batch and epoch had a measured time.
 */
struct tl_warning tl_warning_for(const struct tl_plan *plan, bool follows_measured);
/* Once the plan's entries are added, notes what the next record without a time will be counted from. */
void tl_update_timing(struct tl_timeline *timeline, const struct tl_plan *plan, bool first_frame);
