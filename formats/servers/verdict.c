#include "formats/servers/verdict.h"

#include "base/arithmetic.h"

enum { FEWEST_FIGHTS = 2, MOST_ROUNDS_BACK = 2000, LONGEST_LOBBY_S = 6 * 3600 };

struct judge {
    const struct tl_facts *facts;
    struct tl_server_verdict *verdict; /* Its matches are all trees, until they are sifted. */
    int32_t at;
    struct tl_conditions conditions;
    int32_t tree;               /* The one that is being played, or TL_NOWHERE. */
    struct tl_server_match new; /* While none is, the first round of the next. */
    bool has_kill;              /* In the round that is under way. */
    int32_t last_result, last_load, last_end;
    TL_ARRAY(int32_t) signs; /* The facts that say that a real match may be on. */
    size_t signs_passed;
};

struct tl_conditions tl_first_conditions(void)
{
    struct tl_conditions conditions = {0};
    for (int setting = 0; setting < TL_SERVER_SETTINGS; setting++)
        conditions.settings[setting] = -1;
    return conditions;
}

void tl_follow_conditions(struct tl_conditions *conditions, struct tl_fact fact)
{
    if (fact.kind >= TL_FACT_SETTING && fact.kind < TL_FACT_SETTING + TL_SERVER_SETTINGS)
        conditions->settings[fact.kind - TL_FACT_SETTING] = fact.value;
    else if (fact.kind == TL_FACT_MAP)
        conditions->map = fact.value;
    else if (fact.kind == TL_FACT_PAUSE)
        conditions->pauses |= (unsigned)fact.value;
    else if (fact.kind == TL_FACT_UNPAUSE) /* The command that lifts an admin's pause lifts that of half-time too. */
        conditions->pauses &= ~(unsigned)(fact.value == TL_BY_ADMIN ? TL_BY_ADMIN | TL_AT_HALF_TIME : fact.value);
    else if (fact.kind == TL_FACT_LOAD || (fact.kind == TL_FACT_ROUND_START && !conditions->is_warm_up))
        conditions->pauses = 0;
    if (fact.kind == TL_FACT_WARM_UP || fact.kind == TL_FACT_LOAD)
        conditions->is_warm_up = fact.kind == TL_FACT_WARM_UP || conditions->settings[TL_BOMB_TIME] >= 0;
    else if (fact.kind == TL_FACT_MATCH_START || fact.kind == TL_FACT_RELOADED || fact.kind == TL_FACT_BACKUP ||
             fact.kind == TL_FACT_RESULT)
        conditions->is_warm_up = false;
}

static const struct tl_fact *fact_at(const struct judge *judge, int32_t at)
{
    return &judge->facts->list.items[at];
}

static bool is_team_fortress(const struct judge *judge)
{
    return judge->facts->state.game == TL_TEAM_FORTRESS;
}

static struct tl_server_match *playing(struct judge *judge)
{
    return judge->tree != TL_NOWHERE ? &judge->verdict->matches.items[judge->tree] : &judge->new;
}

static struct tl_server_match no_match(void)
{
    return (struct tl_server_match){0, TL_NOWHERE, TL_NOWHERE, TL_NOWHERE, TL_NOWHERE};
}

/* A decided round goes on until the next thing happens. */
static void close_round(struct judge *judge, int32_t at)
{
    struct tl_round *last = judge->verdict->rounds.count > 0 ? TL_LAST(judge->verdict->rounds) : NULL;
    if (last != NULL && last->end == TL_NOWHERE)
        last->end = at;
}

static void begin_round(struct judge *judge)
{
    struct tl_server_match *match = playing(judge);
    close_round(judge, judge->at);
    judge->has_kill = false;
    match->undecided = judge->at;
    if (match->tip == TL_NOWHERE) {
        match->start = judge->at;
        match->conditions = judge->conditions;
    }
}

/* A match that a crash or a map's load cut short was left at the last line before that. */
static void leave(struct judge *judge)
{
    int32_t at = judge->at;
    if (at >= 2 && fact_at(judge, at - 1)->kind == TL_FACT_BEGAN)
        at -= 2;
    close_round(judge, at);
    playing(judge)->last = at;
    judge->tree = TL_NOWHERE;
    judge->new = no_match();
}

