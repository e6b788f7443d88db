/* The calls that a game makes as it plays. Nothing here waits, allocates or does I/O. */
#include <string.h>
#include <tickline_clock.h>

#include "recorder/internal.h"
#include "timeline/anchors.h"
#include "timeline/append.h"
#include "timeline/hash.h"
#include "timeline/utf8.h"

/* How closely a step of the wall clock is located. Reading it on every frame would double the call's cost. */
static const int64_t CALENDAR_CHECK_US = 100000;
/* If the two clocks were read further apart than this, the thread was interrupted, and the pair is no anchor. */
static const int64_t PAIR_WITHIN_US = 1000;

static int64_t read_clock(const struct tl_recorder *recorder)
{
    return recorder->options.session_clock(recorder->options.clock_context).us;
}

static enum tl_code drop(struct tl_recorder *recorder, int64_t *count)
{
    ++*count;
    return recorder->stamper.dropped.latest.code;
}

static bool queue_is_full(struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "the queue is full, since the file is not being written; check the disk");
}

static uint64_t hash_of(const char *label)
{
    return label == NULL ? 0 : tl_hash_bytes(1, label, strlen(label));
}

/* What the record may count against the match's limit, which is never less than it will. */
static int64_t notes_in(const struct tl_stamper *stamper, const struct tl_record *record)
{
    bool is_idle = record->event == TL_NO_EVENT || record->event == TL_END || record->event == TL_ABANDON ||
                   (record->event == TL_RESUME && !stamper->paused) ||
                   (record->event == TL_PAUSE && stamper->paused &&
                    (record->label == NULL || hash_of(record->label) == stamper->pause_label));
    return !is_idle + ((record->has & TL_HAS_UTC) != 0) +
           ((record->has & TL_HAS_TICK_RATE) && record->tick_rate != stamper->tick_rate);
}

/* Marks stop short of the limit, so that the records which decide the duration still fit. */
static bool check_room(const struct tl_stamper *stamper, const struct tl_record *record, struct tl_error *error)
{
    enum { KEPT_FOR_STATE = 1000 };
    return notes_in(stamper, record) <= stamper->notes_left - (record->event == TL_MARK ? KEPT_FOR_STATE : 0) ||
           tl_fail(error, TL_TOO_LARGE,
                   "the match is full of marks and changes of state; end it, and record a new one");
}

static bool is_running(const struct tl_stamper *stamper)
{
    return stamper->started && !stamper->paused && !stamper->ended;
}

static int64_t match_time_at(const struct tl_stamper *stamper, int64_t session_us)
{
    return stamper->match_us + (is_running(stamper) ? session_us - stamper->match_at_us : 0);
}

static void follow_clock(struct tl_stamper *stamper, const struct tl_record *record)
{
    bool sets_clock = record->event == TL_START || record->event == TL_RESTORE;
    int64_t until_us = record->has & TL_HAS_EPOCH ? stamper->queued_us : record->session.us;
    stamper->match_us = sets_clock ? record->match.us : match_time_at(stamper, until_us);
    stamper->match_at_us = stamper->queued_us = record->session.us;
    stamper->restores += sets_clock && tl_is_restore(tl_kind_of(record->event), stamper->started);
    stamper->started |= sets_clock;
}

static void follow_state(struct tl_stamper *stamper, const struct tl_record *record)
{
    stamper->notes_left -= notes_in(stamper, record);
    if (record->has & TL_HAS_TICK_RATE)
        stamper->tick_rate = record->tick_rate;
    if (record->event == TL_RESTORE || (record->event == TL_PAUSE && (record->label != NULL || !stamper->paused)))
        stamper->pause_label = hash_of(record->label);
    stamper->paused = tl_paused_after(record, stamper->paused);
    stamper->ended |= record->event == TL_END || record->event == TL_ABANDON;
}

static bool queue(struct tl_recorder *recorder, struct tl_record record, int64_t now_us)
{
    struct tl_error *error = &recorder->stamper.dropped.latest;
    record.has |= TL_HAS_SESSION;
    record.session.us = now_us;
    if (!tl_check_not_forked(recorder, error) || !tl_check_record(&record, error) ||
        !check_room(&recorder->stamper, &record, error) ||
        !(tl_queue_event(&recorder->queue, &record) || queue_is_full(error)))
        return false;
    follow_clock(&recorder->stamper, &record);
    follow_state(&recorder->stamper, &record);
    return true;
}

