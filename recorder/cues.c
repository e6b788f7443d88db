#include "recorder/cues.h"

#include "timeline/model/stretches.h"

const struct tl_recent_cue *tl_top_cue(const struct tl_recent_cues *cues)
{
    return cues->count > 0 ? &cues->items[cues->top % TL_RECENT_CUES] : NULL;
}

static struct tl_recent_cue cue_of(struct tl_setting setting, int64_t number, int64_t lead_us, const char *label)
{
    struct tl_recent_cue cue = {setting, number, lead_us};
    if (label != NULL)
        memcpy(cue.label, label, strlen(label) + 1);
    return cue;
}

static void push(struct tl_recent_cues *cues, struct tl_recent_cue cue)
{
    cues->items[++cues->top % TL_RECENT_CUES] = cue;
    cues->count += cues->count < TL_RECENT_CUES;
}

static void take_back(struct tl_recent_cues *cues, int64_t match_us)
{
    for (; cues->count > 0 && tl_top_cue(cues)->setting.at.clock_us >= match_us; cues->top--)
        cues->count--;
}

void tl_game_cues_add_period(struct tl_game_cues *cues, struct tl_moment now, const char *label)
{
    push(&cues->periods, cue_of((struct tl_setting){now}, 0, 0, label));
}

void tl_game_cues_add_setting(struct tl_game_cues *cues, struct tl_moment now, int64_t lead_us,
                              const struct tl_record *record)
{
    struct tl_setting setting = {now, record->hud.us, {record->hud_runs, record->hud_by}};
    cues->last_setting = cue_of(setting, cues->last_setting.number + 1, lead_us, record->hud_label);
    push(&cues->settings, cues->last_setting);
}

void tl_game_cues_set_clock(struct tl_game_cues *cues, struct tl_moment before, const struct tl_entry *event)
{
    if (event->kind == TL_KIND_RESTART)
        cues->periods.count = cues->settings.count = 0;
    if (before.clock_us == TL_UNKNOWN)
        cues->start_shift_us = event->value - before.wait_us;
    take_back(&cues->periods, event->value);
    take_back(&cues->settings, event->value);
    /* What the lead was at the restore's target is not known here. That of the setting in force is the nearest. */
    if (event->value < before.clock_us)
        cues->lead_us = cues->settings.count > 0 ? tl_top_cue(&cues->settings)->lead_us : 0;
}

static struct tl_recent_cue recalled(struct tl_lookup *lookup, int32_t index)
{
    const struct tl_setting *setting = &lookup->timeline->settings.items[index];
    int64_t lead_us = tl_logic_lead_of(lookup, setting);
    return cue_of(*setting, index + 1, lead_us != TL_UNKNOWN ? lead_us : 0,
                  tl_label(lookup->timeline, setting->at.label));
}

bool tl_game_cues_recall(struct tl_game_cues *cues, const struct tl_timeline *timeline, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    int64_t now = tl_last_place(&timeline->epoch);
    for (size_t i = 0; i < timeline->periods.count; i++)
        tl_game_cues_add_period(cues, timeline->periods.items[i], tl_label(timeline, timeline->periods.items[i].label));

    /* The stack of settings is linked from its top, so the ring is filled downward. */
    struct tl_recent_cues *settings = &cues->settings;
    int32_t index = tl_scene_at(timeline, now)->setting;
    for (; index != TL_NO_SETTING && settings->count < TL_RECENT_CUES; index = timeline->settings.items[index].previous)
        settings->items[(settings->top - settings->count++) % TL_RECENT_CUES] = recalled(&lookup, index);
    if (timeline->settings.count > 0)
        cues->last_setting = recalled(&lookup, (int32_t)timeline->settings.count - 1);

    int64_t lead_us = tl_logic_lead(&lookup, now);
    cues->lead_us = lead_us != TL_UNKNOWN ? lead_us : 0;
    cues->start_shift_us = timeline->start_us - timeline->lobby_wait_us;
    return tl_lookup_end(&lookup);
}

int64_t tl_game_hud(const struct tl_game_cues *cues, struct tl_moment now, int64_t lead_us)
{
    const struct tl_recent_cue *cue = tl_top_cue(&cues->settings);
    if (cue == NULL)
        return TL_UNKNOWN;
    int64_t by_us = tl_time_since(&cue->setting.at, now, cues->start_shift_us);
    return tl_hud_moved(&cue->setting, by_us + (cue->setting.pace.by == TL_HUD_BY_FRAMES ? lead_us - cue->lead_us : 0));
}
