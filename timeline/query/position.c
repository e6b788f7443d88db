#include "timeline/query/position.h"

#include "timeline/model/anchors.h"
#include "timeline/model/cues.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

static int64_t elapsed_in(const struct tl_timeline *timeline, const struct tl_moment *period, int64_t match_us)
{
    if (tl_label(timeline, period->label) == NULL || match_us == TL_UNKNOWN)
        return TL_UNKNOWN;
    return match_us - tl_period_begins(timeline, period);
}

struct tl_position tl_describe_at_frame(struct tl_lookup *lookup, int64_t place, int64_t frame)
{
    const struct tl_timeline *timeline = lookup->timeline;
    const struct tl_state *state = tl_state_at(timeline, place);
    const struct tl_epoch_row *epoch = tl_epoch_of(timeline, state);
    const struct tl_scene *scene = tl_scene_at(timeline, place);
    const struct tl_setting *setting = tl_setting_of(timeline, scene);
    int64_t session_us = tl_session_at(epoch, place);
    int64_t match_us = tl_match_at(timeline, state, place);
    bool superseded = tl_is_superseded(timeline, state, place);
    bool has_logic = state->phase != TL_LOBBY && !superseded && match_us != TL_UNKNOWN;
    frame = frame != TL_UNKNOWN ? frame : tl_frame_at(lookup, epoch, session_us);
    struct tl_neighbours near = tl_around_frame(lookup, epoch, frame);
    return (struct tl_position){
        .instant = {epoch->number, {session_us}},
        .frame = frame,
        .match = {match_us},
        .logic = {has_logic ? tl_logic_at(lookup, place, match_us) : TL_UNKNOWN},
        .utc = {tl_utc_at(timeline, epoch, place)},
        .phase = (enum tl_phase)state->phase,
        .paused = state->paused,
        .superseded = superseded,
        .recorded_frame = near.before.frame,
        .next_frame = near.after.frame,
        .recorded_us = tl_recorded_before(epoch, place),
        .period = tl_label(timeline, scene->period.label),
        .elapsed_us = elapsed_in(timeline, &scene->period, match_us),
        .hud = {tl_hud_at(lookup, setting, place)},
        .hud_label = setting != NULL ? tl_label(timeline, setting->at.label) : NULL,
    };
}

struct tl_position tl_describe(struct tl_lookup *lookup, int64_t place)
{
    return tl_describe_at_frame(lookup, place, TL_UNKNOWN);
}
