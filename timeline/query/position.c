#include "timeline/query/position.h"

#include "timeline/model/anchors.h"
#include "timeline/model/cues.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

int64_t tl_match_time_of_moment(const struct tl_timeline *timeline, const struct tl_moment *moment)
{
    return moment->clock_us != TL_UNKNOWN ? moment->clock_us
                                          : tl_match_at(timeline, tl_state_at(timeline, moment->place), moment->place);
}

static void add_cues(struct tl_lookup *lookup, int64_t place, struct tl_position *position)
{
    const struct tl_timeline *timeline = lookup->timeline;
    const struct tl_scene *scene = tl_scene_at(timeline, place);
    const struct tl_setting *setting = tl_setting_of(timeline, scene);
    position->period = tl_label(timeline, scene->period.label);
    position->elapsed_us = position->period != NULL && position->match.us != TL_UNKNOWN
                               ? position->match.us - tl_match_time_of_moment(timeline, &scene->period)
                               : TL_UNKNOWN;
    position->hud.us = tl_hud_at(lookup, setting, place);
    position->hud_label = setting != NULL ? tl_label(timeline, setting->at.label) : NULL;
}

struct tl_position tl_describe_at_frame(struct tl_lookup *lookup, int64_t place, int64_t frame)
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
    add_cues(lookup, place, &position);
    return position;
}

struct tl_position tl_describe(struct tl_lookup *lookup, int64_t place)
{
    return tl_describe_at_frame(lookup, place, TL_UNKNOWN);
}
