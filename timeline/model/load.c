#include "timeline/model/load.h"

#include "base/error.h"
#include "base/utf8.h"
#include "timeline/model/add_entry.h"

static bool is_in_order(const struct tl_timeline *timeline, const struct tl_entry *entry)
{
    const struct tl_epoch_row *epoch = &timeline->epoch;
    if (entry->kind == TL_KIND_EPOCH)
        return tl_is_empty(timeline) || entry->value > epoch->number;
    if (tl_is_empty(timeline) || entry->session_us < epoch->to_us)
        return false;
    if (entry->kind == TL_KIND_FRAME)
        return epoch->frames == 0 || entry->value >= epoch->last.frame;
    return !tl_changes_state(entry->kind) || timeline->outcome == TL_NO_OUTCOME;
}

static bool has_possible_value(const struct tl_entry *entry)
{
    switch (entry->kind) {
    case TL_KIND_FRAME:
    case TL_KIND_OPTIONAL:
        return true;
    case TL_KIND_EPOCH:
        return entry->value >= 0;
    case TL_KIND_ANCHOR:
        return entry->value >= TL_LONGEST_US; /* Then no instant's UTC is negative. */
    case TL_KIND_RATE:
        return entry->value > 0;
    case TL_KIND_START:
    case TL_KIND_RESTORE:
    case TL_KIND_RESTART:
        return entry->value >= 0 && entry->value <= TL_LONGEST_US && entry->extra.left == 0;
    case TL_KIND_HUD:
        return llabs(entry->value) <= TL_LONGEST_US && tl_pace_of_extra(entry->extra).runs != TL_HUD_RUNS_AS_BEFORE &&
               (entry->label == NULL || strlen(entry->label) <= TL_MAX_HUD_LABEL);
    default:
        return entry->value == 0;
    }
}

static bool has_possible_label(const struct tl_entry *entry)
{
    if (entry->label == NULL)
        return entry->kind != TL_KIND_PERIOD;
    return (tl_is_event(entry->kind) || tl_is_named(entry->kind)) && tl_is_utf8(entry->label, strlen(entry->label));
}

static bool fits(const struct tl_timeline *timeline, const struct tl_entry *entry)
{
    if (entry->kind == TL_KIND_EPOCH)
        return tl_epoch_count(timeline) < TL_MOST_EPOCHS;
    return tl_fits_in_time(&timeline->epoch, entry->session_us) &&
           (entry->kind != TL_KIND_FRAME || timeline->frame_records < TL_MOST_FRAME_RECORDS) &&
           (!tl_is_limited(entry->kind) || timeline->limited_notes < TL_MOST_NOTES);
}

static bool refuse(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE, "a stored record is out of order or out of range; restore the data from a copy");
}

bool tl_check_note(const struct tl_entry *entry, struct tl_error *error)
{
    bool is_possible = tl_in_range(entry->session_us) && tl_in_range(entry->value) && has_possible_value(entry) &&
                       has_possible_label(entry) && (!entry->paused || tl_sets_clock(entry->kind));
    return tl_check_known(entry, error) && (is_possible || refuse(error));
}

bool tl_load_entry(struct tl_timeline *timeline, const struct tl_entry *entry, struct tl_error *error)
{
    if (!tl_check_note(entry, error))
        return false;
    if (!is_in_order(timeline, entry) || !fits(timeline, entry))
        return refuse(error);
    /* That time has passed is kept in the epoch's end alone, and is logged when the epoch closes. */
    if (entry->kind != TL_KIND_TIME && !tl_add_entry(timeline, entry))
        return tl_no_memory(error);
    timeline->epoch.to_us = entry->session_us;
    timeline->timing = (struct tl_timing){TL_TIMED_BY_SESSION, {timeline->epoch.last.frame, entry->session_us}};
    return true;
}
