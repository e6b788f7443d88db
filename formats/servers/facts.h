/* What a game server's log says about time and rounds, and nothing else. No fact has a player's name, id or words.
 *
 * Facts are only ever added. What they come to is for verdict.h to say, which may change its mind when more come.
 */
#pragma once

#include "base/array.h"
#include "base/time_text.h"
#include "formats/beside/source.h"

/* A service stores these numbers, so a new kind goes at the end. */
enum tl_fact_kind {
    TL_FACT_BEGAN, /* The first line, or the first after a break. */
    TL_FACT_BREAK, /* The last line before the server stopped. Its value is an enum tl_break. */
    TL_FACT_LOAD,  /* A map was loaded. */
    TL_FACT_MAP,   /* The map is another from here on. Its value counts from 1 among the names. */
    TL_FACT_TICK,
    TL_FACT_ROUND_START,
    TL_FACT_KILL,   /* One stands for those of the next minute. */
    TL_FACT_RESULT, /* Its value is a score, or TL_NO_SCORE. So it is with the next two. */
    TL_FACT_GAME_OVER,
    TL_FACT_BACKUP,
    TL_FACT_RELOADED, /* A backup, whose score may follow. */
    TL_FACT_MATCH_START,
    TL_FACT_WARM_UP, /* The latest start was no real one. */
    TL_FACT_LEFT,    /* The match that was going on is over, and no other has begun. */
    TL_FACT_FREEZE,
    TL_FACT_PLANT,
    TL_FACT_PAUSE, /* Its value is an enum tl_pause_cause, as with the next. */
    TL_FACT_UNPAUSE,
    TL_FACT_COMMAND,      /* An admin's wish. Its value is an enum tl_command. */
    TL_FACT_PLAY,         /* Somebody was hurt or healed, for the first time in as many milliseconds. */
    TL_FACT_ROUND_LENGTH, /* In milliseconds, or 0 for a round that has parts. */
    TL_FACT_SETTING,      /* The kinds from here on are the settings in their order, each in thousandths. */
};

enum tl_setting_name {
    TL_ROUND_TIME,
    TL_ROUND_TIME_DEFUSE,
    TL_ROUND_TIME_HOSTAGE,
    TL_FREEZE_TIME,
    TL_BOMB_TIME,
    TL_SERVER_SETTINGS
};
enum tl_break { TL_RESTARTED, TL_CLOCK_STEPPED, TL_IDLED };
enum tl_pause_cause {
    TL_BY_ADMIN = 1 << 0,
    TL_TACTICAL = 1 << 1,
    TL_TECHNICAL = 1 << 2,
    TL_AT_HALF_TIME = 1 << 3,
};
enum tl_command { TL_PAUSE_MATCH, TL_UNPAUSE_MATCH, TL_PAUSE_ENGINE, TL_UNPAUSE_ENGINE };
enum tl_server_game { TL_TEAM_FORTRESS, TL_GLOBAL_OFFENSIVE, TL_COUNTER_STRIKE_2 };

/* A score has the lower of its two numbers in its upper half, since teams change sides. */
enum { TL_NO_SCORE = -1, TL_SCORE_BITS = 16 };

static inline int32_t tl_rounds_in(int32_t score)
{
    return (score >> TL_SCORE_BITS) + (score & ((1 << TL_SCORE_BITS) - 1));
}

/* Lines are timed in whole seconds, and a timer may run a little over. */
#define TL_LOG_SLACK_US (2 * TL_SECOND_US)
/* No match goes on after a silence as long as this. */
#define TL_LONGEST_SILENCE_US TL_DAY_US

struct tl_fact {
    int64_t us; /* As UTC, or without a zone as the log has it. */
    int32_t value;
    int32_t kind; /* An enum tl_fact_kind, or one of the settings after those. */
};

struct tl_map_name {
    char text[64];
};

/* Where the reading of lines stands. These are all numbers of one size, since a service stores them as such. */
struct tl_log_state {
    int64_t source;     /* A hash of the first line, which tells this log from another server's. 0 before that line. */
    int64_t file;       /* The same for the latest file. */
    int64_t latest_us;  /* Of the latest line. */
    int64_t stepped_us; /* How far the server's clock has been set back in all. */
    int64_t game, map;
    int64_t is_closed, is_reloading, has_pause_lines;
    int64_t play_us;       /* When somebody was last hurt or healed. */
    int64_t tick_us, tick; /* The latest that is known, which may be no fact. tick_us is 0 if none is. */
    int64_t kept_tick_us, kept_tick;
    int64_t matches_before; /* Those whose facts have been dropped. */
};

struct tl_facts {
    TL_ARRAY(struct tl_fact) list;
    TL_ARRAY(struct tl_map_name) maps;
    struct tl_log_state state;
};

static inline void tl_facts_release(struct tl_facts *facts)
{
    TL_RELEASE(facts->list);
    TL_RELEASE(facts->maps);
}

/* It is empty for 0, which is a map that the log has not named. */
static inline const char *tl_name_of_map(const struct tl_facts *facts, int64_t map)
{
    return map > 0 && (size_t)map <= facts->maps.count ? facts->maps.items[map - 1].text : "";
}

static inline struct tl_log_source tl_source_of_facts(const struct tl_facts *facts)
{
    return (struct tl_log_source){facts->state.source, facts->state.file,
                                  facts->state.latest_us + facts->state.stepped_us};
}

/* Adds one at the latest line's time. False if memory runs out. */
static inline bool tl_add_fact(struct tl_facts *facts, int32_t kind, int32_t value)
{
    return TL_PUSH(facts->list, (struct tl_fact){facts->state.latest_us, value, kind});
}
