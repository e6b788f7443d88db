#include "formats/servers/counter_strike.h"

#include <inttypes.h>

enum { USUAL_BOMB_S = 40, USUAL_WAIT_S = 7, US_PER_THOUSANDTH = 1000 };

typedef TL_ARRAY(int64_t) lengths;

/* What is usual */

static int by_length(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* A pause only ever makes one longer, so the usual one is the shortest that comes twice. It releases the samples. */
static int64_t usual_of(lengths *samples, int64_t otherwise, int64_t *shortest)
{
    int64_t usual = otherwise;
    TL_SORT(*samples, by_length);
    for (size_t i = samples->count; i-- > 1;)
        usual = samples->items[i] - samples->items[i - 1] <= TL_SECOND_US ? samples->items[i] : usual;
    *shortest = samples->count > 0 ? samples->items[0] : 0;
    TL_RELEASE(*samples);
    return usual;
}

bool tl_counter_strike_begin(struct tl_counter_strike *game, struct tl_scribe *scribe, const struct tl_round *rounds,
                             size_t count)
{
    lengths freezes = {0};
    lengths waits = {0};
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        const struct tl_round *round = &rounds[i];
        const struct tl_fact *begin = tl_scribe_fact(scribe, round->begin);
        const struct tl_fact *end = round->end != TL_NOWHERE ? tl_scribe_fact(scribe, round->end) : begin;
        for (const struct tl_fact *fact = begin + 1; fact < end; fact++) {
            if (fact->kind == TL_FACT_ROUND_START && begin->kind != TL_FACT_BEGAN)
                ok = ok && TL_PUSH(freezes, fact->us - begin->us);
            else if (fact->kind == TL_FACT_RESULT && end->kind == TL_FACT_FREEZE)
                ok = ok && TL_PUSH(waits, end->us - fact->us);
        }
    }
    *game = (struct tl_counter_strike){scribe, .due_us = TL_UNKNOWN};
    game->usual_freeze_us = usual_of(&freezes, TL_UNKNOWN, &game->shortest_freeze_us);
    game->usual_wait_us = usual_of(&waits, USUAL_WAIT_S * TL_SECOND_US, &(int64_t){0});
    return ok;
}

/* Timers */

static int64_t setting_us(const struct tl_counter_strike *game, enum tl_setting_name name)
{
    int32_t value = game->scribe->conditions.settings[name];
    return value >= 0 ? (int64_t)value * US_PER_THOUSANDTH : TL_UNKNOWN;
}

/* The game drops the fraction of a second: 1.92 minutes are 1:55. It is 0 if the log has not said. */
static int64_t round_time_us(const struct tl_counter_strike *game)
{
    const char *map = tl_name_of_map(game->scribe->facts, game->scribe->conditions.map);
    int64_t special = setting_us(game, strncmp(map, "cs_", 3) == 0 ? TL_ROUND_TIME_HOSTAGE : TL_ROUND_TIME_DEFUSE);
    return tl_max(0, special > 0 ? special : setting_us(game, TL_ROUND_TIME)) * 60 / TL_SECOND_US * TL_SECOND_US;
}

static int64_t bomb_time_us(const struct tl_counter_strike *game)
{
    return setting_us(game, TL_BOMB_TIME) > 0 ? setting_us(game, TL_BOMB_TIME) : USUAL_BOMB_S * TL_SECOND_US;
}

/* Without the round's length, a timer that was set before would go on showing, so then there is none at all. */
static bool set_timer(struct tl_counter_strike *game, const char *label, int64_t value_us, enum tl_hud_runs runs)
{
    if (round_time_us(game) == 0)
        return true;
    game->timer_ends_us = runs == TL_HUD_DOWN ? game->scribe->clock_us + value_us : 0;
    return TL_SCRIBE(game->scribe, TL_HAS_HUD, .hud = {value_us}, .hud_runs = runs, .hud_label = label,
                     .hud_exact = true);
}

