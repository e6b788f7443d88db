/* Names, chat and commands can say anything, so a phrase is known only by the start of its text. */
#include "formats/servers/phrases.h"

#include <stdio.h>

#include "base/utf8.h"
#include "formats/games/game.h"
#include "formats/text/cells.h"

enum { MOST_ROUNDS = 10000, MOST_MAPS = 500, MOST_SETTING = 100000000, US_PER_MS = 1000 };

static bool begins(struct tl_slice text, const char *start)
{
    return tl_accept(&text, start);
}

static void note_game(struct tl_facts *facts, enum tl_server_game game)
{
    facts->state.game = tl_max(facts->state.game, game);
}

static bool add_of_counter_strike(struct tl_facts *facts, int32_t kind, int32_t value)
{
    note_game(facts, TL_GLOBAL_OFFENSIVE);
    return tl_add_fact(facts, kind, value);
}

/* A workshop's map has its folder before its name in some lines, and not in others. */
bool tl_note_map(struct tl_facts *facts, struct tl_slice name)
{
    struct tl_map_name map = {0};
    while (tl_pass_to(&name, "/")) {
    }
    snprintf(map.text, sizeof map.text, "%.*s", (int)tl_min((int64_t)name.length, sizeof map.text), name.at);
    tl_make_printable(map.text);
    if (*map.text == '\0' || strcmp(map.text, tl_name_of_map(facts, facts->state.map)) == 0)
        return true;
    size_t number = 0;
    while (number < facts->maps.count && strcmp(facts->maps.items[number].text, map.text) != 0)
        number++;
    if (number == facts->maps.count && number < MOST_MAPS && !TL_PUSH(facts->maps, map))
        return false;
    facts->state.map = number < MOST_MAPS ? (int64_t)number + 1 : 0;
    return tl_add_fact(facts, TL_FACT_MAP, (int32_t)facts->state.map);
}

static bool read_map(struct tl_facts *facts, struct tl_slice text, const char *before)
{
    return !tl_pass_to(&text, before) || tl_note_map(facts, tl_take_until(&text, '"'));
}

/* Takes two numbers, such as (CT "3") (T "1") or 13:7, each after its opening and before its closing. */
static int32_t read_score(struct tl_slice text, const char *first, const char *second, const char *closings)
{
    int64_t a;
    int64_t b;
    bool ok = tl_pass_to(&text, first) && tl_read_integer(tl_take_until(&text, closings[0]), &a, NULL) &&
              tl_pass_to(&text, second) && tl_read_integer(tl_take_until(&text, closings[1]), &b, NULL) && a >= 0 &&
              b >= 0 && a < MOST_ROUNDS && b < MOST_ROUNDS;
    return ok ? (int32_t)(tl_min(a, b) << TL_SCORE_BITS | tl_max(a, b)) : TL_NO_SCORE;
}

static int32_t read_thousandths(struct tl_slice *text)
{
    int64_t value;
    bool ok = tl_read_decimal(tl_take_until(text, '"'), 3, &value, NULL) && value >= 0 && value <= MOST_SETTING;
    return ok ? (int32_t)value : -1;
}

/* "mp_name" = "value", or after server_cvar "mp_name" "value". A player's line has more after it, whatever the name. */
static bool read_setting(struct tl_facts *facts, struct tl_slice text, const char *between)
{
    static const char *const NAMES[] = {[TL_ROUND_TIME] = "roundtime",
                                        [TL_ROUND_TIME_DEFUSE] = "roundtime_defuse",
                                        [TL_ROUND_TIME_HOSTAGE] = "roundtime_hostage",
                                        [TL_FREEZE_TIME] = "freezetime",
                                        [TL_BOMB_TIME] = "c4timer"};
    struct tl_slice name = tl_take_until(&text, '"');
    int32_t value = tl_accept(&text, between) ? read_thousandths(&text) : -1;
    for (int setting = 0; value >= 0 && text.length == 0 && setting < TL_SERVER_SETTINGS; setting++) {
        if (tl_slice_is(name, NAMES[setting]))
            return (setting == TL_BOMB_TIME ? add_of_counter_strike : tl_add_fact)(facts, TL_FACT_SETTING + setting,
                                                                                   value);
    }
    return true;
}

