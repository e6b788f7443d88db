#include "timeline/seek.h"

#include <stdio.h>

#include "timeline/anchors.h"
#include "timeline/states.h"
#include "timeline/stretches.h"

static struct tl_position describe(struct tl_lookup *lookup, int64_t place, int64_t frame)
{
    const struct tl_timeline *timeline = lookup->timeline;
    const struct tl_state *state = tl_state_at(timeline, place);
    const struct tl_epoch_row *epoch = tl_epoch_of(timeline, state);
    int64_t session_us = tl_session_at(epoch, place);
    struct tl_position position = {
        .instant = {epoch->number, {session_us}},
        .frame = frame != TL_UNKNOWN ? frame : tl_frame_at(lookup, epoch, session_us),
        .match = {tl_match_at(timeline, state, place)},
        .logic = {TL_UNKNOWN},
        .utc = {tl_utc_at(timeline, epoch, place)},
        .phase = (enum tl_phase)state->phase,
        .paused = state->paused,
        .superseded = tl_is_superseded(timeline, state, place),
        .recorded_us = tl_recorded_before(epoch, place),
    };
    struct tl_neighbours near = tl_around_frame(lookup, epoch, position.frame);
    position.recorded_frame = near.before.frame;
    position.next_frame = near.after.frame;
    if (state->phase != TL_LOBBY && !position.superseded && position.match.us != TL_UNKNOWN)
        position.logic.us = tl_logic_at(lookup, place, position.match.us);
    return position;
}

struct tl_position tl_describe(struct tl_lookup *lookup, int64_t place)
{
    return describe(lookup, place, TL_UNKNOWN);
}

struct tl_position tl_describe_found(struct tl_lookup *lookup, const struct tl_places *found, size_t index)
{
    struct tl_query query = found->query;
    struct tl_position position =
        describe(lookup, found->items[index], query.clock == TL_BY_FRAME ? query.value : TL_UNKNOWN);
    position.snapped = found->snapped;
    return position;
}

static void add_place(struct tl_places *found, int64_t place)
{
    if (place != TL_UNKNOWN && found->count < TL_MAX_CANDIDATES)
        found->items[found->count++] = place;
}

/* The latest instant at which the clock reads `clock_us`, among states in which it passes that value at most once. */
static int64_t latest_reading(const struct tl_timeline *timeline, size_t from, size_t to, int64_t clock_us)
{
    for (size_t i = TL_RANK_IN(timeline->states, from, to, clock_us, clock_us); i > from; i--) {
        const struct tl_state *state = &timeline->states.items[i - 1];
        int64_t last = i < timeline->states.count ? state[1].place - 1 : tl_last_place(&timeline->epoch);
        if (last < state->place)
            continue; /* The next state has replaced it at its only instant. */
        int64_t place = tl_is_ticking(state) ? tl_min(state->place + (clock_us - state->clock_us), last) : last;
        return tl_clock_at(state, place) == clock_us ? place : TL_UNKNOWN;
    }
    return TL_UNKNOWN;
}

/* After the last setting to `match_us` or less, the clock passes the value once and nothing takes that back. If it was
 * set to the value and away again at one instant, the value may still have been reached before.
 */
int64_t tl_find_match(const struct tl_timeline *timeline, int64_t match_us)
{
    if (timeline->start == TL_UNKNOWN)
        return TL_UNKNOWN;
    size_t to = timeline->states.count;
    if (timeline->end != TL_UNKNOWN && match_us == TL_LAST(timeline->states)->clock_us)
        return timeline->end;
    for (size_t i = TL_RANK(timeline->settings, clock_us, match_us); i > 0; i--) {
        const struct tl_setting *setting = &timeline->settings.items[i - 1];
        int64_t place = latest_reading(timeline, (size_t)setting->state, to, match_us);
        if (place != TL_UNKNOWN || setting->clock_us < match_us)
            return place;
        to = (size_t)setting->state;
    }
    size_t before_start = TL_RANK(timeline->states, place, timeline->start - 1);
    return latest_reading(timeline, 0, before_start, timeline->lobby_wait_us + match_us);
}

static void find_in_epoch(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, struct tl_query query,
                          struct tl_places *found)
{
    int64_t value = query.value;
    if (query.clock == TL_BY_FRAME && epoch->frames > 0 && epoch->first.frame <= value && value <= epoch->last.frame)
        add_place(found, tl_place_of(epoch, tl_time_of_frame(lookup, epoch, value)));
    if (query.clock == TL_BY_SESSION && epoch->from_us <= value && value <= epoch->to_us)
        add_place(found, tl_place_of(epoch, value));
}

/* The index never passes over the latest anchor, which it does not have. */
static void find_utc(const struct tl_timeline *timeline, struct tl_query query, struct tl_places *found)
{
    for (size_t i = 0; i < timeline->anchors.count && found->count < TL_MAX_CANDIDATES; i++) {
        i = tl_index_find(&timeline->utc_index, query.value, i);
        struct tl_reach reach = tl_anchor_reach(timeline, i);
        int64_t place = query.value - reach.offset_us;
        if (reach.from <= place && place <= reach.to &&
            (query.epoch == TL_ANY_EPOCH || query.epoch == tl_epoch_at(timeline, place)->number))
            add_place(found, place);
    }
}

