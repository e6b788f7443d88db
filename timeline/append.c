#include "timeline/append.h"

#include <string.h>

#include "timeline/anchors.h"
#include "timeline/skeleton.h"
#include "timeline/states.h"
#include "timeline/stretches.h"
#include "timeline/to_frame.h"
#include "timeline/utf8.h"

static const int64_t MAX_MATCH_US = 366 * TL_DAY_US;
static const int64_t MOST_CLAMPED_US = TL_SECOND_US;
/* Two senders' calendars may disagree by this much about one moment. */
static const int64_t SAME_MOMENT_US = TL_SECOND_US;
static const int64_t MIN_RATE_UHZ = 1000;
static const int64_t MAX_RATE_UHZ = INT64_C(1000000) * 1000000;

/* What one record will add. It is worked out and checked in full before anything changes. */
struct plan {
    const struct tl_timeline *timeline;
    const struct tl_record *record;
    bool opens_epoch;
    enum { BY_SESSION, BY_UTC, BY_FRAME, BY_PREVIOUS } timed; /* What gave it its time. */
    int64_t utc_ahead_us; /* Under BY_PREVIOUS, how far its `utc` is from that time's, if both are known. */
    bool new_rate;
    int64_t session_us;
    int64_t late_us; /* How far it was moved to keep it in order. */
    int64_t limited_notes;
    size_t count;
    struct tl_entry *entries;
};

enum { MOST_ENTRIES = 6 }; /* An epoch, a frame, an anchor, a rate, a mark and a pause. */

static bool has(const struct tl_record *record, unsigned field)
{
    return (record->has & field) != 0;
}

static int64_t rate_of(const struct tl_record *record)
{
    double rounded = record->tick_rate * 1e6 + 0.5;
    return rounded >= 0 && rounded < 1e18 ? (int64_t)rounded : 0;
}

static bool sets_clock(const struct tl_record *record)
{
    return record->event == TL_START || record->event == TL_RESTORE;
}

static bool is_measured(const struct plan *plan)
{
    return plan->timed == BY_SESSION || plan->timed == BY_UTC;
}

static bool is_same_moment(int64_t apart_us)
{
    return apart_us >= -SAME_MOMENT_US && apart_us <= SAME_MOMENT_US;
}

static bool check_event(const struct tl_record *record, struct tl_error *error)
{
    if (record->event != TL_NO_EVENT && tl_kind_of(record->event) == TL_KIND_FRAME)
        return tl_fail(error, TL_BAD_RECORD, "event %d is unknown; use one of enum tl_event", (int)record->event);
    if (record->event == TL_RESTORE && has(record, TL_HAS_MATCH) == has(record, TL_HAS_TO_FRAME))
        return tl_fail(error, TL_BAD_RECORD,
                       "restore needs one target; give either a match time, as in match=10:00, or to_frame");
    if (record->event == TL_PERIOD && record->label == NULL)
        return tl_fail(error, TL_BAD_RECORD, "period has no label; name it, as in label=round 1");
    if (sets_clock(record) && has(record, TL_HAS_MATCH) && (record->match.us < 0 || record->match.us > MAX_MATCH_US))
        return tl_fail(error, TL_BAD_RECORD, "match is %s; the clock can be set to 0 to 366 days, so check the unit",
                       tl_format_clock(record->match.us, 6).text);
    size_t length = record->label == NULL ? 0 : strlen(record->label);
    if (length > TL_MAX_LABEL)
        return tl_fail(error, TL_BAD_RECORD, "label has %zu bytes; shorten it to %d", length, TL_MAX_LABEL);
    return tl_is_utf8(record->label, length) || tl_fail(error, TL_BAD_RECORD, "label is not UTF-8; convert it");
}

