#include "timeline/ingest/correct.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sized.h"
#include "timeline/ingest/append.h"
#include "timeline/ingest/script.h"
#include "timeline/model/load.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"
#include "timeline/model/walk.h"

struct replay {
    const struct tl_timeline *original;
    struct tl_script script;
    size_t stored, placed; /* How many of each have been played. */
    struct tl_batch batch;
    struct tl_corrected *corrected;
    /* The edit to name if an event that nobody edited is refused: the one that ended the match, or else the latest. */
    int64_t blamed_line;
};

/* What the clock now reads where a restore went back to. */
static int64_t value_at_target(const struct tl_timeline *draft, int64_t target)
{
    const struct tl_state *state = tl_state_at(draft, target);
    return state->phase == TL_LOBBY ? 0 : tl_clock_at(state, target);
}

static bool play(struct replay *replay, const struct tl_scripted *event, struct tl_error *error)
{
    struct tl_timeline *draft = replay->batch.draft;
    struct tl_record record = event->record;
    record.has |= TL_HAS_SESSION;
    record.session.us = tl_session_at(&draft->epoch, event->place);
    if (event->target != TL_UNKNOWN && event->target <= event->place)
        record.match.us = value_at_target(draft, event->target);
    if (event->line > 0 && draft->outcome == TL_NO_OUTCOME)
        replay->blamed_line = event->line;
    int64_t notes = draft->notes;
    if (!tl_batch_add(&replay->batch, &record, error)) {
        if (error != NULL && error->code == TL_MATCH_ENDED)
            tl_error_set(error, TL_MATCH_ENDED,
                         "a start or a restore would come after the end; drop or move one of the two");
        return tl_fail_at_line(error, event->line > 0 ? event->line : replay->blamed_line);
    }
    return draft->notes > notes ||
           TL_PUSH(replay->corrected->left_out, (struct tl_left_out){record.event, event->number, event->line}) ||
           tl_no_memory(error);
}

static bool play_placed_before(struct replay *replay, int64_t place, struct tl_error *error)
{
    for (; replay->placed < replay->script.placed.count; replay->placed++) {
        const struct tl_scripted *event = &replay->script.placed.items[replay->placed];
        if (event->place >= place)
            break;
        if (!play(replay, event, error))
            return false;
    }
    return true;
}

static bool play_entry(struct replay *replay, const struct tl_entry *entry, struct tl_error *error)
{
    struct tl_timeline *draft = replay->batch.draft;
    int64_t place = entry->kind == TL_KIND_EPOCH ? tl_epoch_row(replay->original, tl_epoch_count(draft))->place
                                                 : tl_place_of(&draft->epoch, entry->session_us);
    if (!play_placed_before(replay, place, error))
        return false;
    if (!tl_is_numbered(entry->kind))
        return tl_load_entry(draft, entry, error);
    assert(replay->stored < replay->script.stored.count);
    const struct tl_scripted *event = &replay->script.stored.items[replay->stored++];
    if (event->is_dropped || event->is_moved) /* The instant that it leaves stays recorded. */
        return tl_load_entry(draft, &(struct tl_entry){.kind = TL_KIND_TIME, .session_us = entry->session_us}, error);
    return (!tl_scripted_ends_match(event) || play_placed_before(replay, place + 1, error)) &&
           play(replay, event, error);
}

static bool play_all(struct replay *replay, struct tl_error *error)
{
    struct tl_walk walk;
    struct tl_entry entry;
    bool ok = true;
    for (tl_walk_begin(&walk, replay->original, (struct tl_cursor){0}, error); ok && tl_walk_next(&walk, &entry);)
        ok = play_entry(replay, &entry, error);
    return tl_walk_end(&walk) && ok && play_placed_before(replay, INT64_MAX, error);
}

bool tl_correct(const struct tl_timeline *timeline, const struct tl_edit *edits, size_t count,
                struct tl_corrected *corrected, struct tl_error *error)
{
    *corrected = (struct tl_corrected){tl_timeline_empty()};
    struct replay replay = {timeline, .batch = {.draft = &corrected->timeline}, .corrected = corrected};
    bool ok = tl_write_script(timeline, edits, count, &replay.script, error);
    if (ok)
        ok = play_all(&replay, error);
    if (ok)
        ok = tl_update_stretches(&corrected->timeline, error);
    tl_timeline_inherit(&corrected->timeline, timeline);
    tl_script_release(&replay.script);
    return ok;
}

void tl_corrected_release(struct tl_corrected *corrected)
{
    tl_timeline_release(&corrected->timeline);
    TL_RELEASE(corrected->left_out);
}

struct tl_timeline *tl_timeline_correct_sized(const struct tl_timeline *timeline, const struct tl_edit *edits,
                                              size_t size, size_t record_size, size_t count, struct tl_error *error)
{
    if (!tl_check_correctable(timeline, count, error))
        return NULL;
    struct tl_edit *whole_edits = calloc(count + 1, sizeof *whole_edits);
    struct tl_record *records = calloc(count + 1, sizeof *records);
    struct tl_corrected corrected = {tl_timeline_empty()};
    bool ok = (whole_edits != NULL && records != NULL) || tl_no_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        struct tl_edit *edit = &whole_edits[i];
        tl_copy_sized(edit, sizeof *edit, (const char *)edits + i * size, size);
        if (edit->kind == TL_EDIT_ADD && edit->record != NULL) {
            tl_copy_sized(&records[i], sizeof *records, edit->record, record_size);
            edit->record = &records[i];
        }
    }
    struct tl_timeline *result =
        ok && tl_correct(timeline, whole_edits, count, &corrected, error) ? tl_timeline_new(error) : NULL;
    if (result != NULL)
        tl_timeline_adopt(result, &corrected.timeline, true);
    tl_corrected_release(&corrected);
    free(whole_edits);
    free(records);
    return result;
}
