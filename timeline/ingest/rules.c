#include "timeline/ingest/rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"
#include "timeline/model/entry.h"

static const int64_t MAX_MATCH_US = 366 * TL_DAY_US;
static const int64_t MIN_RATE_UHZ = 1000;
static const int64_t MAX_RATE_UHZ = INT64_C(1000000) * 1000000;
/* Two clocks read one after the other disagree by this much. */
static const int64_t READING_NOISE_US = 2000;
/* A step under a second may be a coarse clock, so it is believed only this long after the last anchor. */
static const int64_t SMALL_STEP_WAIT_US = 60 * TL_SECOND_US;

bool tl_anchor_is_noise(struct tl_anchor kept, struct tl_anchor next)
{
    int64_t elapsed_us = next.place - kept.place;
    bool coarse = next.utc_us % TL_SECOND_US == 0 || elapsed_us < SMALL_STEP_WAIT_US;
    return llabs(next.utc_us - kept.utc_us - elapsed_us) <= (coarse ? TL_SECOND_US : READING_NOISE_US);
}

int64_t tl_rate_of(const struct tl_record *record)
{
    double rounded = record->tick_rate * 1e6 + 0.5;
    return rounded >= 0 && rounded < 1e18 ? (int64_t)rounded : 0;
}

static bool check_text(const char *name, const char *text, size_t most, struct tl_error *error)
{
    size_t length = text == NULL ? 0 : strlen(text);
    if (length > most)
        return tl_fail(error, TL_BAD_RECORD, "%s has %zu bytes; shorten it to %zu", name, length, most);
    return tl_is_utf8(text, length) || tl_fail(error, TL_BAD_RECORD, "%s is not UTF-8; convert it", name);
}

static bool check_event(const struct tl_record *record, struct tl_error *error)
{
    if (record->event != TL_NO_EVENT && tl_kind_of(record->event) == TL_KIND_FRAME)
        return tl_fail(error, TL_BAD_RECORD, "event %d is unknown; use one of enum tl_event", (int)record->event);
    if (record->event == TL_RESTORE &&
        tl_has(record, TL_HAS_MATCH) + tl_has(record, TL_HAS_TO_FRAME) + (record->to_period != NULL) != 1)
        return tl_fail(
            error, TL_BAD_RECORD,
            "restore needs one target; give either a match time, as in match=10:00, or to_frame, or to_period");
    if (record->event == TL_PERIOD && record->label == NULL)
        return tl_fail(error, TL_BAD_RECORD, "period has no label; name it, as in label=round 1");
    if (tl_record_sets_clock(record) && tl_has(record, TL_HAS_MATCH) &&
        (record->match.us < 0 || record->match.us > MAX_MATCH_US))
        return tl_fail(error, TL_BAD_RECORD, "match is %s; the clock can be set to 0 to 366 days, so check the unit",
                       tl_format_clock(record->match.us, 6).text);
    return check_text("label", record->label, TL_MAX_LABEL, error) &&
           check_text("to_period", record->to_period, TL_MAX_LABEL, error);
}

static bool check_setting(const struct tl_record *record, struct tl_error *error)
{
    if (record->hud.us < -MAX_MATCH_US || record->hud.us > MAX_MATCH_US)
        return tl_fail(error, TL_BAD_RECORD, "hud is beyond 366 days; check the unit in the field's name");
    if ((unsigned)record->hud_runs > TL_HUD_STILL || (unsigned)record->hud_by > TL_HUD_BY_FRAMES)
        return tl_fail(error, TL_BAD_RECORD, "hud_runs or hud_by is unknown; use a value of its enum");
    if (record->hud_label != NULL && *record->hud_label == '\0')
        return tl_fail(error, TL_BAD_RECORD,
                       "hud_label is empty; name the clock, as in round or bomb, or leave it out");
    return check_text("hud_label", record->hud_label, TL_MAX_HUD_LABEL, error);
}

static bool says_nothing(const struct tl_record *record)
{
    return record->has == 0 && record->event == TL_NO_EVENT && record->label == NULL && record->to_period == NULL &&
           record->hud_runs == TL_HUD_RUNS_AS_BEFORE && record->hud_by == TL_HUD_BY_AS_BEFORE &&
           record->hud_label == NULL;
}