/* The latest with this number on this map. A match that has ended is taken up again only by its very score. */
static int32_t find_round(const struct judge *judge, int32_t number, int32_t score)
{
    const struct tl_server_verdict *verdict = judge->verdict;
    int32_t count = (int32_t)verdict->rounds.count;
    int32_t found = TL_NOWHERE;
    for (int32_t i = count - 1; i >= 0 && i >= count - MOST_ROUNDS_BACK; i--) {
        const struct tl_round *round = &verdict->rounds.items[i];
        const struct tl_server_match *tree = &verdict->matches.items[round->tree];
        if (fact_at(judge, judge->at)->us - fact_at(judge, round->begin)->us > TL_LONGEST_SILENCE_US)
            break;
        if (round->number != number || (tree->map != 0 && tree->map != judge->conditions.map))
            continue;
        if (score != TL_NO_SCORE && round->score == score)
            return i;
        found = found == TL_NOWHERE && tree->outcome == TL_NO_OUTCOME ? i : found;
    }
    return found;
}

static void go_back_to(struct judge *judge, int32_t round)
{
    int32_t tree = judge->verdict->rounds.items[round].tree;
    if (tree != judge->tree)
        leave(judge);
    judge->tree = tree;
    struct tl_server_match *match = playing(judge);
    match->tip = round;
    match->last = TL_NOWHERE;
    match->outcome = TL_NO_OUTCOME;
}

/* A backup of rounds that the log lacks begins a tree of its own, unless the match that is being played is short of it.
 */
static void load_backup(struct judge *judge, int32_t score)
{
    int32_t tip = playing(judge)->tip;
    int32_t round = tl_rounds_in(score) > 0 ? find_round(judge, tl_rounds_in(score), score) : TL_NOWHERE;
    if (round != TL_NOWHERE)
        go_back_to(judge, round);
    else if (tip != TL_NOWHERE && tl_rounds_in(score) < judge->verdict->rounds.items[tip].number)
        leave(judge);
    begin_round(judge);
}

/* A score that does not follow from the tip's shows a backup or a restart that the log did not tell. */
static void follow_score(struct judge *judge, int32_t number)
{
    struct tl_server_match was = *playing(judge);
    int32_t expected = was.tip != TL_NOWHERE ? judge->verdict->rounds.items[was.tip].number + 1 : 1;
    int32_t round = number > 1 && number != expected ? find_round(judge, number - 1, TL_NO_SCORE) : TL_NOWHERE;
    int32_t at = judge->at;
    if (round == TL_NOWHERE && number >= expected)
        return;
    judge->at = was.undecided;
    if (round != TL_NOWHERE)
        go_back_to(judge, round);
    else
        leave(judge);
    bool has_kill = judge->has_kill;
    begin_round(judge);
    judge->has_kill = has_kill;
    judge->at = at;
}

static bool plant_tree(struct judge *judge)
{
    if (judge->tree != TL_NOWHERE)
        return true;
    judge->tree = (int32_t)judge->verdict->matches.count;
    return TL_PUSH(judge->verdict->matches, judge->new);
}

static bool decide_round(struct judge *judge, int32_t score)
{
    struct tl_server_verdict *verdict = judge->verdict;
    if (playing(judge)->undecided == TL_NOWHERE || (score != TL_NO_SCORE && tl_rounds_in(score) == 0))
        return true;
    if (score != TL_NO_SCORE)
        follow_score(judge, tl_rounds_in(score));
    if (!plant_tree(judge))
        return false;
    struct tl_server_match *match = playing(judge);
    int32_t next = match->tip != TL_NOWHERE ? verdict->rounds.items[match->tip].number + 1 : 1;
    struct tl_round round = {
        match->undecided, TL_NOWHERE, match->tip, score != TL_NO_SCORE ? tl_rounds_in(score) : next, score,
        judge->tree};
    match->lacks_start |=
        match->tip == TL_NOWHERE && (round.number > 1 || fact_at(judge, round.begin)->kind == TL_FACT_BEGAN);
    match->tip = (int32_t)verdict->rounds.count;
    match->undecided = TL_NOWHERE;
    match->fights += judge->has_kill;
    match->map = judge->conditions.map;
    judge->last_result = judge->at;
    return TL_PUSH(verdict->rounds, round);
}

