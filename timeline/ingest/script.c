#include "timeline/ingest/script.h"

#include <inttypes.h>

#include "base/error.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/load.h"
#include "timeline/model/walk.h"
#include "timeline/query/find.h"

/* Turns a stored note back into a record. `so_far` has the notes before it, and has reached its time.
 *
 * A stored start or restore always says whether the match is paused after it. The record says so only if that differs
 * from what the event does by default. Otherwise, if a correction dropped a pause, a restore inside it would pause
 * again. */
static struct tl_scripted script_note(const struct tl_timeline *so_far, const struct tl_entry *note, size_t number)
{
    struct tl_scripted event = {tl_record_of(note), tl_last_place(&so_far->epoch), TL_UNKNOWN, (int64_t)number};
    event.record.has &= ~(unsigned)(TL_HAS_SESSION | TL_HAS_PAUSED);
    if (tl_sets_clock(note->kind) && note->paused != tl_is_paused_after(&event.record, TL_LAST(so_far->states)->paused))
        event.record.has |= TL_HAS_PAUSED;
    if (note->kind == TL_KIND_RESTORE)
        event.target = tl_find_match(so_far, note->value);
    return event;
}

/* Moves `so_far` on to a note's time. It has no frames, so before a new epoch it is told where the old one ended. */
static bool come_to(struct tl_timeline *so_far, const struct tl_timeline *timeline, const struct tl_entry *note,
                    struct tl_error *error)
{
    if (tl_is_empty(so_far))
        return true;
    int64_t session_us =
        note->kind == TL_KIND_EPOCH ? tl_epoch_row(timeline, so_far->epoch.index)->to_us : note->session_us;
    return tl_load_entry(so_far, &(struct tl_entry){.kind = TL_KIND_TIME, .session_us = session_us}, error);
}

/* What an event meant depends on what had been recorded when it came, so the notes are loaded again one by one. */
static bool script_stored(const struct tl_timeline *timeline, struct tl_script *script, struct tl_error *error)
{
    struct tl_timeline so_far = tl_timeline_empty();
    struct tl_entry note;
    bool ok = true;
    for (size_t at = 0; ok && tl_next_note(timeline, &at, &note);) {
        ok = come_to(&so_far, timeline, &note, error);
        if (ok && tl_is_numbered(note.kind) && !tl_is_empty(&so_far)) {
            struct tl_scripted event = script_note(&so_far, &note, script->stored.count);
            ok = TL_PUSH(script->stored, event) || tl_no_memory(error);
        }
        ok = ok && tl_load_entry(&so_far, &note, error);
    }
    tl_timeline_release(&so_far);
    return ok;
}

static bool find_place(const struct tl_timeline *timeline, struct tl_instant instant, int64_t *place,
                       struct tl_error *error)
{
    *place = tl_find_instant(timeline, instant);
    return *place != TL_UNKNOWN ||
           tl_fail(error, TL_NOT_RECORDED,
                   "session time %s of epoch %" PRId64 " is not recorded; give an instant that a seek finds",
                   tl_format_clock(instant.session.us, 6).text, instant.epoch);
}

static bool add(const struct tl_timeline *timeline, const struct tl_edit *edit, int64_t line, struct tl_script *script,
                struct tl_error *error)
{
    const struct tl_record *record = edit->record;
    if (record == NULL || (record->event == TL_NO_EVENT && !tl_has(record, TL_HAS_HUD | TL_HAS_PAUSED)))
        return tl_fail(error, TL_BAD_RECORD, "there is nothing to add; give an event or hud");
    if (tl_has(record, TL_HAS_EVIDENCE))
        return tl_fail(
            error, TL_BAD_RECORD,
            "an added record has no epoch, time, frame, utc or tick_rate of its own; say where it goes with at");
    struct tl_scripted event = {*record, .target = TL_UNKNOWN, .number = TL_UNKNOWN, .line = line};
    event.record.hud_exact = true; /* Somebody asked for it, however little it changes. */
    return tl_check_record(record, error) && find_place(timeline, edit->instant, &event.place, error) &&
           (TL_PUSH(script->placed, event) || tl_no_memory(error));
}