/* Pauses */

static bool ends_stage(int32_t kind)
{
    return kind == TL_FACT_ROUND_START || kind == TL_FACT_FREEZE || kind == TL_FACT_RESULT ||
           kind == TL_FACT_MATCH_START || kind == TL_FACT_RELOADED || kind == TL_FACT_BACKUP ||
           kind == TL_FACT_GAME_OVER || kind == TL_FACT_BREAK;
}

static int64_t end_of_stage(const struct tl_scribe *scribe)
{
    for (int32_t at = scribe->at + 1; at < scribe->until; at++) {
        if (ends_stage(tl_scribe_fact(scribe, at)->kind))
            return tl_scribe_fact(scribe, at)->us;
    }
    return scribe->until_us;
}

static bool outlasts(const struct tl_counter_strike *game, int64_t due_us)
{
    return due_us != TL_UNKNOWN && game->stage_to_us > due_us + TL_LOG_SLACK_US;
}

/* A pause that is called in a round takes hold at the next freeze period. A wish is borne out if that runs long. */
static bool is_held(const struct tl_counter_strike *game)
{
    return game->stage == TL_FROZEN &&
           (game->scribe->conditions.pauses != 0 ||
            (game->is_wished && (game->due_us == TL_UNKNOWN || outlasts(game, game->due_us))));
}

static const char *label_of_pause(const struct tl_counter_strike *game)
{
    static const char HALF_TIME[] = "halftime";
    unsigned pauses = game->scribe->conditions.pauses;
    if (game->is_engine_paused)
        return "engine";
    if (!is_held(game))
        return game->stage == TL_WAITING ? HALF_TIME : "unlogged";
    if (pauses == 0 || (pauses & TL_BY_ADMIN))
        return NULL;
    return pauses & TL_AT_HALF_TIME ? HALF_TIME : pauses & TL_TECHNICAL ? "technical" : "tactical";
}

static bool update_pause(struct tl_counter_strike *game)
{
    return tl_scribe_pause(game->scribe, game->is_engine_paused || is_held(game) || game->is_overdue,
                           label_of_pause(game));
}

bool tl_counter_strike_wait(struct tl_counter_strike *game, int64_t us)
{
    if (game->scribe->is_paused || !outlasts(game, game->due_us) || us <= game->due_us)
        return true;
    tl_scribe_come_to(game->scribe, game->due_us);
    game->is_overdue = true;
    return update_pause(game);
}

/* A freeze period's timer runs from its start, and anew from the end of a pause. */
static bool run_freeze(struct tl_counter_strike *game)
{
    int64_t now_us = game->scribe->now_us;
    game->is_overdue = false;
    game->due_us = game->freeze_us != TL_UNKNOWN ? now_us + game->freeze_us : TL_UNKNOWN;
    return game->freeze_us > 0 ? set_timer(game, "freeze", game->freeze_us, TL_HUD_DOWN)
                               : set_timer(game, "round", round_time_us(game), TL_HUD_STILL);
}

/* The setting may have been changed without a line, so what is usual in the match counts too. */
static bool freeze(struct tl_counter_strike *game)
{
    int64_t set_us = setting_us(game, TL_FREEZE_TIME);
    bool is_set = set_us != TL_UNKNOWN &&
                  (game->usual_freeze_us == TL_UNKNOWN || game->shortest_freeze_us <= set_us + TL_LOG_SLACK_US);
    game->stage = TL_FROZEN;
    game->freeze_us = is_set ? set_us : game->usual_freeze_us;
    return run_freeze(game);
}

/* The engine's pause stops everything, so it is borne out if nothing happens until it is lifted, and no timer runs out
 * on time. */