/* Team Fortress may log it before its round's result, or in the middle of a round. */
static bool end_match(struct judge *judge)
{
    if (is_team_fortress(judge) && !decide_round(judge, TL_NO_SCORE))
        return false;
    if (judge->tree == TL_NOWHERE)
        return true;
    playing(judge)->outcome = TL_ENDED;
    playing(judge)->map = judge->conditions.map;
    judge->last_end = judge->at;
    close_round(judge, judge->at);
    playing(judge)->last = judge->at;
    judge->tree = TL_NOWHERE;
    judge->new = no_match();
    return true;
}

/* A round begins with its freeze period where there is one. Team Fortress often logs its first start twice. */
static void start_round(struct judge *judge)
{
    const struct tl_server_match *match = playing(judge);
    bool is_stray = !is_team_fortress(judge) && match->tip == TL_NOWHERE && judge->last_end > judge->last_load;
    if (!is_stray && (match->undecided == TL_NOWHERE || fact_at(judge, match->undecided)->kind == TL_FACT_BEGAN))
        begin_round(judge);
}

/* A server restarts by itself after an end, and plays empty rounds. So then only a fight shows that a match is on. */
static bool look_for_sign(struct judge *judge, struct tl_fact fact)
{
    bool begins = fact.kind == TL_FACT_ROUND_START && judge->last_end <= judge->last_load;
    int32_t start = playing(judge)->start;
    /* An older server does not say that it warms up, but it begins that without a freeze period. */
    if (fact.kind == TL_FACT_ROUND_START && playing(judge)->tip == TL_NOWHERE && start != TL_NOWHERE &&
        fact_at(judge, start)->kind == TL_FACT_MATCH_START && fact.us - fact_at(judge, start)->us <= TL_LOG_SLACK_US &&
        judge->conditions.settings[TL_FREEZE_TIME] * INT64_C(1000) > 2 * TL_LOG_SLACK_US)
        judge->conditions.is_warm_up = true;
    bool is_sign = (begins || fact.kind == TL_FACT_KILL) && start != TL_NOWHERE && !judge->conditions.is_warm_up;
    return !is_sign || TL_PUSH(judge->signs, judge->at);
}

static bool has_sign_after(const struct judge *judge, int32_t at)
{
    return judge->signs.count > 0 && *TL_LAST(judge->signs) > at;
}

static bool hear(struct judge *judge, struct tl_fact fact)
{
    switch (fact.kind) {
    case TL_FACT_BEGAN: /* The log may begin in the middle of a round. */
        if (judge->at == 0)
            begin_round(judge);
        return true;
    case TL_FACT_BREAK:
        if (fact.value == TL_IDLED)
            leave(judge);
        return true;
    case TL_FACT_LOAD:
        judge->last_load = judge->at;
        /* fall through */
    case TL_FACT_LEFT:
        leave(judge);
        return true;
    case TL_FACT_MATCH_START:
        leave(judge);
        /* fall through */
    case TL_FACT_FREEZE:
    case TL_FACT_RELOADED:
        begin_round(judge);
        return true;
    case TL_FACT_ROUND_START:
        start_round(judge);
        return true;
    case TL_FACT_KILL:
        judge->has_kill = true;
        return true;
    case TL_FACT_BACKUP:
        load_backup(judge, fact.value);
        return true;
    case TL_FACT_RESULT:
        return decide_round(judge, fact.value);
    default:
        return fact.kind != TL_FACT_GAME_OVER || end_match(judge);
    }
}

/* A lobby reaches back to the match before, or to when the server came up or loaded its map. It does so from where the
 * match was first shown, so that its instants stay the same when it turns out to start later. */
