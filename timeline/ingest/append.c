#include "timeline/ingest/append.h"

#include <assert.h>

#include "base/error.h"
#include "base/sized.h"
#include "timeline/ingest/restore.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/add_entry.h"
#include "timeline/model/anchors.h"
#include "timeline/model/cues.h"
#include "timeline/model/load.h"
#include "timeline/model/stretches.h"

static const int64_t MOST_CLAMPED_US = TL_SECOND_US;

enum { MOST_ENTRIES = 6 }; /* An epoch, a frame, an anchor, a rate, a mark and a pause. */

static bool time_goes_back(const struct tl_plan *plan)
{
    return !plan->opens_epoch && plan->session_us < plan->timeline->epoch.to_us;
}

static bool frame_goes_back(const struct tl_plan *plan)
{
    const struct tl_epoch_row *epoch = &plan->timeline->epoch;
    return !plan->opens_epoch && tl_has(plan->record, TL_HAS_FRAME) && epoch->frames > 0 &&
           plan->record->frame < epoch->last.frame;
}

static bool says_only_when(const struct tl_record *record)
{
    return !tl_has(record, ~(unsigned)(TL_HAS_EPOCH | TL_HAS_FRAME | TL_HAS_SESSION)) && record->event == TL_NO_EVENT &&
           record->label == NULL && record->to_period == NULL;
}

static bool check_order(const struct tl_plan *plan, struct tl_error *error)
{
    const struct tl_epoch_row *epoch = &plan->timeline->epoch;
    if (time_goes_back(plan) && plan->timed == TL_FROM_UTC)
        return tl_fail(
            error, TL_TIME_BACKWARDS,
            "the record is dated %s, which is %s before the latest one; send records in the order of their dates%s",
            tl_format_utc(plan->record->utc).text, tl_format_clock(epoch->to_us - plan->session_us, 6).text,
            epoch->to_us - plan->session_us <= MOST_CLAMPED_US ? ", or keep it with backwards=clamp" : "");
    if (time_goes_back(plan))
        return tl_fail(error, TL_TIME_BACKWARDS, "time goes back from %s to %s; %s",
                       tl_format_clock(epoch->to_us, 6).text, tl_format_clock(plan->session_us, 6).text,
                       epoch->to_us - plan->session_us > MOST_CLAMPED_US
                           ? "send records in order of time, and open a new epoch where the clock was reset"
                       : says_only_when(plan->record)
                           ? "if a frame was just late, drop it with backwards=skip or keep it with backwards=clamp"
                           : "if it was just late, keep it with backwards=clamp");
    if (frame_goes_back(plan))
        return tl_refuse_frame(plan->record->frame, epoch->last.frame, error);
    return !tl_record_sets_clock(plan->record) || plan->timeline->outcome == TL_NO_OUTCOME ||
           tl_refuse_after_end(error);
}

static struct tl_entry *add_entry(struct tl_plan *plan, enum tl_kind kind, int64_t value, const char *label)
{
    assert(plan->count < MOST_ENTRIES);
    plan->entries[plan->count] =
        (struct tl_entry){.kind = kind, .session_us = plan->session_us, .value = value, .label = label};
    return &plan->entries[plan->count++];
}

/* When backwards=clamp moves a record later, its UTC moves by as much, so that the two clocks stay tied as they were. A
 * UTC in whole seconds is left alone, so that it is still known for a coarse one.
 */
static int64_t utc_of(const struct tl_plan *plan)
{
    int64_t utc_us = plan->record->utc.us;
    return utc_us % TL_SECOND_US == 0 ? utc_us : tl_min(utc_us + plan->late_us, TL_MAX_VALUE);
}

static bool keeps_anchor(const struct tl_plan *plan)
{
    const struct tl_timeline *timeline = plan->timeline;
    if (plan->is_canonical || plan->opens_epoch || !tl_is_anchored(timeline, &timeline->epoch))
        return true;
    struct tl_anchor anchor = {tl_place_of(&timeline->epoch, plan->session_us), utc_of(plan)};
    return !tl_anchor_is_noise(*TL_LAST(timeline->anchors), anchor);
}