static void check_calendar(struct tl_recorder *recorder, int64_t now_us)
{
    struct tl_stamper *stamper = &recorder->stamper;
    struct tl_anchor anchor = {now_us, recorder->options.utc_clock(recorder->options.clock_context).us};
    stamper->next_calendar_check_us = now_us + CALENDAR_CHECK_US;
    if (anchor.utc_us < TL_EARLIEST_UTC_US || anchor.utc_us > TL_MAX_VALUE)
        return;
    if (stamper->anchor.utc_us != 0 &&
        (tl_anchor_is_noise(stamper->anchor, anchor) || read_clock(recorder) - now_us > PAIR_WITHIN_US))
        return;
    if (queue(recorder, (struct tl_record){.has = TL_HAS_UTC, .utc = {anchor.utc_us}}, now_us))
        stamper->anchor = anchor;
}

static bool open_epoch(struct tl_recorder *recorder, struct tl_record record, int64_t now_us)
{
    struct tl_stamper *stamper = &recorder->stamper;
    record.has |= TL_HAS_EPOCH;
    record.epoch = stamper->epoch + 1;
    if (stamper->epochs_left == 0)
        return tl_fail(&stamper->dropped.latest, TL_TOO_LARGE,
                       "a match holds at most 1,000 epochs; record a new match");
    if (!queue(recorder, record, now_us))
        return false;
    stamper->epoch++;
    stamper->epochs_left--;
    stamper->latest_us = now_us;
    stamper->latest_frame = TL_UNKNOWN;
    stamper->anchor.utc_us = 0;
    check_calendar(recorder, now_us);
    return true;
}

/* Reads the session clock. One that has gone back has, by definition, begun a new epoch. */
static bool stamp(struct tl_recorder *recorder, int64_t *now_us)
{
    struct tl_stamper *stamper = &recorder->stamper;
    *now_us = read_clock(recorder);
    if (*now_us < stamper->latest_us || *now_us > TL_MAX_VALUE)
        return open_epoch(recorder, (struct tl_record){0}, *now_us);
    stamper->latest_us = *now_us;
    if (*now_us >= stamper->next_calendar_check_us)
        check_calendar(recorder, *now_us);
    return true;
}

static void recall_clock(struct tl_stamper *stamper, const struct tl_timeline *timeline)
{
    struct tl_durations durations;
    tl_durations_of(timeline, &durations);
    stamper->match_us = durations.match_us;
    stamper->started = timeline->start != TL_UNKNOWN;
    stamper->restores = timeline->restores;
}

bool tl_stamp_opening(struct tl_recorder *recorder, struct tl_error *error)
{
    const struct tl_timeline *timeline = &recorder->spool.timeline;
    struct tl_record record = {.tick_rate = recorder->options.tick_rate};
    record.has = record.tick_rate != 0 ? TL_HAS_TICK_RATE : 0;
    recorder->recovered = !tl_is_empty(timeline);
    recorder->stamper.paused = recorder->recovered && TL_LAST(timeline->states)->paused;
    recorder->stamper.notes_left = TL_MAX_NOTES - timeline->limited_notes;
    recall_clock(&recorder->stamper, timeline);
    if (recorder->recovered && !recorder->stamper.paused) {
        record.event = TL_PAUSE;
        record.label = "restart";
    }
    recorder->stamper.epoch = recorder->recovered ? timeline->epoch.number : -1;
    recorder->stamper.epochs_left = TL_MAX_EPOCHS - (int64_t)tl_epoch_count(timeline);
    const struct tl_error *cause = &recorder->stamper.dropped.latest;
    return open_epoch(recorder, record, read_clock(recorder)) || tl_fail(error, cause->code, "%s", cause->detail);
}

