/* The first half of a correction. It turns a match's stored events back into the records that would give them, and
 * applies the edits to those. The result is a script, which correct.c plays between the frames.
 */
#pragma once

#include "timeline/model/model.h"

enum { TL_MAX_EDITS = 10000 };

/* The kind of an edit that changes something beside the timeline, and here only keeps the others' places. */
#define TL_EDIT_ELSEWHERE ((enum tl_edit_kind)7)

/* An event or a HUD setting, as it is to be recorded. */
struct tl_scripted {
    struct tl_record record; /* Its labels point into the timeline or the edits. */
    int64_t place;
    int64_t target; /* The place that a stored restore went back to, or TL_UNKNOWN. */
    int64_t number; /* TL_UNKNOWN if it is added. */
    int64_t line;   /* Of the last edit that changed it, or 0. */
    bool is_dropped, is_relabelled, is_moved;
};

struct tl_script {
    TL_ARRAY(struct tl_scripted) stored; /* By number. */
    TL_ARRAY(struct tl_scripted) placed; /* The added and the moved ones, in the order in which they go in. */
};

/* Fails unless the match is over, and a correction may have this many edits. */
bool tl_check_correctable(const struct tl_timeline *timeline, size_t count, struct tl_error *error);
/* Fails for the first edit that is wrong in itself. Release the script whatever the result. */
bool tl_write_script(const struct tl_timeline *timeline, const struct tl_edit *edits, size_t count,
                     struct tl_script *script, struct tl_error *error);
void tl_script_release(struct tl_script *script);

static inline bool tl_scripted_ends_match(const struct tl_scripted *event)
{
    return tl_ends_match(tl_kind_of(event->record.event));
}
