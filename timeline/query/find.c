#include "timeline/query/find.h"

#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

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

/* The search begins where the clock was last set to `match_us` or less, since from there it passes the value at most
 * once, in official play. If it was set to exactly that value and away again at one instant, the search goes further
 * back. */
int64_t tl_find_match(const struct tl_timeline *timeline, int64_t match_us)
{
    if (timeline->start == TL_UNKNOWN)
        return TL_UNKNOWN;
    size_t to = timeline->states.count;
    if (timeline->end != TL_UNKNOWN && match_us == TL_LAST(timeline->states)->clock_us)
        return timeline->end;
    for (size_t i = TL_RANK(timeline->clock_sets, clock_us, match_us); i > 0; i--) {
        const struct tl_clock_set *clock_set = &timeline->clock_sets.items[i - 1];
        int64_t place = latest_reading(timeline, (size_t)clock_set->state, to, match_us);
        if (place != TL_UNKNOWN || clock_set->clock_us < match_us)
            return place;
        to = (size_t)clock_set->state;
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

/* The latest anchor is not in the index. tl_index_find gives its number when no other fits, so it is always tried. */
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

void tl_find_exactly(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found)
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
