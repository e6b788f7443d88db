/* Where the reading of a Source-engine server's log stands, and the calls by which a game's lines become records.
 *
 * A log holds one match after another. Each reaches from the line after the last one's end to its own. All of them are
 * followed, so that they can be listed, but only the one that was picked gives records.
 */
#pragma once

#include "formats/games/game.h"

/* What begins afresh with each match. */
struct tl_server_match {
    bool is_open; /* It has had a line. */
    bool has_started, saw_match_start;
    int64_t origin_us, start_us; /* As UTC, or without a zone as the log has them. */
    int64_t round, rounds_decided;
    bool is_in_round, is_frozen, is_paused, is_reloading;
    int64_t paused_at_us;

    /* Counter-Strike's pause waits for a freeze period. */
    bool wants_pause;
    const char *pause_label;
    int64_t timer_ends_us; /* 0 if no timer runs. */

    int64_t round_began_us; /* On the match clock. */
    bool has_mini_rounds;
};

/* Counter-Strike's settings that matter here. */
enum { TL_ROUND_TIME, TL_ROUND_TIME_DEFUSE, TL_ROUND_TIME_HOSTAGE, TL_FREEZE_TIME, TL_BOMB_TIME, TL_SERVER_SETTINGS };

/* Zeroed but for `reading`, it is at the log's beginning. */
struct tl_server_log {
    struct tl_reading *reading;
    struct tl_error *error;
    int64_t line, now_us;
    int64_t ended; /* How many matches have. */
    struct tl_server_match match;

    bool is_counter_strike, has_new_ids, has_match_status;
    char map[64];
    int64_t settings[TL_SERVER_SETTINGS]; /* In millionths of their unit, or 0. */
};

static inline bool tl_is_picked(const struct tl_server_log *log)
{
    return log->ended + 1 == tl_max(log->reading->adapter.options.pick, 1);
}

/* Adds a record at the current line's time, if the match is the picked one. Its arguments are the record's fields. */
#define TL_LOG(log, ...) tl_log_record(log, (struct tl_record){__VA_ARGS__})
bool tl_log_record(struct tl_server_log *log, struct tl_record record);
#define TL_LOG_WARNING(log, ...) (tl_is_picked(log) ? tl_warn((log)->reading, __VA_ARGS__) : (void)0)

/* Begins the first round. All before it in the match becomes lobby. */
bool tl_log_start(struct tl_server_log *log);
/* Begins the round after those that are decided, unless that one is under way. */
bool tl_log_round(struct tl_server_log *log);
struct tl_text tl_round_label(int64_t round);
bool tl_log_pause(struct tl_server_log *log, bool pauses, const char *label);
bool tl_log_end(struct tl_server_log *log);
/* Adds the current match to the reading's list, and gives the reading its tags if it is the picked one. */
void tl_list_match(const struct tl_server_log *log, bool has_ended);
void tl_tag_match(const struct tl_server_log *log);

/* Takes a map's name up to its closing quote. */
void tl_log_map(struct tl_server_log *log, struct tl_slice text);

/* For a line that begins with a player, what follows that player. Otherwise it is empty. */
struct tl_slice tl_action_of(struct tl_slice text);