static bool stops_engine(const struct tl_scribe *scribe)
{
    for (int32_t at = scribe->at + 1; at < scribe->until; at++) {
        struct tl_fact fact = *tl_scribe_fact(scribe, at);
        if (fact.kind == TL_FACT_COMMAND && fact.value >= TL_PAUSE_ENGINE)
            return true;
        bool shows_play = fact.kind == TL_FACT_KILL || fact.kind == TL_FACT_PLANT || fact.kind == TL_FACT_PLAY ||
                          ends_stage(fact.kind);
        if (shows_play && fact.us > tl_scribe_fact(scribe, scribe->at)->us)
            return false;
    }
    return true;
}

static void hear_command(struct tl_counter_strike *game, enum tl_command command)
{
    const struct tl_scribe *scribe = game->scribe;
    if (command >= TL_PAUSE_ENGINE)
        game->is_engine_paused = command == TL_PAUSE_ENGINE && !game->is_engine_paused && stops_engine(scribe) &&
                                 (game->due_us == TL_UNKNOWN || outlasts(game, game->due_us));
    else if (command == TL_PAUSE_MATCH)
        game->is_wished = !scribe->facts->state.has_pause_lines;
    else if (game->stage != TL_FROZEN || game->freeze_us == TL_UNKNOWN ||
             !outlasts(game, scribe->now_us + game->freeze_us))
        game->is_wished = false;
}

/* Rounds */

static bool check_length(struct tl_counter_strike *game)
{
    enum { MARGIN_S = 15 };
    struct tl_scribe *scribe = game->scribe;
    int64_t fought_us = scribe->clock_us - game->fight_began_us;
    return round_time_us(game) == 0 ||
           fought_us <= round_time_us(game) + bomb_time_us(game) + MARGIN_S * TL_SECOND_US ||
           TL_SCRIBE_DOUBT(scribe, "round_differs",
                           "round %" PRId32
                           " was fought for %s, which its timers do not allow; a pause may be missing, "
                           "which a correction can add",
                           scribe->round, tl_format_clock(fought_us, 0).text);
}

static bool decide(struct tl_counter_strike *game)
{
    bool was_fighting = game->stage == TL_FIGHTING && game->timer_ends_us != 0;
    game->stage = TL_WAITING;
    game->due_us = game->scribe->now_us + game->usual_wait_us;
    return !was_fighting ||
           (check_length(game) &&
            set_timer(game, NULL, tl_max(0, game->timer_ends_us - game->scribe->clock_us), TL_HUD_STILL));
}

static bool begin_stage(struct tl_counter_strike *game, int32_t kind)
{
    game->stage_to_us = end_of_stage(game->scribe);
    if (kind == TL_FACT_BREAK)
        return true;
    game->is_overdue = game->is_engine_paused = false;
    if (kind == TL_FACT_RESULT)
        return decide(game);
    if (kind != TL_FACT_ROUND_START)
        return kind == TL_FACT_GAME_OVER || freeze(game);
    game->stage = TL_FIGHTING;
    game->due_us = TL_UNKNOWN;
    game->is_wished = false;
    game->fight_began_us = game->scribe->clock_us;
    return update_pause(game) && set_timer(game, "round", round_time_us(game), TL_HUD_DOWN);
}

bool tl_counter_strike_write(struct tl_counter_strike *game, struct tl_fact fact)
{
    bool was_held = is_held(game) || game->is_engine_paused;
    tl_follow_conditions(&game->scribe->conditions, fact);
    if (fact.kind == TL_FACT_COMMAND)
        hear_command(game, (enum tl_command)fact.value);
    bool is_lifted = was_held && !is_held(game) && !game->is_engine_paused && game->stage == TL_FROZEN;
    bool ok = ends_stage(fact.kind) ? begin_stage(game, fact.kind) : !is_lifted || run_freeze(game);
    if (fact.kind == TL_FACT_PLANT && game->stage == TL_FIGHTING)
        ok = ok && set_timer(game, "bomb", bomb_time_us(game), TL_HUD_DOWN);
    return ok && update_pause(game);
}
