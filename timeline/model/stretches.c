#include "timeline/model/stretches.h"

#include <assert.h>

#include "base/error.h"
#include "timeline/model/states.h"

static bool is_open(const struct tl_timeline *timeline)
{
    return timeline->boundaries.count % 2 == 1;
}

/* Begins a stretch at the latest state, if the clock runs there. A stretch is never empty, so this waits until `place`
 * lies beyond the state's own. */
static bool run_until(struct tl_timeline *timeline, int64_t place)
{
    const struct tl_state *state = TL_LAST(timeline->states);
    if (is_open(timeline) || !tl_is_running(state) || place == state->place)
        return true;
    struct tl_boundary before =
        timeline->boundaries.count > 0 ? *TL_LAST(timeline->boundaries) : (struct tl_boundary){0};
    struct tl_boundary boundary = {state->place, state->clock_us, before.played_us, state->rate_uhz,
                                   before.unrated || state->rate_uhz == 0};
    return TL_PUSH(timeline->boundaries, boundary);
}

static bool end_after(struct tl_timeline *timeline, int64_t length_us)
{
    assert(is_open(timeline));
    struct tl_boundary boundary = *TL_LAST(timeline->boundaries);
    boundary.place += length_us;
    boundary.match_us += length_us;
    boundary.played_us += length_us;
    return TL_PUSH(timeline->boundaries, boundary);
}

bool tl_stretches_close(struct tl_timeline *timeline, int64_t place)
{
    return run_until(timeline, place) &&
           (!is_open(timeline) || end_after(timeline, place - TL_LAST(timeline->boundaries)->place));
}

bool tl_stretches_take_back(struct tl_timeline *timeline, int64_t match_us)
{
    assert(!is_open(timeline));
    if (timeline->boundaries.count == 0 || TL_LAST(timeline->boundaries)->match_us <= match_us)
        return true;
    timeline->boundaries.count = TL_RANK(timeline->boundaries, match_us, match_us - 1);
    if (timeline->counts.count > timeline->boundaries.count)
        timeline->counts.count = timeline->boundaries.count;
    return !is_open(timeline) || end_after(timeline, match_us - TL_LAST(timeline->boundaries)->match_us);
}

/* The frame at a place, for counting logic time. Before an epoch's first frame it gives that frame, so that the wait
 * counts as nothing. In an epoch without frames it gives 0. */
static int64_t counted_frame(struct tl_lookup *lookup, int64_t place)
{
    const struct tl_epoch_row *epoch = tl_epoch_at(lookup->timeline, place);
    int64_t frame = tl_frame_at(lookup, epoch, tl_session_at(epoch, place));
    return frame != TL_UNKNOWN ? frame : epoch->first.frame;
}

/* The count at `frame`, given the count at the boundary before it. Only inside a stretch does it grow. */
static struct tl_count count_on(const struct tl_timeline *timeline, size_t boundary, struct tl_count count,
                                int64_t frame)
{
    int64_t rate_uhz = timeline->boundaries.items[boundary].rate_uhz;
    int64_t gained_us = boundary % 2 == 0 && rate_uhz > 0 ? tl_frames_to_us(frame - count.frame, rate_uhz) : 0;
    return (struct tl_count){frame, tl_min(count.counted_us + gained_us, TL_SATURATED)};
}

/* The count at a boundary, or at the latest record for the boundary after the last. Boundaries without a count of their
 * own lie at or after the latest frame record, so they all have its frame.
 */
static struct tl_count count_at(const struct tl_timeline *timeline, size_t boundary)
{
    size_t counted = timeline->counts.count;
    int64_t latest = timeline->epoch.last.frame;
    if (boundary < counted)
        return timeline->counts.items[boundary];
    if (counted == 0)
        return (struct tl_count){latest, 0};
    return count_on(timeline, counted - 1, *TL_LAST(timeline->counts), latest);
}

bool tl_frame_is_final(const struct tl_timeline *timeline, int64_t place)
{
    const struct tl_epoch_row *epoch = &timeline->epoch;
    return place < (epoch->frames > 0 ? tl_place_of(epoch, epoch->last.session_us) : epoch->place);
}

