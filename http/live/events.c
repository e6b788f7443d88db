#include "http/live/events.h"

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "store/attached/judged.h"
#include "store/matches/chunks.h"
#include "timeline/model/states.h"

/* More changes than this at once came in a bulk upload. They are not news, so a viewer gets only the latest. */
enum { MOST_CHANGES = 32 };
/* The same limit for a viewer who asks to begin in the past. */
enum { MOST_PAST_CHANGES = 1000 };

static json_t *json_cues(const struct tl_live_state *state, bool idle)
{
    return json_pack("{ss? so ss? ss? sb so}", "period", state->period, "hud_us", tl_json_number(state->hud_us),
                     "hud_label", state->hud_label, "hud_runs", tl_hud_runs_name(state->hud_runs), "hud_paused",
                     state->hud_paused || idle, "hud_setting", tl_json_number(state->hud_setting));
}

static bool put_event(struct tl_live_state state, enum tl_outcome outcome, struct tl_told *told, tl_bytes *out)
{
    const struct tl_snapshot *snapshot = &state.snapshot;
    /* A client drops a snapshot that is no later than the last. */
    told->server_us = tl_max(snapshot->server.us + told->idle, told->server_us + 1);
    told->newest_at = out->count;
    json_t *event =
        json_pack("{si sI so sI sb sI ss ss? ss? sb sI}", "epoch", 0, "server_us", (json_int_t)told->server_us, "frame",
                  tl_json_number(snapshot->frame), "match_us", (json_int_t)snapshot->match.us, "paused",
                  snapshot->paused || told->idle, "restores", (json_int_t)snapshot->restores, "phase",
                  tl_phase_name(state.phase), "outcome", state.phase == TL_POST ? tl_outcome_name(outcome) : NULL,
                  "label", state.label, "idle", told->idle, "recording_epoch", (json_int_t)state.recording_epoch);
    json_object_update_new(event, json_cues(&state, told->idle));
    bool ok = tl_append_text(out, "data: ");
    return tl_json_write(event, out) && ok && TL_APPEND(*out, "\n\n", 2);
}

static bool put_changes(struct tl_lookup *lookup, const struct tl_match *match, struct tl_live_cursor cursor,
                        size_t most, struct tl_told *told, tl_bytes *out)
{
    struct tl_live_state change;
    while (most-- > 0 && tl_next_live_change(lookup, &cursor, match->arrival.latest_us, &change)) {
        if (!put_event(change, match->timeline.outcome, told, out))
            return false;
    }
    return true;
}

bool tl_tell_past(const struct tl_match *match, int64_t since_us, struct tl_told *told, tl_bytes *out,
                  struct tl_error *error)
{
    const struct tl_timeline *timeline = &match->timeline;
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_live_cursor cursor = tl_live_cursor_at(timeline, match->arrival.latest_us, since_us);
    bool ok = put_changes(&lookup, match, cursor, MOST_PAST_CHANGES, told, out);
    return tl_lookup_end(&lookup) && (ok || tl_no_memory(error));
}

/* A server's log is silent while nobody does anything: for minutes in a round, and for all of a pause or a lobby. */
static int64_t patience_for(const struct tl_match *match, const struct tl_told *told)
{
    enum { IN_PLAY_S = 5 * 60, AT_REST_S = 6 * 3600 };
    if (!tl_source_of(match, &(struct tl_log_source){0}))
        return told->idle_after_us;
    return tl_max(told->idle_after_us,
                  (tl_is_running(TL_LAST(match->timeline.states)) ? IN_PLAY_S : AT_REST_S) * TL_SECOND_US);
}

bool tl_tell(const struct tl_match *match, int64_t now_us, struct tl_told *told, tl_bytes *out, struct tl_error *error)
{
    const struct tl_timeline *timeline = &match->timeline;
    size_t states = timeline->states.count;
    bool idle = timeline->outcome == TL_NO_OUTCOME && now_us - match->arrival.at_us > patience_for(match, told);
    int64_t telling = match->version ^ (int64_t)(tl_rewriting_of(match) >> 1);
    int64_t news = match->next_seq + match->version;
    if (told->states > 0 && news <= told->news && idle <= told->idle)
        return true;
    struct tl_told next = {match->incarnation,
                           told->idle_after_us,
                           news,
                           telling,
                           states,
                           tl_last_place(&timeline->epoch),
                           told->server_us,
                           idle};
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    /* A correction or a new verdict numbers the states anew, so then a viewer gets just the latest, as a new one does.
     */
    bool goes_on = told->states > 0 && told->telling == telling;
    struct tl_live_cursor cursor =
        tl_live_cursor_after(timeline, goes_on ? told->states : 0, told->place, goes_on ? MOST_CHANGES : 0);
    bool ok = put_changes(&lookup, match, cursor, SIZE_MAX, &next, out) &&
              put_event(tl_latest_live_state(&lookup, match->arrival.latest_us), timeline->outcome, &next, out);
    if (!tl_lookup_end(&lookup))
        return false;
    if (!ok)
        return tl_no_memory(error);
    *told = next;
    return true;
}