static bool clashes(const struct tl_scripted *event, enum tl_edit_kind kind)
{
    return event->is_dropped || (kind != TL_EDIT_MOVE && event->is_relabelled) ||
           (kind != TL_EDIT_RELABEL && event->is_moved);
}

static bool change(const struct tl_timeline *timeline, const struct tl_edit *edit, struct tl_scripted *event,
                   struct tl_error *error)
{
    if (clashes(event, edit->kind))
        return tl_fail(error, TL_BAD_RECORD,
                       "an earlier edit has changed event %" PRId64
                       "; drop it once, or else move it once and relabel it once",
                       edit->number);
    event->is_dropped = edit->kind == TL_EDIT_DROP;
    event->is_moved |= edit->kind == TL_EDIT_MOVE;
    event->is_relabelled |= edit->kind == TL_EDIT_RELABEL;
    if (edit->kind != TL_EDIT_RELABEL)
        return event->is_dropped || find_place(timeline, edit->instant, &event->place, error);
    *(event->record.event != TL_NO_EVENT ? &event->record.label : &event->record.hud_label) = edit->label;
    return tl_check_record(&event->record, error);
}

static bool apply(const struct tl_timeline *timeline, const struct tl_edit *edit, int64_t line,
                  struct tl_script *script, struct tl_error *error)
{
    if (edit->kind == TL_EDIT_ELSEWHERE)
        return true;
    if (edit->kind == TL_EDIT_ADD)
        return add(timeline, edit, line, script, error);
    if (edit->kind < TL_EDIT_DROP || edit->kind > TL_EDIT_ADD)
        return tl_fail(error, TL_BAD_RECORD, "the edit's kind is unknown; use one of enum tl_edit_kind");
    if (edit->number < 0 || (size_t)edit->number >= script->stored.count)
        return tl_fail(error, TL_BAD_RECORD,
                       "there is no event %" PRId64 ", as the match has %zu; take its number from the list of events",
                       edit->number, script->stored.count);
    script->stored.items[edit->number].line = line;
    return change(timeline, edit, &script->stored.items[edit->number], error);
}

/* At one instant they go in the order of their edits, and an end goes last. */
static int by_place(const void *a, const void *b)
{
    const struct tl_scripted *first = a;
    const struct tl_scripted *second = b;
    if (first->place != second->place)
        return tl_compare(first->place, second->place);
    int ends = tl_scripted_ends_match(first) - tl_scripted_ends_match(second);
    return ends != 0 ? ends : tl_compare(first->line, second->line);
}

static bool place_moved(const struct tl_edit *edits, size_t count, struct tl_script *script)
{
    for (size_t i = 0; i < count; i++) {
        if (edits[i].kind != TL_EDIT_MOVE)
            continue;
        struct tl_scripted event = script->stored.items[edits[i].number];
        event.line = (int64_t)i + 1;
        if (!TL_PUSH(script->placed, event))
            return false;
    }
    TL_SORT(script->placed, by_place);
    return true;
}

bool tl_check_correctable(const struct tl_timeline *timeline, size_t count, struct tl_error *error)
{
    if (timeline->outcome == TL_NO_OUTCOME)
        return tl_fail(error, TL_MATCH_LIVE,
                       "the match is not over, so its events cannot be edited; end or abandon it first");
    return count <= TL_MAX_EDITS || tl_fail(error, TL_TOO_LARGE, "a correction has at most 10,000 edits; make several");
}

bool tl_write_script(const struct tl_timeline *timeline, const struct tl_edit *edits, size_t count,
                     struct tl_script *script, struct tl_error *error)
{
    *script = (struct tl_script){0};
    if (!tl_check_correctable(timeline, count, error) || !script_stored(timeline, script, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!apply(timeline, &edits[i], (int64_t)i + 1, script, error))
            return tl_fail_at_line(error, (int64_t)i + 1);
    }
    return place_moved(edits, count, script) || tl_no_memory(error);
}

void tl_script_release(struct tl_script *script)
{
    TL_RELEASE(script->stored);
    TL_RELEASE(script->placed);
}