bool tl_check_record(const struct tl_record *record, struct tl_error *error)
{
    if (record->has == 0 && record->event == TL_NO_EVENT && record->label == NULL)
        return tl_fail(error, TL_BAD_RECORD,
                       "the record has no known field; give it a frame, a time such as session_ms, or an event");
    if ((has(record, TL_HAS_FRAME) && !tl_in_range(record->frame)) ||
        (has(record, TL_HAS_SESSION) && !tl_in_range(record->session.us)) ||
        (has(record, TL_HAS_UTC) && !tl_in_range(record->utc.us)))
        return tl_fail(error, TL_BAD_RECORD, "a frame or a time is beyond +-(2^53 - 1); check its unit");
    if (has(record, TL_HAS_EPOCH) && (record->epoch < 0 || record->epoch > TL_MAX_VALUE))
        return tl_fail(error, TL_BAD_RECORD, "epoch is %" PRId64 "; number epochs from 0 to 2^53 - 1", record->epoch);
    if (has(record, TL_HAS_TO_FRAME | TL_HAS_TO_EPOCH) &&
        (record->event != TL_RESTORE || !has(record, TL_HAS_TO_FRAME)))
        return tl_fail(error, TL_BAD_RECORD,
                       "to_frame goes only with restore, and to_epoch only with to_frame; leave it out");
    if (has(record, TL_HAS_TO_EPOCH) && record->to_epoch < 0)
        return tl_fail(error, TL_BAD_RECORD, "to_epoch is negative; epochs count from 0");
    if (has(record, TL_HAS_UTC) && record->utc.us < TL_EARLIEST_UTC_US)
        return tl_fail(error, TL_BAD_RECORD,
                       "utc is %s, before 1990; set the server's clock, or check the unit in the field's name",
                       tl_format_utc(record->utc).text);
    if (has(record, TL_HAS_TICK_RATE) && (rate_of(record) < MIN_RATE_UHZ || rate_of(record) > MAX_RATE_UHZ))
        return tl_fail(error, TL_BAD_RECORD, "tick_rate is %g; give frames a second, from 0.001 to 1000000",
                       record->tick_rate);
    return (record->event == TL_NO_EVENT && record->label == NULL) || check_event(record, error);
}

static bool choose_epoch(struct plan *plan, struct tl_error *error)
{
    const struct tl_record *record = plan->record;
    int64_t current = plan->timeline->epoch.number;
    plan->opens_epoch = tl_is_empty(plan->timeline) || (has(record, TL_HAS_EPOCH) && record->epoch > current);
    if (has(record, TL_HAS_EPOCH) && record->epoch < current)
        return tl_fail(error, TL_STALE_EPOCH,
                       "epoch %" PRId64 " is over, as the match is in epoch %" PRId64
                       "; stop the old server's uploads, and send epochs in order",
                       record->epoch, current);
    return true;
}

static bool time_by_frames(struct plan *plan, struct tl_error *error)
{
    struct tl_frame base = plan->timeline->timing.base;
    int64_t rate_uhz = TL_LAST(plan->timeline->states)->rate_uhz;
    if (rate_uhz == 0)
        return tl_fail(error, TL_MISSING_TIME,
                       "frame %" PRId64 " has no time; give it a session, or set tick_rate in an earlier record",
                       plan->record->frame);
    plan->session_us = base.session_us + tl_frames_to_us(plan->record->frame - base.frame, rate_uhz);
    plan->timed = BY_FRAME;
    return true;
}

/* An event that says only when something happened is worthless at another moment. */
static bool needs_its_moment(const struct plan *plan)
{
    enum tl_event event = plan->record->event;
    bool is_over = plan->timeline->outcome != TL_NO_OUTCOME;
    return event == TL_MARK || event == TL_PERIOD ||
           (is_over && event != TL_NO_EVENT && event != TL_END && event != TL_ABANDON);
}

/* For a record with a `utc` and no other time, in an anchored epoch. Where there are no frames, nothing else can say
 * that time has passed, so an event is placed by its date. Where there are, the game's own clock is the authority.
 */
static bool time_by_calendar(struct plan *plan, struct tl_error *error)
{
    const struct tl_record *record = plan->record;
    const struct tl_epoch_row *epoch = &plan->timeline->epoch;
    int64_t latest_utc_us = tl_utc_at(plan->timeline, epoch, tl_last_place(epoch));
    int64_t ahead_us = record->utc.us - latest_utc_us;
    bool acts = has(record, TL_HAS_PAUSED) || (record->event != TL_NO_EVENT && record->event != TL_ABANDON);
    if (acts && epoch->frames == 0 && (ahead_us > 0 || !is_same_moment(ahead_us))) {
        plan->session_us += ahead_us;
        plan->timed = BY_UTC;
        return true;
    }
    plan->utc_ahead_us = has(record, TL_HAS_FRAME) ? 0 : ahead_us;
    return is_same_moment(plan->utc_ahead_us) || !needs_its_moment(plan) ||
           tl_fail(error, TL_MISSING_TIME,
                   "the event is dated %s, but would be stored at the match's latest instant, %s; give it its session "
                   "time, or leave out utc to store it there",
                   tl_format_utc(record->utc).text, tl_format_utc((struct tl_utc){latest_utc_us}).text);
}

