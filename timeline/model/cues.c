#include "timeline/model/cues.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"
#include "timeline/model/entry.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

int64_t tl_period_key(const char *label)
{
    return (int64_t)(tl_hash_bytes(0, label, strlen(label)) >> 1);
}

const struct tl_scene *tl_scene_at(const struct tl_timeline *timeline, int64_t place)
{
    static const struct tl_scene BARE = {.setting = TL_NO_SETTING};
    size_t passed = TL_RANK(timeline->scenes, place, place);
    return passed > 0 ? &timeline->scenes.items[passed - 1] : &BARE;
}

static bool add_scene(struct tl_timeline *timeline, int64_t place, int32_t setting)
{
    assert(timeline->scenes.count == 0 || place >= TL_LAST(timeline->scenes)->place);
    struct tl_moment period = timeline->periods.count > 0 ? *TL_LAST(timeline->periods) : (struct tl_moment){0};
    return TL_PUSH(timeline->scenes, (struct tl_scene){place, period, setting});
}

/* A log may announce a period twice at once, and a game announces it again after a restore into it. */
static bool only_repeats(const struct tl_timeline *timeline, const struct tl_moment *last, const struct tl_moment *next)
{
    bool clock_was_set =
        TL_RANK(timeline->clock_sets, state, next->state) > TL_RANK(timeline->clock_sets, state, last->state);
    return tl_same_label(tl_label(timeline, last->label), tl_label(timeline, next->label)) &&
           (clock_was_set || last->place == next->place);
}

bool tl_cues_add_period(struct tl_timeline *timeline, struct tl_moment period)
{
    if (timeline->periods.count > 0 && only_repeats(timeline, TL_LAST(timeline->periods), &period))
        return true;
    int64_t key = tl_period_key(tl_label(timeline, period.label));
    if (!TL_PUSH(timeline->periods, period))
        return false;
    if (!tl_index_add(&timeline->period_index, (struct tl_range){key, key}))
        return false;
    return add_scene(timeline, period.place, tl_scene_at(timeline, period.place)->setting);
}

bool tl_cues_add_setting(struct tl_timeline *timeline, struct tl_setting setting)
{
    setting.previous = tl_scene_at(timeline, setting.at.place)->setting;
    return TL_PUSH(timeline->settings, setting) &&
           add_scene(timeline, setting.at.place, (int32_t)timeline->settings.count - 1);
}

/* A cue that was made in the lobby is never taken back: its match time is TL_UNKNOWN, which is below every value. */
bool tl_cues_take_back(struct tl_timeline *timeline, int64_t place, int64_t match_us)
{
    size_t periods = timeline->periods.count;
    int32_t in_force = tl_scene_at(timeline, place)->setting;
    int32_t setting = in_force;
    while (setting != TL_NO_SETTING && timeline->settings.items[setting].at.clock_us >= match_us)
        setting = timeline->settings.items[setting].previous;
    timeline->periods.count = TL_RANK(timeline->periods, clock_us, match_us - 1);
    tl_index_shorten(&timeline->period_index, timeline->periods.count);
    return (setting == in_force && periods == timeline->periods.count) || add_scene(timeline, place, setting);
}

void tl_cues_forget(struct tl_timeline *timeline)
{
    timeline->scenes.count = timeline->periods.count = 0;
    tl_index_shorten(&timeline->period_index, 0);
}

int64_t tl_logic_lead_of(struct tl_lookup *lookup, const struct tl_setting *setting)
{
    bool counts_frames = setting->pace.by == TL_HUD_BY_FRAMES && setting->at.clock_us != TL_UNKNOWN;
    return counts_frames ? tl_logic_lead(lookup, setting->at.place) : 0;
}

int64_t tl_hud_with_lead(struct tl_lookup *lookup, const struct tl_setting *setting, int64_t lead_us, int64_t place)
{
    const struct tl_timeline *timeline = lookup->timeline;
    const struct tl_state *state = tl_state_at(timeline, place);
    int64_t by_us =
        tl_time_since(&setting->at, tl_moment_at(state, place), timeline->start_us - timeline->lobby_wait_us);
    if (setting->pace.by == TL_HUD_BY_FRAMES && state->phase != TL_LOBBY) {
        bool has_logic = timeline->start != TL_UNKNOWN && !tl_is_superseded(timeline, state, place);
        int64_t lead_now_us = has_logic ? tl_logic_lead(lookup, place) : TL_UNKNOWN;
        if (lead_now_us == TL_UNKNOWN || lead_us == TL_UNKNOWN)
            return TL_UNKNOWN;
        by_us += lead_now_us - lead_us;
    }
    int64_t hud_us = tl_hud_moved(setting, by_us);
    return tl_in_range(hud_us) ? hud_us : TL_UNKNOWN;
}

int64_t tl_hud_at(struct tl_lookup *lookup, const struct tl_setting *setting, int64_t place)
{
    return setting != NULL ? tl_hud_with_lead(lookup, setting, tl_logic_lead_of(lookup, setting), place) : TL_UNKNOWN;
}
