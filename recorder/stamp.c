/* The calls that a game makes as it plays. Nothing here waits, allocates or does I/O. */
#include "recorder/internal.h"
#include "timeline/anchors.h"
#include "timeline/append.h"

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

static bool queue(struct tl_recorder *recorder, struct tl_record record, int64_t now_us)
{
    struct tl_error *error = &recorder->stamper.dropped.latest;
    record.has |= TL_HAS_SESSION;
    record.session.us = now_us;
    return tl_check_record(&record, error) && (tl_queue_event(&recorder->queue, &record) || queue_is_full(error));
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

bool tl_stamp_opening(struct tl_recorder *recorder, struct tl_error *error)
{
    const struct tl_timeline *timeline = &recorder->spool.timeline;
    struct tl_record record = {.tick_rate = recorder->options.tick_rate};
    record.has = record.tick_rate != 0 ? TL_HAS_TICK_RATE : 0;
    recorder->recovered = !tl_is_empty(timeline);
    if (recorder->recovered && !TL_LAST(timeline->states)->paused) {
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
    if (!stamp(recorder, &now_us) ||
        !(tl_in_range(frame) || tl_check_record(&(struct tl_record){.has = TL_HAS_FRAME, .frame = frame}, error)) ||
        !(frame >= stamper->latest_frame || tl_refuse_frame(frame, stamper->latest_frame, error)))
        return drop(recorder, &stamper->dropped.frames);
    stamper->latest_frame = frame;
    bool queued = tl_queue_frame(&recorder->queue, (struct tl_frame){frame, now_us}) || queue_is_full(error);
    return queued ? TL_OK : drop(recorder, &stamper->dropped.frames);
}

static enum tl_code record_event(struct tl_recorder *recorder, struct tl_record record)
{
    struct tl_stamper *stamper = &recorder->stamper;
    bool restarts = stamper->ended && (record.event == TL_START || record.event == TL_RESTORE);
    int64_t now_us;
    if ((restarts && !tl_refuse_restart(&stamper->dropped.latest)) || !stamp(recorder, &now_us) ||
        !queue(recorder, record, now_us))
        return drop(recorder, &stamper->dropped.events);
    stamper->ended |= record.event == TL_END || record.event == TL_ABANDON;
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