static void plan_entries(struct tl_plan *plan)
{
    static const struct tl_state AT_FIRST = {.phase = TL_LOBBY};
    const struct tl_record *record = plan->record;
    const struct tl_state *state = tl_is_empty(plan->timeline) ? &AT_FIRST : TL_LAST(plan->timeline->states);
    bool is_mark = record->event != TL_NO_EVENT && tl_names_moment(tl_kind_of(record->event));
    plan->new_rate = tl_has(record, TL_HAS_TICK_RATE) && tl_rate_of(record) != state->rate_uhz;
    if (plan->opens_epoch)
        add_entry(plan, TL_KIND_EPOCH, tl_has(record, TL_HAS_EPOCH) ? record->epoch : 0, NULL);
    if (tl_has(record, TL_HAS_FRAME))
        add_entry(plan, TL_KIND_FRAME, record->frame, NULL);
    if (tl_has(record, TL_HAS_UTC) && keeps_anchor(plan))
        add_entry(plan, TL_KIND_ANCHOR, utc_of(plan), NULL);
    if (plan->new_rate)
        add_entry(plan, TL_KIND_RATE, tl_rate_of(record), NULL);
    if (is_mark)
        add_entry(plan, tl_kind_of(record->event), 0, record->label);
    struct tl_entry change;
    if (tl_change_of_state(record, state, tl_label(plan->timeline, state->label), &change))
        add_entry(plan, change.kind, change.value, change.label)->paused = change.paused;
}

/* A match from another release may already be beyond these limits. Only what a record adds is checked, so that such a
 * match can still be ended. */
static bool check_limits(const struct tl_plan *plan, struct tl_error *error)
{
    const struct tl_timeline *timeline = plan->timeline;
    const struct tl_epoch_row *epoch = &timeline->epoch;
    int64_t limited_notes = 0;
    for (size_t i = 0; i < plan->count; i++)
        limited_notes += tl_is_limited(plan->entries[i].kind);

    const char *limit = NULL;
    if (!plan->opens_epoch && plan->session_us > epoch->to_us &&
        tl_recorded_before(epoch, tl_place_of(epoch, plan->session_us)) > TL_MAX_RECORDED_US)
        limit = "31 days of recorded time; check the unit of the record's time, or";
    else if (plan->opens_epoch && tl_epoch_count(timeline) >= TL_MAX_EPOCHS)
        limit = "1,000 epochs;";
    else if (tl_has(plan->record, TL_HAS_FRAME) && timeline->frame_records >= TL_MAX_FRAME_RECORDS)
        limit = "50 million frame records;";
    else if (limited_notes > 0 && timeline->limited_notes + limited_notes > TL_MAX_NOTES)
        limit = "100,000 marks, cues, anchors and changes of state or rate;";
    else if (plan->record->event == TL_RESTART && timeline->restarts >= TL_MAX_RESTARTS)
        limit = "1,000 restarts;";
    if (limit != NULL)
        return tl_fail(
            error, TL_TOO_LARGE,
            "a match holds at most %s close it with abandon, or an end at its latest time, and go on in a new match",
            limit);
    return tl_in_range(plan->session_us) ||
           tl_fail(error, TL_BAD_RECORD, "the frame's time is beyond 2^53 - 1 microseconds; use a nearer origin");
}

static bool carry_out(struct tl_timeline *timeline, const struct tl_plan *plan, struct tl_error *error)
{
    bool first_frame = plan->opens_epoch || timeline->epoch.frames == 0;
    for (size_t i = 0; i < plan->count; i++) {
        plan->entries[i].frames_before = timeline->frame_records;
        if (!tl_add_entry(timeline, &plan->entries[i]))
            return tl_no_memory(error);
    }
    timeline->epoch.to_us = plan->session_us;
    tl_update_timing(timeline, plan, first_frame);
    return true;
}

/* `plan` has the record's epoch and time. */
static bool add_at_its_time(struct tl_batch *batch, struct tl_plan plan, struct tl_error *error)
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
    if (!check_limits(&plan, error) || !carry_out(batch->draft, &plan, error))
        return false;
    batch->records++;
    batch->clamped += plan.late_us > 0;
    batch->has_measured =
        tl_is_measured(&plan) || (plan.opens_epoch ? tl_has(plan.record, TL_HAS_UTC) : batch->has_measured);
    return true;
}

static bool add(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error)
{
    struct tl_plan plan = {batch->draft, record, batch->has_measured};
    return tl_begin_plan(&plan, error) && add_at_its_time(batch, plan, error);
}

