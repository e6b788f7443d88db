/* Cues: periods, and settings of the HUD clock.
 *
 * At any instant one period and one setting are in force: the last of each that was made by then, and had not been
 * superseded by then. So each kind behaves as a stack. A new cue goes on top, and setting the match clock back takes
 * off those that were made at or after the new value. Each time that either top changes, a scene notes both. Scenes are
 * never taken back, which is how superseded play keeps its own cues. Only a restart forgets them.
 *
 * `periods` is the stack of periods, and so at the end has just the official ones. The stack of settings is linked
 * through `previous`.
 */
#pragma once

#include "timeline/model/lookup.h"

/* What `period_index` knows a label by. */
int64_t tl_period_key(const char *label);

/* These three work at the latest instant. They are false if memory runs out, which spoils the timeline. */

/* A period that only repeats the one in force is ignored. */
bool tl_cues_add_period(struct tl_timeline *timeline, struct tl_moment period);
bool tl_cues_add_setting(struct tl_timeline *timeline, struct tl_setting setting);
/* Takes back the cues that were made at or after `match_us`, because the match clock is set to that. */
bool tl_cues_take_back(struct tl_timeline *timeline, int64_t place, int64_t match_us);

void tl_cues_forget(struct tl_timeline *timeline);

/* Before the first scene, it gives one that has no cues. */
const struct tl_scene *tl_scene_at(const struct tl_timeline *timeline, int64_t place);

/* NULL if the scene has none. */
static inline const struct tl_setting *tl_setting_of(const struct tl_timeline *timeline, const struct tl_scene *scene)
{
    return scene->setting != TL_NO_SETTING ? &timeline->settings.items[scene->setting] : NULL;
}

/* The match time from which a period's `elapsed_us` counts, in a match that has started. A period goes by the order of
 * records, so one of the lobby stays there, even at the instant of the start. */
static inline int64_t tl_period_begins(const struct tl_timeline *timeline, const struct tl_moment *period)
{
    return period->clock_us != TL_UNKNOWN ? period->clock_us : period->wait_us - timeline->lobby_wait_us;
}

/* The time that has moved a setting: from when it was made until `now`, unpaused in the lobby and then on the match
 * clock. `start_shift_us` joins those two. It is what the start set the match clock to, less the unpaused time before
 * it.
 */
static inline int64_t tl_time_since(const struct tl_moment *then, struct tl_moment now, int64_t start_shift_us)
{
    if (now.clock_us == TL_UNKNOWN)
        return now.wait_us - then->wait_us;
    return now.clock_us - (then->clock_us != TL_UNKNOWN ? then->clock_us : then->wait_us + start_shift_us);
}

/* What a setting reads once that much time has moved it. A countdown stops at 0, and one that is set below 0 stays. */
static inline int64_t tl_hud_moved(const struct tl_setting *setting, int64_t by_us)
{
    if (setting->pace.runs == TL_HUD_DOWN)
        return tl_max(tl_min(setting->value_us, 0), setting->value_us - by_us);
    return setting->value_us + (setting->pace.runs == TL_HUD_UP ? by_us : 0);
}

/* For a setting by frames: how far logic time had run ahead of match time when it was made. It may read a chunk, so a
 * caller that takes many readings of one setting asks once.
 */
int64_t tl_logic_lead_of(struct tl_lookup *lookup, const struct tl_setting *setting);
/* The reading at a place where the setting is in force, or TL_UNKNOWN. `lead_us` is what tl_logic_lead_of gave. */
int64_t tl_hud_with_lead(struct tl_lookup *lookup, const struct tl_setting *setting, int64_t lead_us, int64_t place);
/* tl_logic_lead_of and tl_hud_with_lead in one call, for a single reading. The setting may be NULL. */
int64_t tl_hud_at(struct tl_lookup *lookup, const struct tl_setting *setting, int64_t place);