/* The draw that comes with a backup is no round. Nor is any other, since it leaves the score as it was. */
static bool read_result(struct tl_facts *facts, struct tl_slice text)
{
    int32_t score = read_score(text, "(CT \"", "(T \"", "\"\"");
    bool is_draw = begins(text, "Round_Draw");
    facts->state.is_reloading &= is_draw && score == TL_NO_SCORE;
    if (is_draw)
        return score == TL_NO_SCORE || add_of_counter_strike(facts, TL_FACT_BACKUP, score);
    return add_of_counter_strike(facts, TL_FACT_RESULT, score);
}

static bool read_status(struct tl_facts *facts, struct tl_slice text)
{
    int32_t score = read_score(text, "", "", ": ");
    if (!read_map(facts, text, " on map \""))
        return false;
    if (tl_has_part(text, "\" RoundsPlayed: -1"))
        return tl_add_fact(facts, TL_FACT_WARM_UP, 0);
    if (!facts->state.is_reloading || score == TL_NO_SCORE)
        return true;
    facts->state.is_reloading = false;
    return tl_add_fact(facts, TL_FACT_BACKUP, score);
}

/* Game Over: competitive mg_active de_nuke score 13:7 after 41 min */
static bool read_game_over(struct tl_facts *facts, struct tl_slice text)
{
    struct tl_slice rest = text;
    struct tl_slice map = {text.at, tl_pass_to(&rest, " score ") ? text.length - rest.length - strlen(" score ") : 0};
    while (tl_pass_to(&map, " ")) {
    }
    return (facts->state.map != 0 || tl_note_map(facts, map)) &&
           add_of_counter_strike(facts, TL_FACT_GAME_OVER, read_score(text, " score ", "", ": "));
}

static bool read_pause(struct tl_facts *facts, struct tl_slice text)
{
    enum tl_pause_cause cause = tl_has_part(text, "Tech")       ? TL_TECHNICAL
                                : tl_has_part(text, "TimeOut")  ? TL_TACTICAL
                                : tl_has_part(text, "halftime") ? TL_AT_HALF_TIME
                                                                : TL_BY_ADMIN;
    facts->state.has_pause_lines = true;
    return tl_add_fact(facts, begins(text, "enabled") ? TL_FACT_PAUSE : TL_FACT_UNPAUSE, (int32_t)cause);
}

static bool read_command(struct tl_facts *facts, struct tl_slice command)
{
    static const char *const NAMES[] = {[TL_PAUSE_MATCH] = "mp_pause_match",
                                        [TL_UNPAUSE_MATCH] = "mp_unpause_match",
                                        [TL_PAUSE_ENGINE] = "pause",
                                        [TL_UNPAUSE_ENGINE] = "unpause"};
    struct tl_slice name = tl_take_until(&command, ' ');
    for (size_t i = 0; i < TL_COUNT(NAMES); i++) {
        if (tl_slice_is(name, NAMES[i]))
            return tl_add_fact(facts, TL_FACT_COMMAND, (int32_t)i);
    }
    return true;
}

/* Semicolons part commands, except inside quotes. */
static bool read_commands(struct tl_facts *facts, struct tl_slice text)
{
    tl_take_until(&text, '"');
    if (!tl_accept(&text, ": command \"") || text.length == 0)
        return true;
    const char *end = text.at + text.length - 1; /* Its closing quote. */
    bool is_quoted = false;
    for (const char *start = text.at, *at = start; at <= end; at++) {
        if (at < end && (*at != ';' || is_quoted)) {
            is_quoted ^= *at == '"';
            continue;
        }
        if (!read_command(facts, tl_trim((struct tl_slice){start, (size_t)(at - start)})))
            return false;
        start = at + 1;
    }
    return true;
}

