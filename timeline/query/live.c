#include "timeline/query/live.h"

#include "timeline/model/cues.h"
#include "timeline/model/states.h"

/* No batch arrives before its last record was made, so the quickest so far ties the two clocks together. */
struct tl_arrival tl_next_arrival(struct tl_arrival last, const struct tl_epoch_row *before,
                                  const struct tl_epoch_row *after, int64_t now_us)
{
    enum { US_PER_US_OF_DRIFT = 5000 };
    /* Further behind than this, one of the clocks has more likely stepped or stood still. */
    static const int64_t MOST_BEHIND_US = 5 * TL_SECOND_US;
    if (before == NULL || before->number != after->number)
        return (struct tl_arrival){now_us, now_us};
    int64_t latest_us = last.latest_us + after->to_us - before->to_us + (now_us - last.at_us) / US_PER_US_OF_DRIFT + 1;
    return (struct tl_arrival){now_us, now_us - latest_us > MOST_BEHIND_US ? now_us : tl_min(latest_us, now_us)};
}

struct tl_live_cursor tl_live_cursor_at(const struct tl_timeline *timeline, int64_t latest_us, int64_t at_us)
{
    if (at_us >= latest_us)
        return (struct tl_live_cursor){timeline->states.count, timeline->scenes.count};
    int64_t place = tl_max(tl_last_place(&timeline->epoch) - (latest_us - at_us), 0);
    size_t scenes = TL_RANK(timeline->scenes, place, place);
    return (struct tl_live_cursor){(size_t)(tl_state_at(timeline, place) - timeline->states.items),
                                   scenes - (scenes > 0)};
}

struct tl_live_cursor tl_live_cursor_after(const struct tl_timeline *timeline, size_t states, int64_t place,
                                           size_t most)
{
    struct tl_live_cursor cursor = {states, TL_RANK(timeline->scenes, place, place)};
    if (cursor.state + most < timeline->states.count)
        cursor.state = timeline->states.count - most;
    if (cursor.scene + most < timeline->scenes.count)
        cursor.scene = timeline->scenes.count - most;
    return cursor;
}

static void add_cues(struct tl_lookup *lookup, const struct tl_state *state, int64_t place, struct tl_live_state *live)
{
    const struct tl_timeline *timeline = lookup->timeline;
    const struct tl_scene *scene = tl_scene_at(timeline, place);
    const struct tl_setting *setting = tl_setting_of(timeline, scene);
    live->period = tl_label(timeline, scene->period.label);
    live->hud_us = tl_hud_at(lookup, setting, place);
    live->hud_setting = setting != NULL ? scene->setting : TL_UNKNOWN;
    live->hud_label = setting != NULL ? tl_label(timeline, setting->at.label) : NULL;
    live->hud_runs = setting != NULL ? setting->pace.runs : TL_HUD_RUNS_AS_BEFORE;
    live->hud_paused = !tl_is_ticking(state);
}

static struct tl_live_state live_state(struct tl_lookup *lookup, const struct tl_state *state, int64_t place,
                                       int64_t latest_us)
{
    const struct tl_timeline *timeline = lookup->timeline;
    const struct tl_state *last = TL_LAST(timeline->states);
    const struct tl_epoch_row *epoch = tl_epoch_of(timeline, state);
    int64_t last_place = tl_last_place(&timeline->epoch);

    bool started = timeline->start != TL_UNKNOWN && state->phase != TL_LOBBY;
    struct tl_snapshot snapshot = {.server = {latest_us - (last_place - place)},
                                   .frame = tl_frame_at(lookup, epoch, tl_session_at(epoch, place)),
                                   .match = {started ? tl_clock_at(state, place) : 0},
                                   .restores = timeline->restores,
                                   .paused = !tl_is_running(state)};
    for (const struct tl_state *later = last; later > state; later--)
        snapshot.restores -= later->is_restore;
    struct tl_live_state live = {snapshot, state->phase,
                                 tl_label(timeline, state->paused ? state->pause_label : state->label), epoch->number};
    add_cues(lookup, state, place, &live);
    return live;
}

bool tl_next_live_change(struct tl_lookup *lookup, struct tl_live_cursor *cursor, int64_t latest_us,
                         struct tl_live_state *change)
{
    const struct tl_timeline *timeline = lookup->timeline;
    if (cursor->state >= timeline->states.count && cursor->scene >= timeline->scenes.count)
        return false;
    int64_t place = cursor->scene < timeline->scenes.count ? timeline->scenes.items[cursor->scene].place : INT64_MAX;
    bool is_state = cursor->state < timeline->states.count && timeline->states.items[cursor->state].place <= place;
    const struct tl_state *state = is_state ? &timeline->states.items[cursor->state++] : tl_state_at(timeline, place);
    place = is_state ? state->place : place;
    /* The change shows the last scene of its instant, so the other scenes of that instant are skipped. */
    cursor->scene = (size_t)tl_max((int64_t)cursor->scene, (int64_t)TL_RANK(timeline->scenes, place, place));
    *change = live_state(lookup, state, place, latest_us);
    return true;
}

struct tl_live_state tl_latest_live_state(struct tl_lookup *lookup, int64_t latest_us)
{
    return live_state(lookup, TL_LAST(lookup->timeline->states), tl_last_place(&lookup->timeline->epoch), latest_us);
}
