#include "timeline/ingest/timing.h"

#include "base/error.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/anchors.h"
#include "timeline/model/entry.h"

/* Two senders' calendars may disagree by this much about one moment. */
static const int64_t SAME_MOMENT_US = TL_SECOND_US;

static bool is_same_moment(int64_t apart_us)
{
    return apart_us >= -SAME_MOMENT_US && apart_us <= SAME_MOMENT_US;
}

static bool choose_epoch(struct tl_plan *plan, struct tl_error *error)
{
    const struct tl_record *record = plan->record;
    int64_t current = plan->timeline->epoch.number;
    plan->opens_epoch = tl_is_empty(plan->timeline) || (tl_has(record, TL_HAS_EPOCH) && record->epoch > current);
    if (tl_has(record, TL_HAS_EPOCH) && record->epoch < current)
        return tl_fail(error, TL_STALE_EPOCH,
                       "epoch %" PRId64 " is over, as the match is in epoch %" PRId64
                       "; stop the old server's uploads, and send epochs in order",
                       record->epoch, current);
    return true;
}

static bool time_by_frames(struct tl_plan *plan, struct tl_error *error)
{
    struct tl_frame base = plan->timeline->timing.base;
    int64_t rate_uhz = TL_LAST(plan->timeline->states)->rate_uhz;
    if (rate_uhz == 0)
        return tl_fail(error, TL_MISSING_TIME,
                       "frame %" PRId64 " has no time; give it a session, or set tick_rate in an earlier record",
                       plan->record->frame);
    plan->session_us = base.session_us + tl_frames_to_us(plan->record->frame - base.frame, rate_uhz);
    plan->timed = TL_FROM_FRAME;
    return true;
}

/* Whether the record is an event that is worthless at another moment. `abandon` closes a match that has fallen silent,
 * and so is meant for its latest instant. */
static bool acts(const struct tl_record *record)
{
    return tl_has(record, TL_HAS_PAUSED) || (record->event != TL_NO_EVENT && record->event != TL_ABANDON);
}

/* For a record with a `utc` and no other time, in an anchored epoch. Where there are no frames, nothing else can say
 * that time has passed, so an event is placed by its date. Where there are, the game's own clock is the authority.
 */
static bool time_by_calendar(struct tl_plan *plan, struct tl_error *error)
{
    const struct tl_record *record = plan->record;
    const struct tl_epoch_row *epoch = &plan->timeline->epoch;
    int64_t latest_utc_us = tl_utc_at(plan->timeline, epoch, tl_last_place(epoch));
    int64_t ahead_us = record->utc.us - latest_utc_us;
    if (acts(record) && epoch->frames == 0 && (ahead_us > 0 || !is_same_moment(ahead_us))) {
        plan->session_us += ahead_us;
        plan->timed = TL_FROM_UTC;
        return true;
    }
    return !acts(record) || tl_has(record, TL_HAS_FRAME) || is_same_moment(ahead_us) ||
           tl_fail(error, TL_MISSING_TIME,
                   "the event is dated %s, but the match's frames reach only to %s; give it its session time or its "
                   "frame, or "
                   "send it with no date to store it there",
                   tl_format_utc(record->utc).text, tl_format_utc((struct tl_utc){latest_utc_us}).text);
}

/* For a record that nothing dates. Without frames, the match's latest instant may be long ago. */
static bool check_meant_for_latest(const struct tl_plan *plan, struct tl_error *error)
{
    const struct tl_epoch_row *epoch = &plan->timeline->epoch;
    if (!acts(plan->record) || tl_has(plan->record, TL_HAS_FRAME) || epoch->frames > 0 || plan->follows_time)
        return true;
    const char *remedy =
        tl_is_anchored(plan->timeline, epoch) ? "give it a utc, or post it with ?stamp=now"
        : plan->timeline->timing.by == TL_TIMED_BY_SESSION
            ? "give it a session. For a utc or ?stamp=now to do, an earlier record needs a utc too"
            : "give every record, from the first on, a session or a utc, or post them all with ?stamp=now";
    return tl_fail(error, TL_MISSING_TIME, "the event has no time that this match can use; %s", remedy);
}

static bool resolve_time(struct tl_plan *plan, struct tl_error *error)
{
    const struct tl_timeline *timeline = plan->timeline;
    const struct tl_record *record = plan->record;
    const struct tl_epoch_row *epoch = &timeline->epoch;
    if (tl_has(record, TL_HAS_SESSION)) {
        plan->session_us = record->session.us;
        plan->timed = TL_FROM_SESSION;
        return plan->opens_epoch || timeline->timing.by == TL_TIMED_BY_SESSION ||
               tl_fail(error, TL_MISSING_TIME,
                       "this record has a session, but the first of epoch %" PRId64
                       " had none, so they share no origin; give that first record a session too",
                       epoch->number);
    }
    plan->timed = TL_FROM_PREVIOUS;
    if (plan->opens_epoch)
        return true;
    if (tl_has(record, TL_HAS_UTC) && timeline->timing.by == TL_TIMED_BY_UTC) {
        plan->session_us = record->utc.us - timeline->anchors.items[epoch->first_anchor].utc_us;
        plan->timed = TL_FROM_UTC;
        return true;
    }
    if (tl_has(record, TL_HAS_FRAME) && epoch->frames > 0 && record->frame > epoch->last.frame)
        return time_by_frames(plan, error);
    plan->session_us = epoch->to_us;
    bool is_dated = tl_has(record, TL_HAS_UTC) && tl_is_anchored(timeline, epoch);
    return is_dated ? time_by_calendar(plan, error) : check_meant_for_latest(plan, error);
}

bool tl_begin_plan(struct tl_plan *plan, struct tl_error *error)
{
    return tl_check_record(plan->record, error) && choose_epoch(plan, error) && resolve_time(plan, error);
}

void tl_update_timing(struct tl_timeline *timeline, const struct tl_plan *plan, bool first_frame)
{
    if (plan->opens_epoch && plan->timed == TL_FROM_SESSION)
        timeline->timing.by = TL_TIMED_BY_SESSION;
    else if (plan->opens_epoch)
        timeline->timing.by = tl_has(plan->record, TL_HAS_UTC) ? TL_TIMED_BY_UTC : TL_TIMED_BY_FRAMES;
    if (tl_is_measured(plan) || plan->new_rate || first_frame)
        timeline->timing.base = (struct tl_frame){timeline->epoch.last.frame, plan->session_us};
}
