/* A round is a freeze period, Round_Start and a result. It lasts until the next freeze period. The match starts at the
 * last Match_Start before Game Over, so each of those is a restart.
 */
#include "formats/games/counter_strike.h"

#include <inttypes.h>
#include <string.h>

#include "formats/text/cells.h"
#include "timeline/ingest/restore.h"

enum { USUAL_BOMB_S = 40, MOST_ROUNDS = 10000 };
static const int64_t MOST_SETTING = 100000 * TL_SECOND_US;

bool tl_is_counter_strike_line(struct tl_slice text)
{
    return tl_slice_is(text, "Starting Freeze period") || tl_accept(&text, "World triggered \"Match_Start\"") ||
           tl_accept(&text, "\"mp_c4timer\" = ") || tl_accept(&text, "Game Over: ") ||
           (tl_accept(&text, "Log file started ") && (tl_has_part(text, "csgo\")"))) ||
           (tl_accept(&text, "Team \"") && tl_has_part(text, "\" triggered \"SFUI_Notice_"));
}

/* "name" = "value", or server_cvar: "name" "value". A player's line has more after it, whatever the player is called.
 */
static void read_setting(struct tl_server_log *log, struct tl_slice text)
{
    static const char *const NAMES[] = {[TL_ROUND_TIME] = "roundtime",
                                        [TL_ROUND_TIME_DEFUSE] = "roundtime_defuse",
                                        [TL_ROUND_TIME_HOSTAGE] = "roundtime_hostage",
                                        [TL_FREEZE_TIME] = "freezetime",
                                        [TL_BOMB_TIME] = "c4timer"};
    const char *between = tl_accept(&text, "server_cvar: ") ? " \"" : " = \"";
    if (!tl_accept(&text, "\"mp_"))
        return;
    struct tl_slice name = tl_take_until(&text, '"');
    int64_t value;
    if (!tl_accept(&text, between) || !tl_read_decimal(tl_take_until(&text, '"'), 6, &value, NULL) || text.length > 0 ||
        value < 0 || value > MOST_SETTING)
        return;
    for (size_t i = 0; i < TL_COUNT(NAMES); i++)
        log->settings[i] = tl_slice_is(name, NAMES[i]) ? value : log->settings[i];
}

/* The game drops the fraction of a second: 1.92 minutes are 1:55. It is 0 if the log has not said. */
static int64_t round_time_us(const struct tl_server_log *log)
{
    int64_t special = log->settings[strncmp(log->map, "cs_", 3) == 0 ? TL_ROUND_TIME_HOSTAGE : TL_ROUND_TIME_DEFUSE];
    return (special > 0 ? special : log->settings[TL_ROUND_TIME]) * 60 / TL_SECOND_US * TL_SECOND_US;
}

/* Without the round's length, a timer that was set before would go on showing, so then there is none at all. */
static bool set_timer(struct tl_server_log *log, const char *label, int64_t value_us, enum tl_hud_runs runs)
{
    if (round_time_us(log) == 0)
        return true;
    log->match.timer_ends_us = runs == TL_HUD_DOWN ? log->now_us + value_us : 0;
    return TL_LOG(log, TL_HAS_HUD, .hud = {value_us}, .hud_runs = runs, .hud_label = label, .hud_exact = true);
}

static bool hold(struct tl_server_log *log)
{
    struct tl_server_match *match = &log->match;
    int64_t freeze_us = log->settings[TL_FREEZE_TIME];
    match->is_frozen = true;
    match->is_in_round = false;
    return (freeze_us > 0 ? set_timer(log, "freeze", freeze_us, TL_HUD_DOWN)
                          : set_timer(log, "round", round_time_us(log), TL_HUD_STILL)) &&
           tl_log_pause(log, match->wants_pause, match->pause_label);
}

/* A backup takes the match back to the round after those that stand. */
static bool reload(struct tl_server_log *log)
{
    struct tl_server_match *match = &log->match;
    struct tl_text label = tl_round_label(match->rounds_decided + 1);
    bool was_played = !tl_is_picked(log) ||
                      tl_match_time_of_period(log->reading->batch.draft, label.text, &(struct tl_match_time){0}, NULL);
    match->is_reloading = false;
    if (!was_played && match->rounds_decided > match->round)
        TL_LOG_WARNING(
            log, "rounds_missing",
            "a backup of %s was loaded, but the rounds before it are not all in this match, so its duration lacks them",
            label.text);
    match->round = was_played ? match->rounds_decided + 1 : 0;
    return (was_played ? TL_LOG(log, .event = TL_RESTORE, .to_period = label.text) : tl_log_round(log)) && hold(log);
}

static bool freeze(struct tl_server_log *log)
{
    if (!log->match.has_started)
        return true;
    if (log->match.is_reloading)
        return log->has_match_status || reload(log);
    return tl_log_round(log) && hold(log);
}

/* A stray one follows a match's end. In a log that begins in mid-match, the first is the best start there is. */
static bool begin_play(struct tl_server_log *log)
{
    struct tl_server_match *match = &log->match;
    if (!match->has_started && log->ended > 0)
        return true;
    bool ok = (match->has_started || tl_log_start(log)) && (!match->is_reloading || reload(log)) && tl_log_round(log);
    match->is_in_round = true;
    match->is_frozen = match->wants_pause = false;
    return ok && tl_log_pause(log, false, NULL) && set_timer(log, "round", round_time_us(log), TL_HUD_DOWN);
}