static bool read_team_fortress_event(struct tl_facts *facts, struct tl_slice name, struct tl_slice text)
{
    if (tl_slice_is(name, "Round_Win") || tl_slice_is(name, "Round_Stalemate"))
        return tl_add_fact(facts, TL_FACT_RESULT, TL_NO_SCORE);
    if (tl_slice_is(name, "Game_Paused") || tl_slice_is(name, "Game_Unpaused"))
        return tl_add_fact(facts, tl_slice_is(name, "Game_Paused") ? TL_FACT_PAUSE : TL_FACT_UNPAUSE, TL_BY_ADMIN);
    if (begins(name, "Mini_Round_"))
        return tl_add_fact(facts, TL_FACT_ROUND_LENGTH, 0);
    if (tl_slice_is(name, "Round_Length") && tl_accept(&text, " (seconds \""))
        return tl_add_fact(facts, TL_FACT_ROUND_LENGTH, (int32_t)tl_max(0, read_thousandths(&text)));
    /* The title comes last, and is free text. */
    if (tl_slice_is(name, "meta_data") && (!tl_accept(&text, " (matchid \"") || tl_pass_to(&text, "\")")) &&
        tl_accept(&text, " (map \""))
        return read_map(facts, text, "");
    return !tl_slice_is(name, "Game_Over") || tl_add_fact(facts, TL_FACT_GAME_OVER, TL_NO_SCORE);
}

static bool read_world_event(struct tl_facts *facts, struct tl_slice text)
{
    if (tl_accept(&text, "SFUI_Notice_"))
        return read_result(facts, text);
    struct tl_slice name = tl_take_until(&text, '"');
    if (tl_slice_is(name, "Round_Start"))
        return tl_add_fact(facts, TL_FACT_ROUND_START, 0);
    if (tl_slice_is(name, "Match_Start"))
        return read_map(facts, text, " on \"") && add_of_counter_strike(facts, TL_FACT_MATCH_START, 0);
    if (tl_slice_is(name, "Warmup_Start"))
        return add_of_counter_strike(facts, TL_FACT_WARM_UP, 0);
    if (!tl_slice_is(name, "Match_Reloaded"))
        return facts->state.game != TL_TEAM_FORTRESS || read_team_fortress_event(facts, name, text);
    facts->state.is_reloading = true;
    return read_map(facts, text, " on \"") && add_of_counter_strike(facts, TL_FACT_RELOADED, 0);
}

static const struct tl_fact *last_but_ticks(const struct tl_facts *facts)
{
    size_t end = facts->list.count;
    while (end > 1 && facts->list.items[end - 1].kind == TL_FACT_TICK)
        end--;
    return &facts->list.items[end - 1];
}

/* In Counter-Strike, damage matters only where it shows that a command has not stopped the engine. */
static bool note_attack(struct tl_facts *facts, struct tl_slice victim)
{
    const struct tl_fact *last = last_but_ticks(facts);
    return last->kind != TL_FACT_COMMAND || last->value != TL_PAUSE_ENGINE || last->us == facts->state.latest_us ||
           tl_has_part(victim, ">\" say") || tl_add_fact(facts, TL_FACT_PLAY, 0);
}

static bool note_kill(struct tl_facts *facts)
{
    enum { ONE_IN_S = 60 };
    const struct tl_fact *last = last_but_ticks(facts);
    return (last->kind == TL_FACT_KILL && facts->state.latest_us - last->us < ONE_IN_S * TL_SECOND_US) ||
           tl_add_fact(facts, TL_FACT_KILL, 0);
}

/* Team Fortress may log neither end of a pause, but nobody is hurt in one. */
static bool note_play(struct tl_facts *facts)
{
    enum { SHORTEST_LULL_MS = 5000 };
    int64_t lull_ms = (facts->state.latest_us - facts->state.play_us) / US_PER_MS;
    facts->state.play_us = facts->state.latest_us;
    return lull_ms < SHORTEST_LULL_MS || tl_add_fact(facts, TL_FACT_PLAY, (int32_t)tl_min(lull_ms, INT32_MAX));
}

/* Nothing but the site may follow, or a player's name could stand for the event. */
static bool is_plant(struct tl_slice event)
{
    return tl_accept(&event, "Planted_The_Bomb\"") &&
           (event.length == 0 || (tl_accept(&event, " at bombsite ") && event.length == 1));
}