bool tl_update_stretches(struct tl_timeline *timeline, struct tl_error *error)
{
    assert(timeline->counts.count <= timeline->boundaries.count);
    bool ok = tl_is_empty(timeline) || run_until(timeline, tl_last_place(&timeline->epoch));
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    for (size_t i = timeline->counts.count; ok && !lookup.failed && i < timeline->boundaries.count; i++) {
        if (!tl_frame_is_final(timeline, timeline->boundaries.items[i].place))
            break;
        struct tl_count count = {counted_frame(&lookup, timeline->boundaries.items[i].place), 0};
        if (i > 0)
            count = count_on(timeline, i - 1, timeline->counts.items[i - 1], count.frame);
        ok = TL_PUSH(timeline->counts, count);
    }
    return tl_lookup_end(&lookup) && (ok || tl_no_memory(error));
}

int64_t tl_stretch_end(const struct tl_timeline *timeline, size_t stretch)
{
    size_t boundary = 2 * stretch + 1;
    return boundary < timeline->boundaries.count ? timeline->boundaries.items[boundary].place
                                                 : tl_last_place(&timeline->epoch);
}

/* Official play before `place`, which lies at or after `boundary` and before the next. */
static int64_t played_at(const struct tl_timeline *timeline, size_t boundary, int64_t place)
{
    const struct tl_boundary *row = &timeline->boundaries.items[boundary];
    return row->played_us + (boundary % 2 == 0 ? place - row->place : 0);
}

int64_t tl_played_before(const struct tl_timeline *timeline, int64_t place)
{
    size_t passed = TL_RANK(timeline->boundaries, place, place);
    return passed == 0 ? 0 : played_at(timeline, passed - 1, place);
}

static bool has_logic(const struct tl_timeline *timeline)
{
    return timeline->frames > 0 && (timeline->boundaries.count == 0 || !TL_LAST(timeline->boundaries)->unrated);
}

int64_t tl_logic_at(struct tl_lookup *lookup, int64_t place, int64_t match_us)
{
    const struct tl_timeline *timeline = lookup->timeline;
    if (!has_logic(timeline))
        return TL_UNKNOWN;
    size_t passed = TL_RANK(timeline->boundaries, place, place);
    if (passed == 0)
        return match_us;
    size_t boundary = passed - 1;
    struct tl_count count = count_at(timeline, boundary);
    if (boundary % 2 == 0)
        count = count_on(timeline, boundary, count, counted_frame(lookup, place));
    int64_t logic_us = match_us - played_at(timeline, boundary, place) + count.counted_us;
    return tl_in_range(logic_us) ? logic_us : TL_UNKNOWN;
}

static int64_t logic_at_boundary(const struct tl_timeline *timeline, size_t boundary)
{
    const struct tl_boundary *beginning = &timeline->boundaries.items[boundary - boundary % 2];
    return beginning->match_us - beginning->played_us + count_at(timeline, boundary).counted_us;
}

static size_t first_stretch_reaching(const struct tl_timeline *timeline, int64_t logic_us)
{
    size_t from = 0;
    for (size_t to = tl_stretch_count(timeline); from < to;) {
        size_t middle = from + (to - from) / 2;
        if (logic_at_boundary(timeline, 2 * middle + 1) < logic_us)
            from = middle + 1;
        else
            to = middle;
    }
    return from;
}

int64_t tl_find_logic(struct tl_lookup *lookup, int64_t logic_us)
{
    const struct tl_timeline *timeline = lookup->timeline;
    size_t boundary = 2 * first_stretch_reaching(timeline, logic_us);
    if (!has_logic(timeline) || boundary >= timeline->boundaries.count ||
        logic_us < logic_at_boundary(timeline, boundary))
        return TL_UNKNOWN;
    const struct tl_boundary *beginning = &timeline->boundaries.items[boundary];
    int64_t ahead_us = logic_us - logic_at_boundary(timeline, boundary);
    if (ahead_us == 0)
        return beginning->place;
    const struct tl_epoch_row *epoch = tl_epoch_at(timeline, beginning->place);
    int64_t frame = count_at(timeline, boundary).frame + tl_us_to_frames(ahead_us - 1, beginning->rate_uhz) + 1;
    int64_t place = tl_place_of(epoch, tl_time_of_frame(lookup, epoch, frame));
    return tl_is_superseded(timeline, tl_state_at(timeline, place), place) ? TL_UNKNOWN : place;
}

void tl_logic_around(const struct tl_timeline *timeline, int64_t logic_us, int64_t *below_us, int64_t *above_us)
{
    size_t boundary = 2 * first_stretch_reaching(timeline, logic_us);
    *below_us = boundary > 0 ? logic_at_boundary(timeline, boundary - 1) : TL_UNKNOWN;
    *above_us = boundary < timeline->boundaries.count ? logic_at_boundary(timeline, boundary) : TL_UNKNOWN;
}