/* A frame that the record itself brings to its epoch may be needed to place the target, so it goes in first. */
static bool restore_to_frame(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error)
{
    struct tl_plan plan = {batch->draft, record, batch->has_measured};
    struct tl_record restore = *record;
    struct tl_batch part = {.draft = batch->draft,
                            .backwards =
                                batch->backwards == TL_BACKWARDS_CLAMP ? TL_BACKWARDS_CLAMP : TL_BACKWARDS_REFUSE};
    if (!tl_begin_plan(&plan, error))
        return false;
    if (!plan.opens_epoch && tl_has(record, TL_HAS_EVIDENCE)) {
        struct tl_record when = *record;
        when.has &= TL_HAS_EVIDENCE;
        when.event = TL_NO_EVENT;
        when.to_period = NULL;
        restore.has &= ~TL_HAS_EVIDENCE;
        plan.record = &when;
        if (!add_at_its_time(&part, plan, error))
            return false;
        batch->clamped += part.clamped;
        batch->has_measured |= part.has_measured;
    }
    int64_t epoch = tl_has(record, TL_HAS_TO_EPOCH) ? record->to_epoch : TL_ANY_EPOCH;
    restore.has = (restore.has & ~(unsigned)(TL_HAS_TO_FRAME | TL_HAS_TO_EPOCH)) | TL_HAS_MATCH;
    return tl_match_time_of_frame(batch->draft, epoch, record->to_frame, &restore.match, error) &&
           add(batch, &restore, error);
}

/* A restore to where a period began supersedes that period, so it is announced again. */
static bool restore_to_period(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error)
{
    struct tl_record restore = *record;
    restore.has |= TL_HAS_MATCH;
    restore.to_period = NULL;
    if (!tl_check_record(record, error) ||
        !tl_match_time_of_period(batch->draft, record->to_period, &restore.match, error) ||
        !add(batch, &restore, error))
        return false;
    return add(&(struct tl_batch){.draft = batch->draft, .has_measured = true},
               &(struct tl_record){.event = TL_PERIOD, .label = record->to_period}, error);
}

/* Adds a note at the latest instant. */
static bool add_note(struct tl_timeline *draft, struct tl_entry note, struct tl_error *error)
{
    note.frames_before = draft->frame_records;
    note.session_us = draft->epoch.to_us;
    struct tl_plan plan = {draft, &(struct tl_record){0}, .session_us = note.session_us, .count = 1, .entries = &note};
    return check_limits(&plan, error) && (tl_add_entry(draft, &note) || tl_no_memory(error));
}

/* What the setting in force reads at the latest instant. */
static bool read_hud(struct tl_batch *batch, int32_t index, int64_t *hud_us, struct tl_error *error)
{
    struct tl_timeline *draft = batch->draft;
    const struct tl_setting *setting = &draft->settings.items[index];
    if (setting->pace.by == TL_HUD_BY_FRAMES && !tl_update_stretches(draft, error))
        return false;
    struct tl_lookup lookup = tl_lookup_in(draft, error);
    if (!batch->lead.is_known || batch->lead.setting != index) {
        batch->lead.setting = index;

        batch->lead.us = tl_logic_lead_of(&lookup, setting);
        batch->lead.is_known = batch->lead.us != TL_UNKNOWN && tl_frame_is_final(draft, setting->at.place);
    }
    *hud_us = tl_hud_with_lead(&lookup, setting, batch->lead.us, tl_last_place(&draft->epoch));
    return tl_lookup_end(&lookup);
}

/* A HUD setting is added after the rest of its record, which may change what the HUD clock reads. */
static bool add_setting(struct tl_batch *batch, const struct tl_record *given, struct tl_error *error)
{
    struct tl_timeline *draft = batch->draft;
    const struct tl_setting *last = draft->settings.count > 0 ? TL_LAST(draft->settings) : NULL;
    struct tl_record record =
        tl_with_hud_as_before(*given, last, last != NULL ? tl_label(draft, last->at.label) : NULL);
    int32_t index = tl_scene_at(draft, tl_last_place(&draft->epoch))->setting;
    int64_t hud_us;
    if (last != NULL && index != TL_NO_SETTING) {
        if (!read_hud(batch, index, &hud_us, error))
            return false;
        const struct tl_setting *in_force = &draft->settings.items[index];
        if (tl_setting_is_noise(&record, in_force, tl_label(draft, in_force->at.label), hud_us))
            return true;
    }
    /* The label may lie in the log, which moves as it grows. */
    char label[TL_MAX_HUD_LABEL + 1];
    if (record.hud_label != NULL)
        record.hud_label = memcpy(label, record.hud_label, strlen(record.hud_label) + 1);
    struct tl_wire extra = tl_extra_of_pace((struct tl_hud_pace){record.hud_runs, record.hud_by});
    return add_note(draft,
                    (struct tl_entry){TL_KIND_HUD, .value = record.hud.us, .label = record.hud_label, .extra = extra},
                    error);
}