static bool resolve_time(struct plan *plan, struct tl_error *error)
{
    const struct tl_timeline *timeline = plan->timeline;
    const struct tl_record *record = plan->record;
    const struct tl_epoch_row *epoch = &timeline->epoch;
    if (has(record, TL_HAS_SESSION)) {
        plan->session_us = record->session.us;
        plan->timed = BY_SESSION;
        return plan->opens_epoch || timeline->timing.by == TL_TIMED_BY_SESSION ||
               tl_fail(error, TL_MISSING_TIME,
                       "this record has a session, but the first of epoch %" PRId64
                       " had none, so they share no origin; give that first record a session too",
                       epoch->number);
    }
    plan->timed = BY_PREVIOUS;
    if (plan->opens_epoch)
        return true;
    if (has(record, TL_HAS_UTC) && timeline->timing.by == TL_TIMED_BY_UTC) {
        plan->session_us = record->utc.us - timeline->anchors.items[epoch->first_anchor].utc_us;
        plan->timed = BY_UTC;
        return true;
    }
    if (has(record, TL_HAS_FRAME) && epoch->frames > 0 && record->frame > epoch->last.frame)
        return time_by_frames(plan, error);
    plan->session_us = epoch->to_us;
    return !has(record, TL_HAS_UTC) || !tl_is_anchored(timeline, epoch) || time_by_calendar(plan, error);
}

bool tl_refuse_frame(int64_t frame, int64_t latest, struct tl_error *error)
{
    return tl_fail(error, TL_FRAME_BACKWARDS,
                   "frame %" PRId64 " comes after frame %" PRId64
                   "; open a new epoch if the counter was reset, or drop rolled-back frames with backwards=skip",
                   frame, latest);
}

bool tl_refuse_restart(struct tl_error *error)
{
    return tl_fail(error, TL_MATCH_ENDED, "the match has ended, so it cannot start or be restored; record a new match");
}

static bool time_goes_back(const struct plan *plan)
{
    return !plan->opens_epoch && plan->session_us < plan->timeline->epoch.to_us;
}

static bool frame_goes_back(const struct plan *plan)
{
    const struct tl_epoch_row *epoch = &plan->timeline->epoch;
    return !plan->opens_epoch && has(plan->record, TL_HAS_FRAME) && epoch->frames > 0 &&
           plan->record->frame < epoch->last.frame;
}

static bool check_order(const struct plan *plan, struct tl_error *error)
{
    const struct tl_epoch_row *epoch = &plan->timeline->epoch;
    if (time_goes_back(plan) && plan->timed == BY_UTC)
        return tl_fail(
            error, TL_TIME_BACKWARDS,
            "the record is dated %s, which is %s before the latest one; send records in the order of their dates%s",
            tl_format_utc(plan->record->utc).text, tl_format_clock(epoch->to_us - plan->session_us, 6).text,
            epoch->to_us - plan->session_us <= MOST_CLAMPED_US ? ", or keep it with backwards=clamp" : "");
    if (time_goes_back(plan))
        return tl_fail(error, TL_TIME_BACKWARDS,
                       "time goes back from %s to %s; open a new epoch if the clock was reset, drop late frames "
                       "with backwards=skip, or keep what is up to 1 s late with backwards=clamp",
                       tl_format_clock(epoch->to_us, 6).text, tl_format_clock(plan->session_us, 6).text);
    if (frame_goes_back(plan))
        return tl_refuse_frame(plan->record->frame, epoch->last.frame, error);
    return !sets_clock(plan->record) || plan->timeline->outcome == TL_NO_OUTCOME || tl_refuse_restart(error);
}