static int32_t find_lobby(struct judge *judge, int32_t start, int32_t last_before)
{
    int32_t first = start != TL_NOWHERE ? start : (int32_t)judge->facts->list.count - 1;
    int64_t forgotten_us = fact_at(judge, first)->us - TL_LONGEST_SILENCE_US;
    for (; judge->signs_passed < judge->signs.count; judge->signs_passed++) {
        int32_t sign = judge->signs.items[judge->signs_passed];
        if (sign > last_before && fact_at(judge, sign)->us >= forgotten_us) {
            first = (int32_t)tl_min(first, sign);
            break;
        }
    }
    int64_t earliest_us = fact_at(judge, first)->us - LONGEST_LOBBY_S * TL_SECOND_US;
    while (first > last_before + 1 && fact_at(judge, first)->kind != TL_FACT_BEGAN &&
           fact_at(judge, first - 1)->us >= earliest_us)
        first--;
    return first;
}

/* A backup may yet take up a match that was left. It is abandoned once the server has gone on to something else. */
static bool is_abandoned(const struct judge *judge, const struct tl_server_match *match)
{
    return match->last != TL_NOWHERE &&
           (is_team_fortress(judge) || judge->last_result > match->last ||
            (has_sign_after(judge, match->last) && match->map != judge->conditions.map) ||
            judge->facts->state.latest_us - fact_at(judge, match->last)->us > TL_LONGEST_SILENCE_US);
}

/* What was played in the middle of a match, and not to its end, is only superseded play of that match. */
static int32_t sift(struct judge *judge)
{
    struct tl_server_verdict *verdict = judge->verdict;
    size_t kept = 0;
    int32_t reach = TL_NOWHERE;
    for (size_t i = 0; i < verdict->matches.count; i++) {
        struct tl_server_match match = verdict->matches.items[i];
        int32_t last = match.last != TL_NOWHERE ? match.last : INT32_MAX;
        if (match.outcome != TL_ENDED && (match.fights < FEWEST_FIGHTS || last < reach))
            continue;
        if (match.outcome != TL_ENDED && is_abandoned(judge, &match))
            match.outcome = TL_ABANDONED;
        match.first = find_lobby(judge, match.start, reach < match.start ? reach : match.start - 1);
        reach = (int32_t)tl_max(reach, match.outcome != TL_NO_OUTCOME ? last : INT32_MAX);
        verdict->matches.items[kept++] = match;
    }
    verdict->matches.count = kept;
    return reach;
}

static void conclude(struct judge *judge)
{
    struct tl_server_verdict *verdict = judge->verdict;
    struct tl_server_match latest = *playing(judge);
    int32_t reach = sift(judge);
    if (judge->facts->list.count == 0 || reach == INT32_MAX)
        return;
    bool is_under_way = latest.start != TL_NOWHERE && !judge->conditions.is_warm_up &&
                        (latest.tip != TL_NOWHERE || fact_at(judge, latest.start)->kind != TL_FACT_BEGAN);
    verdict->latest = is_under_way ? latest : no_match();
    verdict->latest.map = judge->conditions.map;
    verdict->latest.first = find_lobby(judge, verdict->latest.start, reach);
    verdict->looks_like_one = has_sign_after(judge, reach);
}

bool tl_judge(const struct tl_facts *facts, struct tl_server_verdict *verdict)
{
    struct judge judge = {facts,      verdict,    .conditions = tl_first_conditions(),
                          TL_NOWHERE, no_match(), false,
                          TL_NOWHERE, TL_NOWHERE, TL_NOWHERE};
    bool ok = true;
    *verdict = (struct tl_server_verdict){.latest = no_match()};
    for (; ok && (size_t)judge.at < facts->list.count; judge.at++) {
        struct tl_fact fact = facts->list.items[judge.at];
        ok = hear(&judge, fact);
        tl_follow_conditions(&judge.conditions, fact);
        ok = ok && look_for_sign(&judge, fact);
    }
    if (ok)
        conclude(&judge);
    TL_RELEASE(judge.signs);
    return ok;
}

void tl_server_verdict_release(struct tl_server_verdict *verdict)
{
    TL_RELEASE(verdict->rounds);
    TL_RELEASE(verdict->matches);
}
