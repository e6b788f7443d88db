#include "timeline/periods.h"

#include "timeline/spans.h"
#include "timeline/states.h"
#include "timeline/stretches.h"

/* A restore into a period, after which the game announces it again, begins no second one. */
static bool resumes(const struct tl_timeline *timeline, const struct tl_period_row *period,
                    const struct tl_mark_row *mark)
{
    return tl_same_label(period->label, tl_label(timeline, mark->label)) &&
           TL_RANK(timeline->settings, state, mark->state) > TL_RANK(timeline->settings, state, period->mark->state);
}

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

bool tl_list_periods(const struct tl_timeline *timeline, tl_periods *periods, struct tl_error *error)
{
    for (size_t i = 0; i < timeline->periods.count; i++) {
        const struct tl_mark_row *mark = &timeline->periods.items[i];
        if (tl_mark_is_superseded(timeline, mark) || (periods->count > 0 && resumes(timeline, TL_LAST(*periods), mark)))
            continue;
        int64_t from_us = mark->clock_us != TL_UNKNOWN ? mark->clock_us : match_time_at(timeline, mark->place);
        if (!TL_PUSH(*periods, (struct tl_period_row){mark, tl_label(timeline, mark->label), from_us}))
            return tl_no_memory(error);
    }
    for (size_t i = 0; i < periods->count; i++) {
        struct tl_period_row *row = &periods->items[i];
        bool is_last = i + 1 == periods->count;
        int64_t end = is_last ? tl_last_place(&timeline->epoch) : row[1].mark->place;
        row->to_us = is_last ? match_time_at(timeline, end) : row[1].from_us;
        row->played_us = tl_played_before(timeline, end) - tl_played_before(timeline, row->mark->place);
        row->paused_us = paused_between(timeline, row->mark->place, end);
    }
    return true;
}

struct tl_period tl_describe_period(struct tl_lookup *lookup, const struct tl_period_row *row)
{
    return (struct tl_period){row->label, row->played_us, row->paused_us, tl_describe_mark(lookup, row->mark)};
}

void tl_find_in_period(struct tl_lookup *lookup, tl_periods periods, const char *label, int64_t elapsed_us,
                       unsigned flags, struct tl_places *found)
{
    *found = (struct tl_places){.query.clock = TL_BY_MATCH};
    for (size_t i = 0; i < periods.count && found->count < TL_MAX_CANDIDATES; i++) {
        const struct tl_period_row *row = &periods.items[i];
        if (row->from_us == TL_UNKNOWN || !tl_same_label(row->label, label))
            continue;
        bool is_past = row->from_us + elapsed_us > row->to_us;
        struct tl_places one = {0};
        if (!is_past || (flags & TL_SNAP))
            tl_find(
                lookup,
                (struct tl_query){TL_BY_MATCH, flags, is_past ? row->to_us : row->from_us + elapsed_us, TL_ANY_EPOCH},
                &one);
        if (one.count == 1) {
            found->items[found->count++] = one.items[0];
            found->snapped |= is_past || one.snapped;
        }
    }
}

bool tl_each_period(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_period *period),
                    void *context, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    tl_periods periods = {0};
    bool ok = tl_list_periods(timeline, &periods, error);
    for (size_t i = 0; ok && i < periods.count; i++) {
        struct tl_period period = tl_describe_period(&lookup, &periods.items[i]);
        if (!lookup.failed)
            visit(context, &period);
    }
    TL_RELEASE(periods);
    return tl_lookup_end(&lookup) && ok;
}