bool tl_check_record(const struct tl_record *record, struct tl_error *error)
{
    if (says_nothing(record))
        return tl_fail(error, TL_BAD_RECORD,
                       "the record has no known field; give it a frame, a time such as session_ms, or an event");
    if ((tl_has(record, TL_HAS_FRAME) && !tl_in_range(record->frame)) ||
        (tl_has(record, TL_HAS_SESSION) && !tl_in_range(record->session.us)) ||
        (tl_has(record, TL_HAS_UTC) && !tl_in_range(record->utc.us)))
        return tl_fail(error, TL_BAD_RECORD, "a frame or a time is beyond +-(2^53 - 1); check its unit");
    if (tl_has(record, TL_HAS_EPOCH) && (record->epoch < 0 || record->epoch > TL_MAX_VALUE))
        return tl_fail(error, TL_BAD_RECORD, "epoch is %" PRId64 "; number epochs from 0 to 2^53 - 1", record->epoch);
    if (tl_has(record, TL_HAS_TO_FRAME | TL_HAS_TO_EPOCH) &&
        (record->event != TL_RESTORE || !tl_has(record, TL_HAS_TO_FRAME)))
        return tl_fail(error, TL_BAD_RECORD,
                       "to_frame goes only with restore, and to_epoch only with to_frame; leave it out");
    if (record->to_period != NULL && record->event != TL_RESTORE)
        return tl_fail(error, TL_BAD_RECORD, "to_period goes only with restore; leave it out");
    if (tl_has(record, TL_HAS_HUD) && !check_setting(record, error))
        return false;
    if (tl_has(record, TL_HAS_TO_EPOCH) && record->to_epoch < 0)
        return tl_fail(error, TL_BAD_RECORD, "to_epoch is negative; epochs count from 0");
    if (tl_has(record, TL_HAS_UTC) && record->utc.us < TL_EARLIEST_UTC_US)
        return tl_fail(error, TL_BAD_RECORD,
                       "utc is %s, before 1990; set the server's clock, or check the unit in the field's name",
                       tl_format_utc(record->utc).text);
    if (tl_has(record, TL_HAS_TICK_RATE) && (tl_rate_of(record) < MIN_RATE_UHZ || tl_rate_of(record) > MAX_RATE_UHZ))
        return tl_fail(error, TL_BAD_RECORD, "tick_rate is %g; give frames a second, from 0.001 to 1000000",
                       record->tick_rate);
    return (record->event == TL_NO_EVENT && record->label == NULL) || check_event(record, error);
}

/* The error suggests backwards=skip only for a short rollback. After a reset of the counter, skipping would silently
 * drop real play. */
bool tl_refuse_frame(int64_t frame, int64_t latest, struct tl_error *error)
{
    enum { LONGEST_ROLLBACK = 120 };
    return tl_fail(error, TL_FRAME_BACKWARDS,
                   "frame %" PRId64 " comes after frame %" PRId64 "; open a new epoch if the counter was reset%s",
                   frame, latest,
                   latest - frame <= LONGEST_ROLLBACK ? ", or drop rolled-back frames with backwards=skip" : "");
}

bool tl_refuse_after_end(struct tl_error *error)
{
    return tl_fail(error, TL_MATCH_ENDED, "the match has ended, so it cannot start or be restored; record a new match");
}

struct tl_record tl_with_hud_as_before(struct tl_record record, const struct tl_setting *last, const char *last_label)
{
    if (record.hud_runs == TL_HUD_RUNS_AS_BEFORE)
        record.hud_runs = last != NULL ? last->pace.runs : TL_HUD_UP;
    if (record.hud_by == TL_HUD_BY_AS_BEFORE)
        record.hud_by = last != NULL ? last->pace.by : TL_HUD_BY_TIME;
    if (record.hud_label == NULL)
        record.hud_label = last_label;
    return record;
}

bool tl_setting_is_noise(const struct tl_record *record, const struct tl_setting *in_force, const char *label,
                         int64_t hud_us)
{
    return record->event == TL_NO_EVENT && !record->hud_exact && hud_us != TL_UNKNOWN &&
           llabs(record->hud.us - hud_us) <= TL_SECOND_US && record->hud_runs == in_force->pace.runs &&
           record->hud_by == in_force->pace.by && tl_same_label(record->hud_label, label);
}

bool tl_is_paused_after(const struct tl_record *record, bool paused)
{
    if (tl_has(record, TL_HAS_PAUSED))
        return record->paused;
    return record->event == TL_PAUSE ||
           (paused && record->event != TL_START && record->event != TL_RESTART && record->event != TL_RESUME);
}

bool tl_change_of_state(const struct tl_record *record, const struct tl_state *state, const char *state_label,
                        struct tl_entry *change)
{
    bool names_moment = record->event != TL_NO_EVENT && tl_names_moment(tl_kind_of(record->event));
    bool paused = tl_is_paused_after(record, state->paused);
    *change = (struct tl_entry){.kind = tl_kind_of(record->event), .label = names_moment ? NULL : record->label};
    if (state->phase == TL_POST)
        return false;
    if (record->event == TL_END || record->event == TL_ABANDON)
        return true;
    if (tl_record_sets_clock(record)) {
        change->value = tl_has(record, TL_HAS_MATCH) ? record->match.us : 0;
        change->paused = paused;
        return true;
    }

    /* A pause inside a pause counts only if it brings a new label. */
    bool pauses = record->event == TL_PAUSE || tl_has(record, TL_HAS_PAUSED);
    bool relabels = paused && pauses && change->label != NULL && !tl_same_label(change->label, state_label);
    change->kind = paused ? TL_KIND_PAUSE : TL_KIND_RESUME;
    return paused != state->paused || relabels;
}
