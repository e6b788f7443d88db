/* Many seeks in one call, each described only as far as the caller's columns ask.
 *
 * It goes a block at a time. First it finds each value's place, and then it fills in the columns for each run of rows
 * whose places lie on one line. Events mostly come in order, and then both steps seldom have to search.
 * tests/timeline/query/test_map.c holds all of this equal to single seeks. */
#include "base/error.h"
#include "base/sized.h"
#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/query/seek.h"

enum { BLOCK = 256 };

struct mapping {
    struct tl_lookup lookup;
    struct tl_query query; /* Without its value and its epoch. */
    const int64_t *values, *epochs;
    struct tl_columns out;
};

/* Whole positions */

#define PUT(column, value) (out->column != NULL ? (void)(out->column[row] = (value)) : (void)0)

static const struct tl_position NOWHERE = {.instant = {TL_UNKNOWN, {TL_UNKNOWN}},
                                           .frame = TL_UNKNOWN,
                                           .match = {TL_UNKNOWN},
                                           .logic = {TL_UNKNOWN},
                                           .utc = {TL_UNKNOWN},
                                           .recorded_us = TL_UNKNOWN,
                                           .elapsed_us = TL_UNKNOWN,
                                           .hud = {TL_UNKNOWN}};

static void put_position(const struct tl_columns *out, size_t row, const struct tl_position *at)
{
    PUT(epoch, at->instant.epoch);
    PUT(session_us, at->instant.session.us);
    PUT(frame, at->frame);
    PUT(match_us, at->match.us);
    PUT(logic_us, at->logic.us);
    PUT(utc_us, at->utc.us);
    PUT(recorded_us, at->recorded_us);
    PUT(elapsed_us, at->elapsed_us);
    PUT(hud_us, at->hud.us);
    PUT(phase, (uint8_t)at->phase);
    PUT(paused, at->paused);
    PUT(superseded, at->superseded);
    PUT(period, at->period);
    PUT(hud_label, at->hud_label);
}

static bool needs_positions(const struct tl_columns *out)
{
    return out->logic_us != NULL || out->elapsed_us != NULL || out->hud_us != NULL || out->period != NULL ||
           out->hud_label != NULL;
}

static int64_t epoch_of_row(const struct mapping *mapping, size_t row)
{
    return mapping->epochs != NULL ? mapping->epochs[row] : TL_ANY_EPOCH;
}

/* Gives the row's place, or TL_UNKNOWN once it has filled in the whole row. */
static int64_t seek(struct mapping *mapping, size_t row)
{
    const struct tl_columns *out = &mapping->out;
    struct tl_places found;
    tl_find(
        &mapping->lookup,
        (struct tl_query){mapping->query.clock, mapping->query.flags, mapping->values[row], epoch_of_row(mapping, row)},
        &found);
    if (found.count == 1 && !found.snapped && !needs_positions(out))
        return found.items[0];
    PUT(code, found.count == 1 ? TL_OK : found.count == 0 ? TL_NOT_RECORDED : TL_AMBIGUOUS);
    put_position(out, row,
                 found.count == 1 ? (struct tl_position[]){tl_describe_found(&mapping->lookup, &found, 0)} : &NOWHERE);
    return TL_UNKNOWN;
}

/* Places */

/* Frames that no other epoch in question has, each with a record of its own. Zeroed, there are none. */
struct shortcut {
    int64_t first_frame;
    uint64_t count;
    const struct tl_frame *records;
    int64_t asked_epoch, offset_us; /* The second is from a session time to a place. */
    bool is_kept;                   /* The records last as long as the timeline, and not only until the next lookup. */
};

static bool has_any_of(const struct tl_epoch_row *epoch, int64_t asked_epoch, int64_t first_frame, int64_t last_frame)
{
    return (asked_epoch == TL_ANY_EPOCH || asked_epoch == epoch->number) && epoch->frames > 0 &&
           epoch->first.frame <= last_frame && first_frame <= epoch->last.frame;
}

static struct shortcut shortcut_at(struct tl_lookup *lookup, int64_t asked_epoch, int64_t frame)
{
    const struct tl_timeline *timeline = lookup->timeline;
    size_t count = tl_epoch_count(timeline);
    size_t own = 0;
    while (own < count && !has_any_of(tl_epoch_row(timeline, own), asked_epoch, frame, frame))
        own++;
    const struct tl_epoch_row *epoch = tl_epoch_row(timeline, own);
    tl_frames records = own < count ? tl_consecutive_frames(lookup, epoch, frame) : (tl_frames){0};
    if (records.count == 0)
        return (struct shortcut){0};

    int64_t first = records.items[0].frame;
    for (size_t i = 0; i < count; i++) {
        if (i != own && has_any_of(tl_epoch_row(timeline, i), asked_epoch, first, first + (int64_t)records.count - 1))
            return (struct shortcut){0};
    }
    return (struct shortcut){first,
                             records.count,
                             records.items,
                             asked_epoch,
                             epoch->place - epoch->from_us,
                             records.items != lookup->records.items};
}

/* Frames in no order would each wait for memory. So the record of a frame that leaves its chunk is first only asked
 * for, and is read at the end. */