int64_t tl_find_instant(const struct tl_timeline *timeline, struct tl_instant instant)
{
    const struct tl_epoch_row *epoch =
        tl_epoch_row(timeline, TL_RANK(timeline->closed_epochs, number, tl_max(instant.epoch, 0) - 1));
    bool inside =
        epoch->number == instant.epoch && epoch->from_us <= instant.session.us && instant.session.us <= epoch->to_us;
    return inside && !tl_is_empty(timeline) ? tl_place_of(epoch, instant.session.us) : TL_UNKNOWN;
}

static int64_t find_recorded(const struct tl_timeline *timeline, int64_t recorded_us)
{
    for (size_t i = tl_epoch_count(timeline); i-- > 0;) {
        const struct tl_epoch_row *epoch = tl_epoch_row(timeline, i);
        int64_t inside_us = recorded_us - tl_recorded_before(epoch, epoch->place);
        if (inside_us >= 0)
            return inside_us <= epoch->to_us - epoch->from_us ? epoch->place + inside_us : TL_UNKNOWN;
    }
    return TL_UNKNOWN;
}

static void find_exactly(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found)
{
    const struct tl_timeline *timeline = lookup->timeline;
    found->query = query;
    found->count = 0;
    if (!tl_in_range(query.value))
        return;
    if (query.clock == TL_BY_MATCH) {
        add_place(found, tl_find_match(timeline, query.value));
    } else if (query.clock == TL_BY_RECORDED) {
        add_place(found, find_recorded(timeline, query.value));
    } else if (query.clock == TL_BY_UTC) {
        find_utc(timeline, query, found);
    } else if (query.clock == TL_BY_LOGIC) {
        add_place(found, tl_find_logic(lookup, query.value));
    } else {
        for (size_t i = 0; i < tl_epoch_count(timeline) && found->count < TL_MAX_CANDIDATES; i++) {
            const struct tl_epoch_row *epoch = tl_epoch_row(timeline, i);
            if (query.epoch == TL_ANY_EPOCH || query.epoch == epoch->number)
                find_in_epoch(lookup, epoch, query, found);
        }
    }
}

void tl_find(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found)
{
    find_exactly(lookup, query, found);
    found->snapped = found->count == 0 && (query.flags & TL_SNAP) && tl_in_range(query.value);
    if (found->snapped)
        query.value = tl_nearest_value(lookup, query);
    if (found->snapped && query.value != TL_UNKNOWN)
        find_exactly(lookup, query, found);
    found->snapped |= (query.flags & TL_WAS_SNAPPED) != 0;
}

static const char *advice_on_missing(const struct tl_timeline *timeline, struct tl_query query)
{
    if (query.clock == TL_BY_UTC && timeline->anchors.count == 0)
        return "the match has no utc anchor, so seek by another clock";
    if ((query.clock == TL_BY_MATCH || query.clock == TL_BY_LOGIC) && timeline->start == TL_UNKNOWN)
        return "the match has no start event, so seek by frame or session";
    if (query.clock == TL_BY_LOGIC)
        return "logic time needs frames and a tick_rate, and runs up to logic_us in the durations";
    return query.clock == TL_BY_MATCH ? "the match's spans show which times are, and snap finds the nearest"
                                      : "the match's epochs show what is, and snap finds the nearest";
}

bool tl_check_found(const struct tl_timeline *timeline, const struct tl_places *found, struct tl_error *error)
{
    static const char *const CLOCKS[] = {"frame", "session time", "UTC", "match time", "logic time", "recorded time"};
    struct tl_query query = found->query;
    if (found->count == 1)
        return true;
    if ((size_t)query.clock >= TL_COUNT(CLOCKS))
        return tl_fail(error, TL_BAD_REQUEST, "the query names no clock; make it with a tl_by_ function");
    struct tl_text value =
        query.clock == TL_BY_UTC ? tl_format_utc((struct tl_utc){query.value}) : tl_format_clock(query.value, 6);
    if (query.clock == TL_BY_FRAME)
        snprintf(value.text, sizeof value.text, "%" PRId64, query.value);
    if (found->count == 0)
        return tl_fail(error, TL_NOT_RECORDED, "%s %s is not recorded; %s", CLOCKS[query.clock], value.text,
                       advice_on_missing(timeline, query));
    return tl_fail(error, TL_AMBIGUOUS, "%s %s occurs more than once; %s", CLOCKS[query.clock], value.text,
                   query.clock == TL_BY_UTC ? "pick a candidate, and seek by its epoch and session"
                                            : "give its epoch too");
}

bool tl_seek_sized(const struct tl_timeline *timeline, struct tl_query query, struct tl_position *position, size_t size,
                   struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_places found;
    struct tl_position answer = {0};
    tl_find(&lookup, query, &found);
    if (found.count == 1)
        answer = tl_describe_found(&lookup, &found, 0);
    if (!tl_lookup_end(&lookup) || !tl_check_found(timeline, &found, error))
        return false;
    tl_copy_sized(position, size, &answer, sizeof answer);
    return true;
}

bool tl_each_candidate(const struct tl_timeline *timeline, struct tl_query query,
                       void (*visit)(void *context, const struct tl_position *position), void *context,
                       struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_places found;
    tl_find(&lookup, query, &found);
    for (size_t i = 0; i < found.count; i++) {
        struct tl_position position = tl_describe_found(&lookup, &found, i);
        if (!lookup.failed)
            visit(context, &position);
    }
    return tl_lookup_end(&lookup);
}
