/* Many seeks in one call, each described only as far as the caller's columns ask. */
#include "base/error.h"
#include "base/sized.h"
#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/query/seek.h"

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

/* The columns that need neither logic time nor cues. tests/timeline/query/test_map.c holds them equal to a position's.
 */
static void put_place(struct tl_lookup *lookup, const struct tl_columns *out, size_t row, const struct tl_places *found)
{
    const struct tl_timeline *timeline = lookup->timeline;
    int64_t place = found->items[0];
    const struct tl_state *state = tl_state_at(timeline, place);
    const struct tl_epoch_row *epoch = tl_epoch_of(timeline, state);
    PUT(epoch, epoch->number);
    PUT(session_us, tl_session_at(epoch, place));
    PUT(frame, found->query.clock == TL_BY_FRAME ? found->query.value
                                                 : tl_frame_at(lookup, epoch, tl_session_at(epoch, place)));
    PUT(match_us, tl_match_at(timeline, state, place));
    PUT(utc_us, tl_utc_at(timeline, epoch, place));
    PUT(recorded_us, tl_recorded_before(epoch, place));
    PUT(phase, state->phase);
    PUT(paused, state->paused);
    PUT(superseded, tl_is_superseded(timeline, state, place));
}

bool tl_map_sized(const struct tl_timeline *timeline, enum tl_clock clock, const int64_t *values, const int64_t *epochs,
                  size_t count, unsigned flags, const struct tl_columns *columns, size_t size, struct tl_error *error)
{
    struct tl_columns all = {0};
    const struct tl_columns *out = &all;
    tl_copy_sized(&all, sizeof all, columns, size);
    if (clock > TL_BY_RECORDED || (epochs != NULL && clock != TL_BY_FRAME && clock != TL_BY_SESSION))
        return tl_fail(error, TL_BAD_REQUEST,
                       "name one of enum tl_clock, and give epochs only with frames or session times");
    bool needs_position = all.logic_us != NULL || all.elapsed_us != NULL || all.hud_us != NULL || all.period != NULL ||
                          all.hud_label != NULL;
    struct tl_lookup lookup = tl_lookup_for_seeks(timeline, error);
    struct tl_places found;
    for (size_t row = 0; row < count && !lookup.failed; row++) {
        tl_find(&lookup,
                (struct tl_query){clock, flags & TL_SNAP, values[row], epochs != NULL ? epochs[row] : TL_ANY_EPOCH},
                &found);
        PUT(code, found.count == 1 ? TL_OK : found.count == 0 ? TL_NOT_RECORDED : TL_AMBIGUOUS);
        if (found.count != 1)
            put_position(out, row, &NOWHERE);
        else if (needs_position)
            put_position(out, row, (struct tl_position[]){tl_describe_found(&lookup, &found, 0)});
        else
            put_place(&lookup, out, row, &found);
    }
    return tl_lookup_end(&lookup);
}
