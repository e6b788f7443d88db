/* The period and the HUD clock on the game's side, where the timeline is out of reach and nothing may be allocated.
 * They let it drop a report of the clock that is no news, and fill a snapshot. The rules are the timeline's
 * (model/cues.h).
 */
#pragma once

#include "timeline/model/cues.h"

/* A restore that takes back more cues of a kind than this leaves none in force here, until the game gives the next. */
enum { TL_RECENT_CUES = 32 };

struct tl_recent_cue {
    struct tl_setting setting; /* A period has only `at`. */
    int64_t number, lead_us;
    char label[TL_MAX_LABEL + 1];
};

/* The top of a stack of cues, in a ring. */
struct tl_recent_cues {
    struct tl_recent_cue items[TL_RECENT_CUES];
    size_t top, count;
};

/* Zeroed, it has no cues. */
struct tl_game_cues {
    struct tl_recent_cues periods, settings;
    struct tl_recent_cue last_setting; /* The last that was stored, in force or not, if its `number` is not 0. */
    int64_t start_shift_us;            /* As in tl_time_since. */
    int64_t lead_us;                   /* How far logic time was ahead of match time as the latest state began. */
};

/* NULL if there is none in force. */
const struct tl_recent_cue *tl_top_cue(const struct tl_recent_cues *cues);

void tl_game_cues_add_period(struct tl_game_cues *cues, struct tl_moment now, const char *label);
/* `record` has all of its HUD fields. `lead_us` is how far logic time is ahead of match time now. */
void tl_game_cues_add_setting(struct tl_game_cues *cues, struct tl_moment now, int64_t lead_us,
                              const struct tl_record *record);
/* For an event that sets the match clock. `before` is the moment just before it. */
void tl_game_cues_set_clock(struct tl_game_cues *cues, struct tl_moment before, const struct tl_entry *event);
/* Takes over those of a timeline that an earlier recorder left. */
bool tl_game_cues_recall(struct tl_game_cues *cues, const struct tl_timeline *timeline, struct tl_error *error);

/* What the HUD clock reads, or TL_UNKNOWN. */
int64_t tl_game_hud(const struct tl_game_cues *cues, struct tl_moment now, int64_t lead_us);
