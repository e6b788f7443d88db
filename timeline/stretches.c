#include "timeline/stretches.h"

#include "timeline/states.h"

static bool is_open(const struct tl_timeline *timeline)
{
    return timeline->edges.count % 2 == 1;
}

/* A stretch is never empty, so it begins only once time has moved on from its state. */
static bool run_until(struct tl_timeline *timeline, int64_t place)
{
    const struct tl_state *state = TL_LAST(timeline->states);
    if (is_open(timeline) || !tl_is_running(state) || place == state->place)
        return true;
    struct tl_edge before = timeline->edges.count > 0 ? *TL_LAST(timeline->edges) : (struct tl_edge){0};
    struct tl_edge edge = {state->place, state->clock_us, before.played_us, state->rate_uhz,
                           before.unrated || state->rate_uhz == 0};
    return TL_PUSH(timeline->edges, edge);
}

static bool end_after(struct tl_timeline *timeline, int64_t length_us)
{
    struct tl_edge edge = *TL_LAST(timeline->edges);
    edge.place += length_us;
    edge.match_us += length_us;
    edge.played_us += length_us;
    return TL_PUSH(timeline->edges, edge);
}

bool tl_stretches_close(struct tl_timeline *timeline, int64_t place)
{
    return run_until(timeline, place) &&
           (!is_open(timeline) || end_after(timeline, place - TL_LAST(timeline->edges)->place));
}

bool tl_stretches_take_back(struct tl_timeline *timeline, int64_t match_us)
{
    if (timeline->edges.count == 0 || TL_LAST(timeline->edges)->match_us <= match_us)
        return true;
    timeline->edges.count = TL_RANK(timeline->edges, match_us, match_us - 1);
    if (timeline->counts.count > timeline->edges.count)
        timeline->counts.count = timeline->edges.count;
    return !is_open(timeline) || end_after(timeline, match_us - TL_LAST(timeline->edges)->match_us);
}

/* The frame that logic time counts with: an epoch's first stands in before it, and 0 where there are none. */
static int64_t counted_frame(struct tl_lookup *lookup, int64_t place)
{
    const struct tl_epoch_row *epoch = tl_epoch_at(lookup->timeline, place);
    int64_t frame = tl_frame_at(lookup, epoch, tl_session_at(epoch, place));
    return frame != TL_UNKNOWN ? frame : epoch->first.frame;
}

/* The count at `frame`, given the count at the edge before it. Only inside a stretch does it grow. */
static struct tl_count count_on(const struct tl_timeline *timeline, size_t edge, struct tl_count count, int64_t frame)
{
    int64_t rate_uhz = timeline->edges.items[edge].rate_uhz;
    int64_t gained_us = edge % 2 == 0 && rate_uhz > 0 ? tl_frames_to_us(frame - count.frame, rate_uhz) : 0;
    return (struct tl_count){frame, tl_min(count.counted_us + gained_us, TL_SATURATED)};
}

/* The count at an edge, or at the latest record for the edge after the last. Edges without a count of their own lie at
 * or after the latest frame record, so they all have its frame.
 */
static struct tl_count count_at(const struct tl_timeline *timeline, size_t edge)
{
    size_t settled = timeline->counts.count;
    int64_t latest = timeline->epoch.last.frame;
    if (edge < settled)
        return timeline->counts.items[edge];
    if (settled == 0)
        return (struct tl_count){latest, 0};
    return count_on(timeline, settled - 1, *TL_LAST(timeline->counts), latest);
}

/* The frame at an instant is final once a later frame record, or a later epoch, exists. */
static bool is_final(const struct tl_timeline *timeline, int64_t place)
{
    const struct tl_epoch_row *epoch = &timeline->epoch;
    return place < (epoch->frames > 0 ? tl_place_of(epoch, epoch->last.session_us) : epoch->place);
}

bool tl_settle(struct tl_timeline *timeline, struct tl_error *error)
{
    bool ok = tl_is_empty(timeline) || run_until(timeline, tl_last_place(&timeline->epoch));
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    for (size_t i = timeline->counts.count; ok && !lookup.failed && i < timeline->edges.count; i++) {
        if (!is_final(timeline, timeline->edges.items[i].place))
            break;
        struct tl_count count = {counted_frame(&lookup, timeline->edges.items[i].place), 0};
        if (i > 0)
            count = count_on(timeline, i - 1, timeline->counts.items[i - 1], count.frame);
        ok = TL_PUSH(timeline->counts, count);
    }
    return tl_lookup_end(&lookup) && (ok || tl_no_memory(error));
}

