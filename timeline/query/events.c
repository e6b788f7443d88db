#include "timeline/query/events.h"

#include "timeline/model/walk.h"
#include "timeline/query/position.h"

bool tl_next_event(struct tl_lookup *lookup, struct tl_event_cursor *cursor, struct tl_stored_event *event)
{
    for (struct tl_entry note; tl_next_note(lookup->timeline, &cursor->log_at, &note);) {
        cursor->epochs += note.kind == TL_KIND_EPOCH;
        if (!tl_is_numbered(note.kind))
            continue;
        int64_t place = tl_place_of(tl_epoch_row(lookup->timeline, cursor->epochs - 1), note.session_us);
        *event = (struct tl_stored_event){cursor->number++, tl_record_of(&note).event, note.label,
                                          tl_describe(lookup, place)};
        return !lookup->failed;
    }
    return false;
}

bool tl_each_event(const struct tl_timeline *timeline,
                   void (*visit)(void *context, const struct tl_stored_event *event), void *context,
                   struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_event_cursor cursor = {0};
    for (struct tl_stored_event event; tl_next_event(&lookup, &cursor, &event);)
        visit(context, &event);
    return tl_lookup_end(&lookup);
}
