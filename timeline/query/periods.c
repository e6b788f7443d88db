#include "timeline/query/periods.h"

#include <string.h>

#include "base/error.h"
#include "timeline/model/cues.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"
#include "timeline/query/position.h"
#include "timeline/query/seek.h"
#include "timeline/query/spans.h"

static int64_t paused_between(const struct tl_timeline *timeline, int64_t from, int64_t to)
{
    int64_t paused_us = 0;
    for (const struct tl_state *state = tl_state_at(timeline, from);
         state <= TL_LAST(timeline->states) && state->place < to; state++) {
        if (state->phase == TL_PLAY && state->paused)
            paused_us += tl_min(to, tl_state_end(timeline, state)) - tl_max(from, state->place);
    }
    return paused_us;
}

static int64_t match_time_at(const struct tl_timeline *timeline, int64_t place)
{
    return tl_match_at(timeline, tl_state_at(timeline, place), place);
}

/* The match time at which a period begins or, for the one after the last, that of the latest instant. */
static int64_t match_time_of(const struct tl_timeline *timeline, size_t index)
{
    if (index == timeline->periods.count)
        return match_time_at(timeline, tl_last_place(&timeline->epoch));
    const struct tl_moment *period = &timeline->periods.items[index];
    return tl_period_begins(timeline, period);
}

bool tl_next_period(struct tl_lookup *lookup, int64_t *cursor, struct tl_period *period)
{
    const struct tl_timeline *timeline = lookup->timeline;
    if ((size_t)*cursor >= timeline->periods.count)
        return false;
    const struct tl_moment *row = &timeline->periods.items[(*cursor)++];
    int64_t end = row == TL_LAST(timeline->periods) ? tl_last_place(&timeline->epoch) : row[1].place;
    *period = (struct tl_period){.label = tl_label(timeline, row->label),
                                 .played_us = tl_played_before(timeline, end) - tl_played_before(timeline, row->place),
                                 .paused_us = paused_between(timeline, row->place, end),
                                 .start = tl_describe_mark(lookup, row)};
    int64_t lead_us = timeline->start != TL_UNKNOWN ? tl_logic_lead(lookup, row->place) : TL_UNKNOWN;
    int64_t last_lead_us = lead_us != TL_UNKNOWN ? tl_logic_lead(lookup, end) : TL_UNKNOWN;
    period->played_logic_us = last_lead_us != TL_UNKNOWN ? period->played_us + last_lead_us - lead_us : TL_UNKNOWN;
    return !lookup->failed;
}

/* A seek by match time lands where play goes on, which at a period's end is in the next. This is where its own play
 * stopped. */
static int64_t end_of_play(const struct tl_timeline *timeline, size_t index, int64_t place, int64_t match_us)
{
    const struct tl_moment *period = &timeline->periods.items[index];
    if (index + 1 == timeline->periods.count || place < period[1].place)
        return place;
    for (int64_t before = period[1].place - 1; before >= period->place;) {
        const struct tl_state *state = tl_state_at(timeline, before);
        if (tl_match_at(timeline, state, before) != match_us || tl_is_superseded(timeline, state, before))
            break;
        place = tl_is_running(state) ? before : tl_max(state->place, period->place);
        before = place - 1;
    }
    return place;
}

static void find_in(struct tl_lookup *lookup, size_t index, int64_t elapsed_us, unsigned flags, struct tl_places *found)
{
    int64_t match_us = match_time_of(lookup->timeline, index) + elapsed_us;
    int64_t end_us = match_time_of(lookup->timeline, index + 1);
    if (match_us > end_us && !(flags & TL_SNAP))
        return;
    struct tl_places one;
    tl_find(lookup, (struct tl_query){TL_BY_MATCH, flags, tl_min(match_us, end_us), TL_ANY_EPOCH}, &one);
    if (one.count == 1) {
        found->items[found->count++] = end_of_play(lookup->timeline, index, one.items[0], tl_min(match_us, end_us));
        found->snapped |= match_us > end_us || one.snapped;
    }
}

size_t tl_find_period(const struct tl_timeline *timeline, const char *label, size_t first)
{
    int64_t key = tl_period_key(label);
    size_t i = tl_index_find(&timeline->period_index, key, first);
    while (i < timeline->periods.count && !tl_same_label(tl_label(timeline, timeline->periods.items[i].label), label))
        i = tl_index_find(&timeline->period_index, key, i + 1);
    return i;
}

static void find_in_each(struct tl_lookup *lookup, const char *label, int64_t elapsed_us, unsigned flags,
                         struct tl_places *found)
{
    const struct tl_timeline *timeline = lookup->timeline;
    *found = (struct tl_places){.query.clock = TL_BY_MATCH};
    for (size_t i = 0; timeline->start != TL_UNKNOWN && found->count < TL_MAX_CANDIDATES &&
                       (i = tl_find_period(timeline, label, i)) < timeline->periods.count;
         i++)
        find_in(lookup, i, elapsed_us, flags, found);
}

bool tl_visit_periods(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_period *period),
                      void *context, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_period period;
    for (int64_t cursor = 0; tl_next_period(&lookup, &cursor, &period);)
        visit(context, &period);
    return tl_lookup_end(&lookup);
}

bool tl_find_in_period(struct tl_lookup *lookup, const char *label, int64_t elapsed_us, unsigned flags,
                       struct tl_places *found)
{
    find_in_each(lookup, label, elapsed_us, flags, found);
    if (found->count == 0)
        return tl_fail(lookup->error, TL_NOT_RECORDED,
                       "no official period \"%s\" has %s recorded; the match's periods show their labels and lengths",
                       label, tl_format_clock(elapsed_us, 6).text);
    return found->count == 1 ||
           tl_fail(lookup->error, TL_AMBIGUOUS,
                   "several periods are called \"%s\"; seek by the match time of one of the candidates", label);
}

bool tl_seek_period_sized(const struct tl_timeline *timeline, const char *period, int64_t elapsed_us, unsigned flags,
                          struct tl_position *position, size_t size, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_for_seeks(timeline, error);
    struct tl_places found;
    if (period == NULL || elapsed_us < 0 || elapsed_us > TL_MAX_VALUE)
        return tl_fail(error, TL_BAD_REQUEST, "a seek by period needs its label, and a time from 0 on");
    return tl_give_found(&lookup, &found, tl_find_in_period(&lookup, period, elapsed_us, flags & TL_SNAP, &found),
                         position, size);
}