static bool says_only_when(const struct tl_record *record)
{
    return !has(record, ~(unsigned)(TL_HAS_EPOCH | TL_HAS_FRAME | TL_HAS_SESSION)) && record->event == TL_NO_EVENT &&
           record->label == NULL;
}

static struct tl_entry *add_entry(struct plan *plan, enum tl_kind kind, int64_t value, const char *label)
{
    plan->limited_notes += kind != TL_KIND_FRAME && kind != TL_KIND_EPOCH && !tl_ends_match(kind);
    plan->entries[plan->count] =
        (struct tl_entry){.kind = kind, .session_us = plan->session_us, .value = value, .label = label};
    return &plan->entries[plan->count++];
}

/* An anchor moves with its record, and so keeps its offset. A whole second is too coarse for that to matter. */
static int64_t utc_of(const struct plan *plan)
{
    int64_t utc_us = plan->record->utc.us;
    return utc_us % TL_SECOND_US == 0 ? utc_us : tl_min(utc_us + plan->late_us, TL_MAX_VALUE);
}

static bool keeps_anchor(const struct plan *plan)
{
    const struct tl_timeline *timeline = plan->timeline;
    if (plan->opens_epoch || !tl_is_anchored(timeline, &timeline->epoch))
        return true;
    struct tl_anchor anchor = {tl_place_of(&timeline->epoch, plan->session_us), utc_of(plan)};
    return !tl_anchor_is_noise(*TL_LAST(timeline->anchors), anchor);
}

bool tl_paused_after(const struct tl_record *record, bool paused)
{
    if (has(record, TL_HAS_PAUSED))
        return record->paused;
    return record->event == TL_PAUSE || (paused && record->event != TL_START && record->event != TL_RESUME);
}

static bool relabels_pause(const struct tl_record *record, const char *label, const char *current)
{
    bool pauses = record->event == TL_PAUSE || has(record, TL_HAS_PAUSED);
    return pauses && label != NULL && (current == NULL || strcmp(label, current) != 0);
}

/* Only the record's net change of state counts. */
static void plan_state(struct plan *plan, const struct tl_state *state, const char *label)
{
    const struct tl_record *record = plan->record;
    bool paused = tl_paused_after(record, state->paused);
    if (record->event == TL_END || record->event == TL_ABANDON)
        add_entry(plan, tl_kind_of(record->event), 0, label);
    else if (sets_clock(record))
        add_entry(plan, tl_kind_of(record->event), has(record, TL_HAS_MATCH) ? record->match.us : 0, label)->paused =
            paused;
    else if (paused != state->paused ||
             (paused && relabels_pause(record, label, tl_label(plan->timeline, state->label))))
        add_entry(plan, paused ? TL_KIND_PAUSE : TL_KIND_RESUME, 0, label);
}

static void plan_entries(struct plan *plan)
{
    static const struct tl_state AT_FIRST = {.phase = TL_LOBBY};
    const struct tl_record *record = plan->record;
    const struct tl_state *state = tl_is_empty(plan->timeline) ? &AT_FIRST : TL_LAST(plan->timeline->states);
    bool is_mark = record->event != TL_NO_EVENT && tl_names_moment(tl_kind_of(record->event));
    plan->new_rate = has(record, TL_HAS_TICK_RATE) && rate_of(record) != state->rate_uhz;
    if (plan->opens_epoch)
        add_entry(plan, TL_KIND_EPOCH, has(record, TL_HAS_EPOCH) ? record->epoch : 0, NULL);
    if (has(record, TL_HAS_FRAME))
        add_entry(plan, TL_KIND_FRAME, record->frame, NULL);
    if (has(record, TL_HAS_UTC) && keeps_anchor(plan))
        add_entry(plan, TL_KIND_ANCHOR, utc_of(plan), NULL);
    if (plan->new_rate)
        add_entry(plan, TL_KIND_RATE, rate_of(record), NULL);
    if (is_mark)
        add_entry(plan, tl_kind_of(record->event), 0, record->label);
    if (state->phase != TL_POST)
        plan_state(plan, state, is_mark ? NULL : record->label);
}