/* Most lines are a player's, so this is where reading spends its time. */
static bool pass_player(struct tl_slice *text, struct tl_slice *id)
{
    const char *marks[2] = {0};
    const char *end = text->at + text->length;
    for (const char *at = text->at; (at = memchr(at, '>', (size_t)(end - at))) != NULL && end - at > 2; at++) {
        if (at[1] == '<') {
            marks[0] = marks[1];
            marks[1] = at + 2;
        } else if (at[1] == '"' && at[2] == ' ' && marks[0] != NULL) {
            *id = (struct tl_slice){marks[0], (size_t)(marks[1] - marks[0])};
            *text = (struct tl_slice){at + 3, (size_t)(end - at - 3)};
            return true;
        }
    }
    return false;
}

/* A player is written "name<number><id><team>". The first such end is taken, since chat can have more. A name could
 * hold the start of an event, and chat the rest, so chat is ruled out too. */
static bool read_action(struct tl_facts *facts, struct tl_slice text)
{
    struct tl_slice id;
    if (!pass_player(&text, &id))
        return true;
    if (tl_accept(&text, "["))
        text = (tl_take_until(&text, ']'), tl_trim(text));
    if (tl_accept(&text, "attacked \""))
        return note_attack(facts, text);
    bool kills = tl_accept(&text, "killed \"");
    bool triggers = !kills && tl_accept(&text, "triggered \"");
    bool plants = triggers && is_plant(text);
    bool hurts = facts->state.game == TL_TEAM_FORTRESS &&
                 (kills || (triggers && (begins(text, "damage\" ") || begins(text, "healed\" "))));
    if (!(kills || plants || hurts) || tl_has_part(text, ">\" say"))
        return true;
    /* CS2 differs from CS:GO in its players' ids. */
    if (facts->state.game != TL_TEAM_FORTRESS && begins(id, "[U:"))
        note_game(facts, TL_COUNTER_STRIKE_2);
    return (!hurts || note_play(facts)) && (!kills || note_kill(facts)) &&
           (!plants || add_of_counter_strike(facts, TL_FACT_PLANT, 0));
}

bool tl_read_phrase(struct tl_facts *facts, struct tl_slice text)
{
    if (tl_accept(&text, "\""))
        return tl_accept(&text, "mp_") ? read_setting(facts, text, " = \"") && read_action(facts, text)
                                       : read_action(facts, text);
    if (tl_accept(&text, "World triggered \""))
        return read_world_event(facts, text);
    if (tl_accept(&text, "Team \"CT\" triggered \"SFUI_Notice_") ||
        tl_accept(&text, "Team \"TERRORIST\" triggered \"SFUI_Notice_"))
        return read_result(facts, text);
    if (tl_slice_is(text, "Starting Freeze period"))
        return add_of_counter_strike(facts, TL_FACT_FREEZE, 0);
    if (tl_accept(&text, "server_cvar: \"mp_"))
        return read_setting(facts, text, " \"");
    if (tl_accept(&text, "MatchStatus: Score: "))
        return read_status(facts, text);
    if (tl_accept(&text, "Match pause is "))
        return read_pause(facts, text);
    if (tl_accept(&text, "Game Over: "))
        return read_game_over(facts, text);
    if (tl_accept(&text, "rcon from \""))
        return read_commands(facts, text);
    if (tl_accept(&text, "Loading map \""))
        return tl_add_fact(facts, TL_FACT_LOAD, 0) && read_map(facts, text, "");
    if (tl_accept(&text, "Started map \""))
        return read_map(facts, text, "");
    if (begins(text, "JSON_BEGIN"))
        note_game(facts, TL_COUNTER_STRIKE_2);
    if (begins(text, "Log file started ") && tl_has_part(text, "csgo\")"))
        note_game(facts, TL_GLOBAL_OFFENSIVE);
    return !begins(text, "Tournament mode started") || tl_add_fact(facts, TL_FACT_LEFT, 0);
}