static bool begin_record(struct tl_batch *batch, struct tl_error *error)
{
    return batch->most_records == 0 || batch->records + batch->skipped < batch->most_records ||
           tl_fail(error, TL_TOO_LARGE, "a batch holds at most %" PRId64 " records; send them in several",
                   batch->most_records);
}

/* Nearly every record is just the next frame with its time. This tells when no rule has anything to say about one. */
static bool is_usual_frame(const struct tl_timeline *draft, struct tl_frame next)
{
    const struct tl_epoch_row *epoch = &draft->epoch;
    return epoch->frames > 0 && draft->timing.by == TL_TIMED_BY_SESSION && next.frame >= epoch->last.frame &&
           next.frame <= TL_MAX_VALUE && next.session_us >= epoch->to_us && next.session_us <= TL_MAX_VALUE &&
           draft->frame_records < TL_MAX_FRAME_RECORDS &&
           tl_recorded_before(epoch, tl_place_of(epoch, next.session_us)) <= TL_MAX_RECORDED_US;
}

/* A fast path: it adds what a plan would, in a third of the time. tests/timeline/test_properties.c holds them equal. */
static bool add_usual_frame(struct tl_batch *batch, struct tl_frame next, struct tl_error *error)
{
    if (!tl_add_entry(batch->draft, &(struct tl_entry){.session_us = next.session_us, .value = next.frame}))
        return tl_no_memory(error);
    batch->draft->timing.base = next;
    batch->records++;
    batch->has_measured = true;
    return true;
}

static bool is_bare_frame(const struct tl_record *record)
{
    return record->has == (TL_HAS_FRAME | TL_HAS_SESSION) && says_only_when(record) && record->hud_label == NULL &&
           record->hud_runs == TL_HUD_RUNS_AS_BEFORE && record->hud_by == TL_HUD_BY_AS_BEFORE;
}

bool tl_batch_add(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error)
{
    if (!begin_record(batch, error))
        return false;
    struct tl_frame next = {record->frame, record->session.us};
    if (is_bare_frame(record) && is_usual_frame(batch->draft, next))
        return add_usual_frame(batch, next, error);
    bool ok = tl_has(record, TL_HAS_TO_FRAME) ? restore_to_frame(batch, record, error)
              : record->to_period != NULL     ? restore_to_period(batch, record, error)
                                              : add(batch, record, error);
    return ok && (!tl_has(record, TL_HAS_HUD) || add_setting(batch, record, error));
}

bool tl_batch_add_here(struct tl_batch *batch, const struct tl_record *record, struct tl_error *error)
{
    bool had_measured = batch->has_measured;
    batch->has_measured = true;
    bool ok = tl_batch_add(batch, record, error);
    batch->has_measured = had_measured;
    return ok;
}

bool tl_batch_add_entry(struct tl_batch *batch, const struct tl_entry *entry, struct tl_error *error)
{
    struct tl_frame next = {entry->value, entry->session_us};
    if (entry->kind == TL_KIND_FRAME && is_usual_frame(batch->draft, next))
        return begin_record(batch, error) && add_usual_frame(batch, next, error);
    struct tl_record record = tl_record_of(entry);
    struct tl_plan plan = {.timeline = batch->draft, .record = &record, .is_canonical = true};
    if (!begin_record(batch, error) || (tl_is_named(entry->kind) && !tl_check_note(entry, error)) ||
        !tl_begin_plan(&plan, error))
        return false;
    if (entry->kind != TL_KIND_OPTIONAL)
        return add_at_its_time(batch, plan, error) &&
               (entry->kind != TL_KIND_HUD || add_setting(batch, &record, error));
    /* No record can say what a note of a later release means. It is stored as it came, at the time that it is given. */
    record.label = ""; /* Or backwards=skip would take it for a bare time. */
    return add_at_its_time(batch, plan, error) && add_note(batch->draft, *entry, error);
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
    return tl_timeline_adopt(timeline, &draft, ok && tl_update_stretches(&draft, error));
}