static bool check_limits(const struct plan *plan, struct tl_error *error)
{
    const struct tl_timeline *timeline = plan->timeline;
    const struct tl_epoch_row *epoch = &timeline->epoch;
    const char *limit = NULL;
    if (!plan->opens_epoch && tl_recorded_before(epoch, tl_place_of(epoch, plan->session_us)) > TL_MAX_RECORDED_US)
        limit = "31 days of recorded time; check the unit of the record's time, or";
    else if (plan->opens_epoch && tl_epoch_count(timeline) == TL_MAX_EPOCHS)
        limit = "1,000 epochs;";
    else if (has(plan->record, TL_HAS_FRAME) && timeline->frame_records >= TL_MAX_FRAME_RECORDS)
        limit = "50 million frame records;";
    else if (timeline->limited_notes + plan->limited_notes > TL_MAX_NOTES)
        limit = "100,000 marks, anchors and changes of state or rate;";
    if (limit != NULL)
        return tl_fail(error, TL_TOO_LARGE,
                       "a match holds at most %s close it with a bare end and go on in a new match", limit);
    return tl_in_range(plan->session_us) ||
           tl_fail(error, TL_BAD_RECORD, "the frame's time is beyond 2^53 - 1 microseconds; use a nearer origin");
}

static void update_timing(struct tl_timeline *timeline, const struct plan *plan, bool first_frame)
{
    if (plan->opens_epoch && plan->timed == BY_SESSION)
        timeline->timing.by = TL_TIMED_BY_SESSION;
    else if (plan->opens_epoch)
        timeline->timing.by = has(plan->record, TL_HAS_UTC) ? TL_TIMED_BY_UTC : TL_TIMED_BY_FRAMES;
    if (is_measured(plan) || plan->new_rate || first_frame)
        timeline->timing.base = (struct tl_frame){timeline->epoch.last.frame, plan->session_us};
}

/* `unloaded` counts frame records that come before this record but are not in the timeline yet. */
static bool carry_out(struct tl_timeline *timeline, const struct plan *plan, int64_t unloaded, struct tl_error *error)
{
    bool first_frame = plan->opens_epoch || timeline->epoch.frames == 0;
    for (size_t i = 0; i < plan->count; i++) {
        plan->entries[i].frames_before = timeline->frame_records + unloaded;
        if (!tl_skeleton_add(timeline, &plan->entries[i]))
            return tl_no_memory(error);
    }
    timeline->epoch.to_us = plan->session_us;
    timeline->limited_notes += plan->limited_notes;
    update_timing(timeline, plan, first_frame);
    return true;
}

/* Without frames, an event that has no time of its own stands where the record before it did. That is plainly meant if
 * it follows a timed record in one batch, and for `abandon`, which closes a match that has fallen silent.
 */
static struct tl_warning warning_for(const struct tl_batch *batch, const struct plan *plan)
{
    const struct tl_timeline *timeline = plan->timeline;
    const struct tl_record *record = plan->record;
    if (plan->timed != BY_PREVIOUS || plan->opens_epoch || has(record, TL_HAS_FRAME))
        return (struct tl_warning){TL_NO_WARNING};
    if (!is_same_moment(plan->utc_ahead_us))
        return (struct tl_warning){TL_WARN_UTC_DIFFERS, plan->utc_ahead_us};

    bool is_dated = has(record, TL_HAS_UTC) && tl_is_anchored(timeline, &timeline->epoch);
    enum tl_kind last = plan->count > 0 ? plan->entries[plan->count - 1].kind : TL_KIND_TIME;
    bool stores_event = tl_is_event(last) && last != TL_KIND_ABANDON;
    bool is_adrift = stores_event && !is_dated && timeline->epoch.frames == 0 && !batch->has_measured;
    return (struct tl_warning){is_adrift ? TL_WARN_NO_TIME : TL_NO_WARNING};
}

static bool begin_plan(struct plan *plan, struct tl_error *error)
{
    return tl_check_record(plan->record, error) && choose_epoch(plan, error) && resolve_time(plan, error);
}

