#include "http/live/events.h"

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/text/json.h"

/* More than this came in bulk, and are history rather than news. */
enum { MOST_CHANGES = 32 };
/* For a viewer who asks for that history. */
enum { MOST_PAST_CHANGES = 1000 };
/* After this long without an append the game server has vanished, and its timer should not run on for days. */
static const int64_t IDLE_AFTER_US = 60 * TL_SECOND_US;

static bool put_event(struct tl_live_state state, enum tl_outcome outcome, struct tl_told *told, tl_bytes *out)
{
    static const char OPENING[] = "data: ";
    const struct tl_snapshot *snapshot = &state.snapshot;
    /* A client drops a snapshot that is no later than the last. */
    told->server_us = tl_max(snapshot->server.us + told->idle, told->server_us + 1);
    told->newest_at = out->count;
    return TL_APPEND(*out, OPENING, sizeof OPENING - 1) &&
           tl_json_write(json_pack("{si sI so sI sb sI ss ss? ss? sb sI}", "epoch", 0, "server_us",
                                   (json_int_t)told->server_us, "frame", tl_json_number(snapshot->frame), "match_us",
                                   (json_int_t)snapshot->match.us, "paused", snapshot->paused || told->idle, "restores",
                                   (json_int_t)snapshot->restores, "phase", tl_phase_name(state.phase), "outcome",
                                   state.phase == TL_POST ? tl_outcome_name(outcome) : NULL, "label", state.label,
                                   "idle", told->idle, "recording_epoch", (json_int_t)state.recording_epoch),
                         out) &&
           TL_APPEND(*out, "\n\n", 2);
}

bool tl_tell_past(const struct tl_match *match, int64_t since_us, struct tl_told *told, tl_bytes *out,
                  struct tl_error *error)
{
    const struct tl_timeline *timeline = &match->timeline;
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    size_t from = tl_live_state_in_force(timeline, match->arrival.latest_us, since_us);
    bool ok = true;
    for (size_t i = from; ok && i < timeline->states.count && i < from + MOST_PAST_CHANGES; i++)
        ok = put_event(tl_live_state_at(&lookup, i, match->arrival.latest_us), timeline->outcome, told, out);
    return tl_lookup_end(&lookup) && (ok || tl_no_memory(error));
}

bool tl_tell(const struct tl_match *match, int64_t now_us, struct tl_told *told, tl_bytes *out, struct tl_error *error)
{
    const struct tl_timeline *timeline = &match->timeline;
    size_t states = timeline->states.count;
    bool idle = timeline->outcome == TL_NO_OUTCOME && now_us - match->arrival.at_us > IDLE_AFTER_US;
    if (told->states > 0 && match->next_seq <= told->next_seq && idle <= told->idle)
        return true;
    struct tl_told next = {match->incarnation, match->next_seq, states, told->server_us, idle};
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    size_t from = told->states == 0 ? states : (size_t)tl_max((int64_t)told->states, (int64_t)states - MOST_CHANGES);
    bool ok = true;
    for (size_t i = from; ok && i <= states; i++)
        ok = put_event(tl_live_state_at(&lookup, i, match->arrival.latest_us), timeline->outcome, &next, out);
    if (!tl_lookup_end(&lookup))
        return false;
    if (!ok)
        return tl_no_memory(error);
    *told = next;
    return true;
}
