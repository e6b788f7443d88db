/* Adds canonical entries to a timeline. The rules for records were applied before, in append.c. */
#pragma once

#include "timeline/model.h"

/* False if memory runs out, which spoils the timeline. */
bool tl_skeleton_add(struct tl_timeline *timeline, const struct tl_entry *entry);

/* Records that only say that time passed are not kept one by one. The last of them, if no entry is as late, ends the
 * canonical list. Unlike an entry, it is replaced when the epoch goes on.
 */
static inline bool tl_trailing_time(const struct tl_timeline *timeline, struct tl_entry *entry)
{
    *entry = (struct tl_entry){
        .kind = TL_KIND_TIME, .frames_before = timeline->frame_records, .session_us = timeline->epoch.to_us};
    return timeline->epoch.to_us > timeline->last_entry_us;
}
