#include "formats/servers/team_fortress.h"

#include <inttypes.h>

enum { US_PER_MS = 1000 };

/* What the facts of one round say. */
struct round {
    int64_t won_us, length_us;   /* The length is 0 if the game gives none that is of use. */
    int64_t lull_us, lull_to_us; /* The longest while in which nobody was hurt. */
    size_t edges;                /* Those of the pauses before it was won. */
    bool has_parts;
};

static void note_edge(struct tl_team_fortress *game, bool pauses, int64_t us)
{
    if (pauses == (game->count % 2 == 0) && game->count < TL_COUNT(game->edges))
        game->edges[game->count++] = us;
}

static void note_fact(struct tl_team_fortress *game, struct round *round, struct tl_fact fact)
{
    bool wins = (fact.kind == TL_FACT_RESULT || fact.kind == TL_FACT_GAME_OVER) && round->won_us == TL_UNKNOWN;
    /* A few lines may be written just after the pause that they came before. */
    bool shows_play =
        fact.kind == TL_FACT_PLAY && game->count > 0 && fact.us - game->edges[game->count - 1] >= TL_LOG_SLACK_US;
    int64_t lull_us =
        fact.kind == TL_FACT_PLAY ? tl_min((int64_t)fact.value * US_PER_MS, fact.us - game->scribe->now_us) : 0;
    if (fact.kind == TL_FACT_PAUSE || fact.kind == TL_FACT_UNPAUSE || shows_play || wins)
        note_edge(game, fact.kind == TL_FACT_PAUSE, fact.us);
    if (round->won_us == TL_UNKNOWN && lull_us > round->lull_us) {
        round->lull_us = lull_us;
        round->lull_to_us = fact.us;
    }
    if (wins) {
        round->won_us = fact.us;
        round->edges = game->count;
    }
    if (fact.kind == TL_FACT_ROUND_LENGTH) {
        round->length_us = (int64_t)fact.value * US_PER_MS;
        round->has_parts |= fact.value == 0;
    }
}

/* Play goes on some seconds after each pause is lifted, so what is missing is shared among them. */
static bool stretch_pauses(struct tl_team_fortress *game, const struct round *round, int64_t missing_us)
{
    enum { LONGEST_COUNTDOWN_S = 15 };
    int64_t pauses = (int64_t)round->edges / 2;
    bool is_explained = missing_us <= pauses * LONGEST_COUNTDOWN_S * TL_SECOND_US;
    for (size_t end = 1; end < round->edges; end += 2, pauses--) {
        int64_t latest_us = end + 1 < round->edges ? game->edges[end + 1] : round->won_us;
        int64_t to_us = tl_max(game->edges[end - 1], tl_min(latest_us, game->edges[end] + missing_us / pauses));
        missing_us -= to_us - game->edges[end];
        game->edges[end] = to_us;
    }
    return is_explained && llabs(missing_us) <= TL_LOG_SLACK_US;
}

/* Nobody is hurt in a pause, so it lay in the round's longest lull. */
static bool add_unlogged(struct tl_team_fortress *game, const struct round *round, int64_t missing_us)
{
    bool fits = round->lull_us >= missing_us - TL_LOG_SLACK_US;
    int64_t to_us = tl_max(fits ? round->lull_to_us : round->won_us, game->scribe->now_us + missing_us);
    game->count = (size_t)tl_min((int64_t)game->count, TL_COUNT(game->edges) - 2);
    memmove(game->edges + 2, game->edges, game->count * sizeof *game->edges);
    game->edges[0] = to_us - missing_us;
    game->edges[1] = to_us;
    game->count += 2;
    game->is_unlogged = true;
    return fits;
}

static bool fit_to_length(struct tl_team_fortress *game, const struct round *round)
{
    struct tl_scribe *scribe = game->scribe;
    if (round->won_us == TL_UNKNOWN || round->length_us == 0 || round->has_parts)
        return true;
    int64_t played_us = round->won_us - scribe->now_us;
    for (size_t end = 1; end < round->edges; end += 2)
        played_us -= game->edges[end] - game->edges[end - 1];
    int64_t missing_us = played_us - round->length_us;
    if (llabs(missing_us) <= (round->edges > 0 ? TL_SECOND_US : TL_LOG_SLACK_US))
        return true;
    if (round->edges > 0 ? stretch_pauses(game, round, missing_us)
                         : missing_us > 0 && add_unlogged(game, round, missing_us))
        return true;
    return TL_SCRIBE_DOUBT(scribe, "round_differs",
                           "the game counts %s for round %" PRId32 ", and the log's lines give %s; they do not show "
                           "where it was paused, so check its pauses, which a correction can move",
                           tl_format_clock(round->length_us, 0).text, scribe->round,
                           tl_format_clock(played_us, 0).text);
}

/* A round's length may be logged after the match's end. */
static bool plan_round(struct tl_team_fortress *game)
{
    const struct tl_scribe *scribe = game->scribe;
    struct round round = {TL_UNKNOWN};
    game->count = game->written = 0;
    game->is_unlogged = false;
    for (size_t at = (size_t)scribe->at + 1; at < scribe->facts->list.count; at++) {
        struct tl_fact fact = scribe->facts->list.items[at];
        if (fact.kind == TL_FACT_ROUND_START || fact.kind == TL_FACT_BREAK || fact.kind == TL_FACT_LEFT)
            break;
        note_fact(game, &round, fact);
    }
    return tl_scribe_pause(game->scribe, false, NULL) && fit_to_length(game, &round);
}

bool tl_team_fortress_wait(struct tl_team_fortress *game, int64_t us)
{
    bool ok = true;
    for (; ok && game->written < game->count && game->edges[game->written] <= us; game->written++) {
        tl_scribe_come_to(game->scribe, game->edges[game->written]);
        ok = tl_scribe_pause(game->scribe, game->written % 2 == 0,
                             game->is_unlogged && game->written == 0 ? "unlogged" : NULL);
    }
    return ok;
}

bool tl_team_fortress_write(struct tl_team_fortress *game, struct tl_fact fact)
{
    return (fact.kind != TL_FACT_ROUND_START && fact.kind != TL_FACT_BEGAN) || plan_round(game);
}