static void find_frames(struct mapping *mapping, size_t first, size_t count, int64_t *places)
{
    const int64_t *frames = mapping->values + first;
    const int64_t *epochs = mapping->epochs != NULL ? mapping->epochs + first : NULL;
    struct {
        int64_t *place;
        const struct tl_frame *record;
    } awaited[BLOCK];
    size_t awaited_count = 0;
    struct shortcut way = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t asked_epoch = epochs != NULL ? epochs[i] : TL_ANY_EPOCH;
        if ((uint64_t)frames[i] - (uint64_t)way.first_frame < way.count && asked_epoch == way.asked_epoch) {
            places[i] = way.records[frames[i] - way.first_frame].session_us + way.offset_us;
            continue;
        }
        way = shortcut_at(&mapping->lookup, asked_epoch, frames[i]);
        if (way.count == 0) {
            places[i] = seek(mapping, first + i);
            continue;
        }
        const struct tl_frame *record = &way.records[frames[i] - way.first_frame];
        places[i] = way.offset_us + (way.is_kept ? 0 : record->session_us);
        if (way.is_kept) {
            __builtin_prefetch(record);
            awaited[awaited_count].place = &places[i];
            awaited[awaited_count++].record = record;
        }
    }
    for (size_t i = 0; i < awaited_count; i++)
        *awaited[i].place += awaited[i].record->session_us;
}

/* Columns */

/* Places, both ends included, that share a state and an anchor, and are all official or all not. */
struct line {
    int64_t from, to;
    const struct tl_state *state;
    const struct tl_epoch_row *epoch;
    int64_t utc_offset_us; /* Or TL_UNKNOWN. */
    bool is_superseded;
};

static struct line line_at(const struct tl_timeline *timeline, int64_t place)
{
    const struct tl_state *state = tl_state_at(timeline, place);
    struct line line = {state->place, state != TL_LAST(timeline->states) ? state[1].place - 1 : INT64_MAX,
                        state,        tl_epoch_of(timeline, state),
                        TL_UNKNOWN,   tl_is_superseded(timeline, state, place)};
    if (tl_is_anchored(timeline, line.epoch)) {
        struct tl_reach reach = tl_reach_at(timeline, line.epoch, place);
        line.from = tl_max(line.from, reach.from);
        line.to = tl_min(line.to, reach.to);
        line.utc_offset_us = reach.offset_us;
    }
    int64_t last_kept = state->place + (tl_kept_up_to(timeline, place) - state->clock_us);
    if (tl_is_running(state) && line.is_superseded)
        line.from = tl_max(line.from, last_kept + 1);
    else if (tl_is_running(state))
        line.to = tl_min(line.to, last_kept);
    return line;
}

/* Fills in a column for a run of rows. `value` may use `i`, which counts them. */
#define FILL(column, value) \
    for (size_t i = 0, end = out->column != NULL ? count : 0; i < end; i++) \
    out->column[first + i] = (value)

static void put_line(struct mapping *mapping, struct line line, size_t first, size_t count, const int64_t *places)
{
    const struct tl_columns *out = &mapping->out;
    const struct tl_epoch_row *epoch = line.epoch;
    int64_t match_us = tl_match_at(mapping->lookup.timeline, line.state, places[0]);
    bool ticks = match_us != TL_UNKNOWN && tl_is_ticking(line.state);
    int64_t first_place = places[0];
    FILL(code, TL_OK);
    FILL(epoch, epoch->number);
    FILL(session_us, tl_session_at(epoch, places[i]));
    FILL(frame, mapping->query.clock == TL_BY_FRAME
                    ? mapping->values[first + i]
                    : tl_frame_at(&mapping->lookup, epoch, tl_session_at(epoch, places[i])));
    FILL(match_us, match_us + (ticks ? places[i] - first_place : 0));
    FILL(utc_us, line.utc_offset_us != TL_UNKNOWN ? places[i] + line.utc_offset_us : TL_UNKNOWN);
    FILL(recorded_us, tl_recorded_before(epoch, places[i]));
    FILL(phase, line.state->phase);
    FILL(paused, line.state->paused);
    FILL(superseded, line.is_superseded);
}

static void map_block(struct mapping *mapping, size_t first, size_t count)
{
    int64_t places[BLOCK];
    if (mapping->query.clock == TL_BY_FRAME && !needs_positions(&mapping->out)) {
        find_frames(mapping, first, count, places);
    } else {
        for (size_t i = 0; i < count; i++)
            places[i] = seek(mapping, first + i);
    }
    for (size_t i = 0, end = 1; i < count && !mapping->lookup.failed; i = end++) {
        if (places[i] == TL_UNKNOWN)
            continue;
        struct line line = line_at(mapping->lookup.timeline, places[i]);
        while (end < count && places[end] >= line.from && places[end] <= line.to)
            end++;
        put_line(mapping, line, first + i, end - i, places + i);
    }
}

bool tl_map_sized(const struct tl_timeline *timeline, enum tl_clock clock, const int64_t *values, const int64_t *epochs,
                  size_t count, unsigned flags, const struct tl_columns *columns, size_t size, struct tl_error *error)
{
    struct mapping mapping = {tl_lookup_for_seeks(timeline, error), {clock, flags & TL_SNAP}, values, epochs};
    tl_copy_sized(&mapping.out, sizeof mapping.out, columns, size);
    if (clock > TL_BY_RECORDED || (epochs != NULL && clock != TL_BY_FRAME && clock != TL_BY_SESSION))
        return tl_fail(error, TL_BAD_REQUEST,
                       "name one of enum tl_clock, and give epochs only with frames or session times");
    for (size_t first = 0; first < count && !mapping.lookup.failed; first += BLOCK)
        map_block(&mapping, first, count - first < BLOCK ? count - first : BLOCK);
    return tl_lookup_end(&mapping.lookup);
}