enum tl_code tl_recorder_frame(struct tl_recorder *recorder, int64_t frame)
{
    struct tl_stamper *stamper = &recorder->stamper;
    struct tl_error *error = &stamper->dropped.latest;
    int64_t now_us;
    if (!tl_check_not_forked(recorder, error) || !stamp(recorder, &now_us) ||
        !(tl_in_range(frame) || tl_check_record(&(struct tl_record){.has = TL_HAS_FRAME, .frame = frame}, error)) ||
        !(frame >= stamper->latest_frame || tl_refuse_frame(frame, stamper->latest_frame, error)))
        return drop(recorder, &stamper->dropped.frames);
    stamper->latest_frame = frame;
    if (!tl_queue_frame(&recorder->queue, (struct tl_frame){frame, now_us}) && !queue_is_full(error))
        return drop(recorder, &stamper->dropped.frames);
    stamper->queued_us = now_us;
    return TL_OK;
}

static enum tl_code record_event(struct tl_recorder *recorder, struct tl_record record)
{
    struct tl_stamper *stamper = &recorder->stamper;
    bool restarts = stamper->ended && (record.event == TL_START || record.event == TL_RESTORE);
    int64_t now_us;
    /* A label is often a player's name. The event matters more than its spelling. */
    char label[TL_MAX_LABEL + 1];
    if (record.label != NULL) {
        stamper->mended_labels += tl_mend_text(record.label, label, sizeof label);
        record.label = label;
    }
    /* A match that can open no more epochs can still be closed, at its latest time. */
    bool stamped = stamp(recorder, &now_us) || record.event == TL_END || record.event == TL_ABANDON;
    if ((restarts && !tl_refuse_restart(&stamper->dropped.latest)) || !stamped ||
        !queue(recorder, record, stamper->latest_us))
        return drop(recorder, &stamper->dropped.events);
    return TL_OK;
}

enum tl_code tl_recorder_start(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_START, .label = label});
}

enum tl_code tl_recorder_pause(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_PAUSE, .label = label});
}

enum tl_code tl_recorder_resume(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_RESUME, .label = label});
}

enum tl_code tl_recorder_restore(struct tl_recorder *recorder, struct tl_match_time to, const char *label)
{
    return record_event(recorder,
                        (struct tl_record){.has = TL_HAS_MATCH, .event = TL_RESTORE, .match = to, .label = label});
}

enum tl_code tl_recorder_period(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_PERIOD, .label = label});
}

enum tl_code tl_recorder_mark(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_MARK, .label = label});
}

enum tl_code tl_recorder_end(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_END, .label = label});
}

enum tl_code tl_recorder_abandon(struct tl_recorder *recorder, const char *label)
{
    return record_event(recorder, (struct tl_record){.event = TL_ABANDON, .label = label});
}

enum tl_code tl_recorder_set_tick_rate(struct tl_recorder *recorder, double tick_rate)
{
    return record_event(recorder, (struct tl_record){.has = TL_HAS_TICK_RATE, .tick_rate = tick_rate});
}

enum tl_code tl_recorder_new_epoch(struct tl_recorder *recorder)
{
    bool opened = open_epoch(recorder, (struct tl_record){0}, read_clock(recorder));
    return opened ? TL_OK : drop(recorder, &recorder->stamper.dropped.events);
}

struct tl_instant tl_recorder_now(struct tl_recorder *recorder)
{
    stamp(recorder, &(int64_t){0});
    return (struct tl_instant){recorder->stamper.epoch, {recorder->stamper.latest_us}};
}

void tl_recorder_snapshot(struct tl_recorder *recorder, struct tl_snapshot *snapshot)
{
    const struct tl_stamper *stamper = &recorder->stamper;
    struct tl_instant now = tl_recorder_now(recorder);
    *snapshot = (struct tl_snapshot){.epoch = now.epoch,
                                     .server = {now.session.us},
                                     .frame = stamper->latest_frame,
                                     .match = {match_time_at(stamper, now.session.us)},
                                     .restores = stamper->restores,
                                     .paused = !is_running(stamper)};
}

/* A receipt in another epoch says nothing on this one's clock, and one timestamp is always safe. */
void tl_recorder_answer(struct tl_recorder *recorder, int64_t request, struct tl_instant received,
                        struct tl_time_reply *reply)
{
    struct tl_instant now = tl_recorder_now(recorder);
    int64_t received_us = received.epoch == now.epoch ? tl_min(received.session.us, now.session.us) : now.session.us;
    *reply = (struct tl_time_reply){request, now.epoch, {received_us}, {now.session.us}};
}
