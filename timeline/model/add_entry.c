#include "timeline/model/add_entry.h"

#include <assert.h>
#include <string.h>

#include "timeline/model/anchors.h"
#include "timeline/model/cues.h"
#include "timeline/model/frames.h"
#include "timeline/model/restart.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

static bool log_note(struct tl_timeline *timeline, const struct tl_entry *note)
{
    uint8_t bytes[TL_MAX_NOTE_BYTES];
    timeline->digest = tl_digest_entry(timeline->digest, note);
    timeline->last_entry_us = note->session_us;
    timeline->notes++;
    timeline->limited_notes += tl_is_limited(note->kind);
    timeline->has_named_notes |= tl_is_named(note->kind);
    return TL_APPEND(timeline->log, bytes, (size_t)(tl_put_note(bytes, note) - bytes));
}

/* Where the log has the label of the note that was logged last. */
static uint32_t logged_label(const struct tl_timeline *timeline, const struct tl_entry *note)
{
    return note->label == NULL ? 0 : (uint32_t)(timeline->log.count - strlen(note->label) - 1);
}

/* Ends the latest state at `place`, and gives the one that would carry it on. */
static bool end_state(struct tl_timeline *timeline, int64_t place, struct tl_state *next)
{
    assert(place >= TL_LAST(timeline->states)->place);
    *next = tl_state_carried_to(TL_LAST(timeline->states), place);
    timeline->totals = tl_totals_at(timeline, place);
    return tl_stretches_close(timeline, place);
}

static bool close_epoch(struct tl_timeline *timeline, struct tl_state *next)
{
    if (!tl_frames_seal(timeline))
        return false;
    /* The epoch's end can no longer move, so its trailing time becomes an ordinary note. */
    struct tl_entry time;
    if (tl_trailing_time(timeline, &time) && !log_note(timeline, &time))
        return false;
    return end_state(timeline, tl_last_place(&timeline->epoch), next);
}

static bool open_epoch(struct tl_timeline *timeline, const struct tl_entry *note)
{
    struct tl_state state = {.phase = TL_LOBBY};
    int64_t outage_us = tl_outage_us(timeline);
    if (!tl_is_empty(timeline)) {
        if (!close_epoch(timeline, &state) || !TL_PUSH(timeline->closed_epochs, timeline->epoch))
            return false;
        state.place++;
        state.epoch++;
    }
    assert(state.epoch == timeline->closed_epochs.count);
    assert(timeline->open_chunk.records == 0);
    timeline->epoch = (struct tl_epoch_row){.place = state.place,
                                            .number = note->value,
                                            .from_us = note->session_us,
                                            .to_us = note->session_us,
                                            .index = state.epoch,
                                            .first_chunk = timeline->chunks.count,
                                            .first_anchor = timeline->anchors.count,
                                            .outage_us = outage_us};
    return log_note(timeline, note) && TL_PUSH(timeline->states, state);
}

/* `before` is the state as it ended. */
static bool set_clock(struct tl_timeline *timeline, const struct tl_state *before, int64_t match_us)
{
    if (timeline->start == TL_UNKNOWN) {
        timeline->start = before->place;
        timeline->lobby_wait_us = before->clock_us;
        timeline->start_us = match_us;
    }
    struct tl_clock_set clock_set = {before->place, match_us, (int64_t)timeline->states.count};
    timeline->clock_sets.count = TL_RANK(timeline->clock_sets, clock_us, match_us);
    if (!TL_PUSH(timeline->clock_sets, clock_set))
        return false;
    if (!tl_cues_take_back(timeline, before->place, match_us))
        return false;
    return tl_stretches_take_back(timeline, match_us);
}

static bool end_match(struct tl_timeline *timeline, int64_t place, enum tl_kind kind)
{
    timeline->end = place;
    timeline->outcome = kind == TL_KIND_END ? TL_ENDED : TL_ABANDONED;
    /* Few matches get frames after their end, so the tail is compressed now rather than left as it is for good. */
    return tl_frames_seal(timeline);
}

static bool change_state(struct tl_timeline *timeline, const struct tl_entry *note, int64_t place)
{
    struct tl_state state;
    if (!end_state(timeline, place, &state))
        return false;
    if (note->kind == TL_KIND_RATE) {
        state.rate_uhz = note->value;
        return TL_PUSH(timeline->states, state);
    }
    struct tl_state next = tl_state_after(state, note);
    next.label = logged_label(timeline, note);
    if (!state.paused || !note->paused)
        next.pause_label = next.label;
    timeline->restores += next.is_restore;
    if (note->kind == TL_KIND_RESTART && !tl_make_all_lobby(timeline, &state))
        return false;
    if (tl_sets_clock(note->kind) && !set_clock(timeline, &state, note->value))
        return false;
    if (tl_ends_match(note->kind) && !end_match(timeline, place, note->kind))
        return false;
    return TL_PUSH(timeline->states, next);
}

static bool add_moment(struct tl_timeline *timeline, const struct tl_entry *note, int64_t place)
{
    struct tl_moment moment = tl_moment_at(TL_LAST(timeline->states), place);
    moment.state = (int64_t)timeline->states.count - 1;
    moment.label = logged_label(timeline, note);
    if (note->kind == TL_KIND_HUD)
        return tl_cues_add_setting(timeline, (struct tl_setting){moment, note->value, tl_pace_of_extra(note->extra)});
    return note->kind == TL_KIND_MARK ? TL_PUSH(timeline->marks, moment) : tl_cues_add_period(timeline, moment);
}

bool tl_add_entry(struct tl_timeline *timeline, const struct tl_entry *entry)
{
    assert(entry->kind == TL_KIND_EPOCH || (!tl_is_empty(timeline) && entry->session_us >= timeline->epoch.to_us));
    if (entry->kind == TL_KIND_FRAME) {
        timeline->digest = tl_digest_entry(timeline->digest, entry);
        return tl_frames_add(timeline, (struct tl_frame){entry->value, entry->session_us});
    }
    if (entry->kind == TL_KIND_EPOCH)
        return open_epoch(timeline, entry);

    int64_t place = tl_place_of(&timeline->epoch, entry->session_us);
    if (!log_note(timeline, entry))
        return false;
    if (entry->kind == TL_KIND_OPTIONAL)
        return true;
    if (entry->kind == TL_KIND_ANCHOR)
        return tl_anchors_add(timeline, (struct tl_anchor){place, entry->value});
    return tl_names_moment(entry->kind) || entry->kind == TL_KIND_HUD ? add_moment(timeline, entry, place)
                                                                      : change_state(timeline, entry, place);
}

uint64_t tl_digest_of(const struct tl_timeline *timeline)
{
    struct tl_entry time;
    return tl_trailing_time(timeline, &time) ? tl_digest_entry(timeline->digest, &time) : timeline->digest;
}