int64_t tl_stretch_end(const struct tl_timeline *timeline, size_t stretch)
{
    size_t edge = 2 * stretch + 1;
    return edge < timeline->edges.count ? timeline->edges.items[edge].place : tl_last_place(&timeline->epoch);
}

/* Official play before `place`, which lies at or after `edge` and before the next. */
static int64_t played_at(const struct tl_timeline *timeline, size_t edge, int64_t place)
{
    const struct tl_edge *row = &timeline->edges.items[edge];
    return row->played_us + (edge % 2 == 0 ? place - row->place : 0);
}

int64_t tl_played_before(const struct tl_timeline *timeline, int64_t place)
{
    size_t passed = TL_RANK(timeline->edges, place, place);
    return passed == 0 ? 0 : played_at(timeline, passed - 1, place);
}

static bool has_logic(const struct tl_timeline *timeline)
{
    return timeline->frames > 0 && (timeline->edges.count == 0 || !TL_LAST(timeline->edges)->unrated);
}

int64_t tl_logic_at(struct tl_lookup *lookup, int64_t place, int64_t match_us)
{
    const struct tl_timeline *timeline = lookup->timeline;
    if (!has_logic(timeline))
        return TL_UNKNOWN;
    size_t passed = TL_RANK(timeline->edges, place, place);
    if (passed == 0)
        return match_us;
    size_t edge = passed - 1;
    struct tl_count count = count_at(timeline, edge);
    if (edge % 2 == 0)
        count = count_on(timeline, edge, count, counted_frame(lookup, place));
    int64_t logic_us = match_us - played_at(timeline, edge, place) + count.counted_us;
    return tl_in_range(logic_us) ? logic_us : TL_UNKNOWN;
}

static int64_t logic_at_edge(const struct tl_timeline *timeline, size_t edge)
{
    const struct tl_edge *beginning = &timeline->edges.items[edge - edge % 2];
    return beginning->match_us - beginning->played_us + count_at(timeline, edge).counted_us;
}

static size_t first_stretch_reaching(const struct tl_timeline *timeline, int64_t logic_us)
{
    size_t from = 0;
    for (size_t to = tl_stretch_count(timeline); from < to;) {
        size_t middle = from + (to - from) / 2;
        if (logic_at_edge(timeline, 2 * middle + 1) < logic_us)
            from = middle + 1;
        else
            to = middle;
    }
    return from;
}

int64_t tl_find_logic(struct tl_lookup *lookup, int64_t logic_us)
{
    const struct tl_timeline *timeline = lookup->timeline;
    size_t edge = 2 * first_stretch_reaching(timeline, logic_us);
    if (!has_logic(timeline) || edge >= timeline->edges.count || logic_us < logic_at_edge(timeline, edge))
        return TL_UNKNOWN;
    const struct tl_edge *beginning = &timeline->edges.items[edge];
    int64_t ahead_us = logic_us - logic_at_edge(timeline, edge);
    if (ahead_us == 0)
        return beginning->place;
    const struct tl_epoch_row *epoch = tl_epoch_at(timeline, beginning->place);
    int64_t frame = count_at(timeline, edge).frame + tl_us_to_frames(ahead_us - 1, beginning->rate_uhz) + 1;
    int64_t place = tl_place_of(epoch, tl_time_of_frame(lookup, epoch, frame));
    return tl_is_superseded(timeline, tl_state_at(timeline, place), place) ? TL_UNKNOWN : place;
}

void tl_logic_around(const struct tl_timeline *timeline, int64_t logic_us, int64_t *below_us, int64_t *above_us)
{
    size_t edge = 2 * first_stretch_reaching(timeline, logic_us);
    *below_us = edge > 0 ? logic_at_edge(timeline, edge - 1) : TL_UNKNOWN;
    *above_us = edge < timeline->edges.count ? logic_at_edge(timeline, edge) : TL_UNKNOWN;
}