/* Takes two numbers, such as (CT "3") (T "1") or 13:7, each after its opening and before its closing. */
static bool read_score(struct tl_slice text, const char *first, const char *second, const char *closings, int64_t *sum)
{
    int64_t a;
    int64_t b;
    bool ok = tl_pass_to(&text, first) && tl_read_integer(tl_take_until(&text, closings[0]), &a, NULL) &&
              tl_pass_to(&text, second) && tl_read_integer(tl_take_until(&text, closings[1]), &b, NULL) && a >= 0 &&
              b >= 0 && a + b < MOST_ROUNDS;
    *sum = ok ? a + b : *sum;
    return ok;
}

/* The score counts the rounds, so the draw that comes with a backup is none. */
static bool decide_round(struct tl_server_log *log, struct tl_slice text)
{
    struct tl_server_match *match = &log->match;
    bool was_in_round = match->is_in_round;
    if (!read_score(text, "(CT \"", "(T \"", "\"\"", &match->rounds_decided) && was_in_round)
        match->rounds_decided = match->round;
    match->is_in_round = false;
    return !was_in_round || match->timer_ends_us == 0 ||
           set_timer(log, NULL, tl_max(0, match->timer_ends_us - log->now_us), TL_HUD_STILL);
}

static bool call_pause(struct tl_server_log *log, bool pauses, struct tl_slice cause)
{
    struct tl_server_match *match = &log->match;
    match->wants_pause = pauses;
    match->pause_label = tl_has_part(cause, "TimeOut")    ? "tactical"
                         : tl_has_part(cause, "halftime") ? "halftime"
                                                          : NULL;
    return (pauses && !match->is_frozen) || tl_log_pause(log, pauses, match->pause_label);
}

/* An older server logs only an admin's command. Semicolons part commands, except inside quotes. */
static bool read_commands(struct tl_server_log *log, struct tl_slice text)
{
    const char *end = text.at + text.length - 1; /* Its closing quote. */
    bool is_quoted = false;
    for (const char *start = text.at, *at = start; text.length > 0 && at <= end; at++) {
        if (at < end && (*at != ';' || is_quoted)) {
            is_quoted ^= *at == '"';
            continue;
        }
        struct tl_slice command = tl_trim((struct tl_slice){start, (size_t)(at - start)});
        struct tl_slice name = tl_take_until(&command, ' ');
        bool pauses = tl_slice_is(name, "mp_pause_match");
        if ((pauses || tl_slice_is(name, "mp_unpause_match")) && !call_pause(log, pauses, name))
            return false;
        start = at + 1;
    }
    return true;
}

static bool end_match(struct tl_server_log *log, struct tl_slice text)
{
    struct tl_server_match *match = &log->match;
    int64_t rounds = (int64_t)log->reading->batch.draft->periods.count;
    if (match->has_started && !match->saw_match_start)
        TL_LOG_WARNING(log, "no_start",
                       "the log begins after the match did, so the match is timed from its first round here");
    else if (match->has_started && read_score(text, " score ", "", ": ", &match->rounds_decided) &&
             match->rounds_decided != rounds)
        TL_LOG_WARNING(log, "rounds_differ",
                       "the final score counts %" PRId64 " rounds, and the log has %" PRId64
                       "; check the match's periods",
                       match->rounds_decided, rounds);
    return tl_log_end(log);
}

static bool read_world_event(struct tl_server_log *log, struct tl_slice text)
{
    struct tl_slice name = tl_take_until(&text, '"');
    if (tl_slice_is(name, "Match_Start")) {
        if (tl_accept(&text, " on \""))
            tl_log_map(log, text);
        log->match.saw_match_start = true;
        return tl_log_start(log) && hold(log);
    }
    log->match.is_reloading |= tl_slice_is(name, "Match_Reloaded") && log->match.has_started;
    if (tl_accept(&name, "SFUI_Notice_"))
        return decide_round(log, text);
    return !tl_slice_is(name, "Round_Start") || begin_play(log);
}

static bool read_status(struct tl_server_log *log, struct tl_slice text)
{
    int64_t rounds;
    log->has_match_status = true;
    if (!log->match.is_reloading || !tl_pass_to(&text, "\" RoundsPlayed: ") || !tl_read_integer(text, &rounds, NULL) ||
        rounds < 0 || rounds >= MOST_ROUNDS)
        return true;
    log->match.rounds_decided = rounds;
    return reload(log);
}

/* Nothing but the site may follow, or a player's name could stand for the event. */
static bool is_plant(struct tl_slice action)
{
    return tl_accept(&action, "triggered \"Planted_The_Bomb\"") &&
           (action.length == 0 || (tl_accept(&action, " at bombsite ") && action.length == 1));
}

bool tl_read_counter_strike_line(struct tl_server_log *log, struct tl_slice text)
{
    int64_t bomb_us = log->settings[TL_BOMB_TIME] > 0 ? log->settings[TL_BOMB_TIME] : USUAL_BOMB_S * TL_SECOND_US;
    read_setting(log, text);
    if (tl_accept(&text, "World triggered \""))
        return read_world_event(log, text);
    if (tl_slice_is(text, "Starting Freeze period"))
        return freeze(log);
    if (tl_accept(&text, "Team \"CT\" triggered \"SFUI_Notice_") ||
        tl_accept(&text, "Team \"TERRORIST\" triggered \"SFUI_Notice_"))
        return decide_round(log, text);
    if (tl_accept(&text, "MatchStatus: Score: "))
        return read_status(log, text);
    if (tl_accept(&text, "Match pause is "))
        return call_pause(log, tl_accept(&text, "enabled"), text);
    if (tl_accept(&text, "Game Over: "))
        return end_match(log, text);
    if (tl_accept(&text, "rcon from \""))
        return (tl_take_until(&text, '"'), !tl_accept(&text, ": command \"")) || read_commands(log, text);
    return !log->match.is_in_round || !is_plant(tl_action_of(text)) || set_timer(log, "bomb", bomb_us, TL_HUD_DOWN);
}
