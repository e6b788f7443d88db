/* Adds an entry to a timeline: to its log, its digest and the lists that follow from them. The caller has made sure
 * that the entry may come next, in ingest/ for a new record and in load.c for a stored one.
 */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

/* False if memory runs out, which spoils the timeline. */
bool tl_add_entry(struct tl_timeline *timeline, const struct tl_entry *entry);

/* A record may say only that time has passed. Those are not kept one by one: they just move the epoch's end. If that
 * end is later than every entry, an export closes with one more entry that says so, the trailing time. This gives that
 * entry, and whether there is one. Unlike any other, it is replaced when the epoch goes on.
 */
static inline bool tl_trailing_time(const struct tl_timeline *timeline, struct tl_entry *entry)
{
    *entry = (struct tl_entry){
        .kind = TL_KIND_TIME, .frames_before = timeline->frame_records, .session_us = timeline->epoch.to_us};
    return timeline->epoch.to_us > timeline->last_entry_us;
}
/* The digest that a summary shows. Unlike the timeline's own field, it includes any trailing time. */
uint64_t tl_digest_of(const struct tl_timeline *timeline);