/* `plan` has the record's epoch and time. */
static bool add_at_its_time(struct tl_batch *batch, struct plan plan, int64_t unloaded, struct tl_error *error)
{
    struct tl_entry entries[MOST_ENTRIES];
    plan.entries = entries;
    if (batch->backwards == TL_BACKWARDS_SKIP && says_only_when(plan.record) &&
        (time_goes_back(&plan) || frame_goes_back(&plan))) {
        batch->skipped++;
        return true;
    }
    if (batch->backwards == TL_BACKWARDS_CLAMP && time_goes_back(&plan) &&
        batch->draft->epoch.to_us - plan.session_us <= MOST_CLAMPED_US) {
        plan.late_us = batch->draft->epoch.to_us - plan.session_us;
        plan.session_us += plan.late_us;
    }
    if (!check_order(&plan, error))
        return false;
    plan_entries(&plan);
    batch->warning = warning_for(batch, &plan);
    if (!check_limits(&plan, error) || !carry_out(batch->draft, &plan, unloaded, error))
        return false;
    batch->records++;
    batch->clamped += plan.late_us > 0;
    batch->has_measured = is_measured(&plan) || (batch->has_measured && !plan.opens_epoch);
    return true;
}

static bool add(struct tl_batch *batch, const struct tl_record *record, int64_t unloaded, struct tl_error *error)
{
    struct plan plan = {.timeline = batch->draft, .record = record};
    return begin_plan(&plan, error) && add_at_its_time(batch, plan, unloaded, error);
}

/* A frame that the record itself brings to its epoch may be needed to place the target, so it goes in first. */
static bool restore_to_frame(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error)
{
    static const unsigned WHEN = TL_HAS_EPOCH | TL_HAS_SESSION | TL_HAS_FRAME | TL_HAS_UTC | TL_HAS_TICK_RATE;
    struct plan plan = {.timeline = batch->draft, .record = record};
    struct tl_record restore = *record;
    struct tl_batch part = {.draft = batch->draft,
                            .backwards =
                                batch->backwards == TL_BACKWARDS_CLAMP ? TL_BACKWARDS_CLAMP : TL_BACKWARDS_REFUSE};
    if (!begin_plan(&plan, error))
        return false;
    if (!plan.opens_epoch && has(record, WHEN)) {
        struct tl_record when = *record;
        when.has &= WHEN;
        when.event = TL_NO_EVENT;
        restore.has &= ~WHEN;
        plan.record = &when;
        if (!add_at_its_time(&part, plan, 0, error))
            return false;
        batch->clamped += part.clamped;
        batch->has_measured |= part.has_measured;
    }
    int64_t epoch = has(record, TL_HAS_TO_EPOCH) ? record->to_epoch : TL_ANY_EPOCH;
    restore.has = (restore.has & ~(unsigned)(TL_HAS_TO_FRAME | TL_HAS_TO_EPOCH)) | TL_HAS_MATCH;
    bool ok = tl_match_time_of_frame(batch->draft, epoch, record->to_frame, &restore.match, error) &&
              add(batch, &restore, 0, error);
    if (part.warning.code != TL_NO_WARNING)
        batch->warning = part.warning;
    return ok;
}

bool tl_batch_add(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error)
{
    batch->warning.code = TL_NO_WARNING;
    if (batch->most_records > 0 && batch->records + batch->skipped >= batch->most_records)
        return tl_fail(error, TL_TOO_LARGE, "a batch holds at most %" PRId64 " records; send them in several",
                       batch->most_records);
    return has(record, TL_HAS_TO_FRAME) ? restore_to_frame(batch, record, error) : add(batch, record, 0, error);
}

bool tl_load_note(struct tl_timeline *timeline, const struct tl_entry *note, struct tl_error *error)
{
    struct tl_batch batch = {.draft = timeline};
    struct tl_record record = tl_record_of(note);
    return add(&batch, &record, note->frames_before - timeline->frame_records, error);
}

bool tl_timeline_append_sized(struct tl_timeline *timeline, const struct tl_record *records, size_t size, size_t count,
                              enum tl_backwards backwards, struct tl_error *error)
{
    struct tl_timeline draft = tl_timeline_copy(timeline);
    struct tl_batch batch = {.draft = &draft, .backwards = backwards};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct tl_record record;
        tl_copy_sized(&record, sizeof record, (const char *)records + i * size, size);
        ok = tl_batch_add(&batch, &record, error) || tl_fail_at_line(error, (int64_t)i + 1);
    }
    return tl_timeline_adopt(timeline, &draft, ok && tl_settle(&draft, error));
}
