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

static bool check_event(const struct tl_record *record, struct tl_error *error)
{
    if (record->event != TL_NO_EVENT && tl_kind_of(record->event) == TL_KIND_FRAME)
        return tl_fail(error, TL_BAD_RECORD, "event %d is unknown; use one of enum tl_event", (int)record->event);
    if (record->event == TL_RESTORE && tl_has(record, TL_HAS_MATCH) == tl_has(record, TL_HAS_TO_FRAME))
        return tl_fail(error, TL_BAD_RECORD,
                       "restore needs one target; give either a match time, as in match=10:00, or to_frame");
    if (record->event == TL_PERIOD && record->label == NULL)
        return tl_fail(error, TL_BAD_RECORD, "period has no label; name it, as in label=round 1");
    if (tl_record_sets_clock(record) && tl_has(record, TL_HAS_MATCH) &&
        (record->match.us < 0 || record->match.us > MAX_MATCH_US))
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

bool tl_refuse_frame(int64_t frame, int64_t latest, struct tl_error *error)
{
    return tl_fail(error, TL_FRAME_BACKWARDS,
                   "frame %" PRId64 " comes after frame %" PRId64
                   "; open a new epoch if the counter was reset, or drop rolled-back frames with backwards=skip",
                   frame, latest);
}

bool tl_refuse_after_end(struct tl_error *error)
{
    return tl_fail(error, TL_MATCH_ENDED, "the match has ended, so it cannot start or be restored; record a new match");
}

static bool is_paused_after(const struct tl_record *record, bool paused)
{
    if (tl_has(record, TL_HAS_PAUSED))
        return record->paused;
    return record->event == TL_PAUSE || (paused && record->event != TL_START && record->event != TL_RESUME);
}

bool tl_change_of_state(const struct tl_record *record, const struct tl_state *state, const char *state_label,
                        struct tl_entry *change)
{
    bool names_moment = record->event != TL_NO_EVENT && tl_names_moment(tl_kind_of(record->event));
    bool paused = is_paused_after(record, state->paused);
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
