#include "formats/servers/match.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/beside/source.h"
#include "formats/games/game.h"
#include "formats/servers/counter_strike.h"
#include "formats/servers/team_fortress.h"
#include "timeline/model/stretches.h"

/* A few facts after a match's end still bear on it: the tick that follows it, and the last round's length. */
static const int64_t AFTERMATH_US = 5 * TL_SECOND_US;

struct writing {
    struct tl_scribe scribe;
    const struct tl_server_verdict *verdict;
    const struct tl_server_match *match;
    TL_ARRAY(struct tl_round) official; /* In order. One that is undecided comes last. */
    size_t begun;                       /* How many of those have. */
    size_t next_played;                 /* Among all rounds, the first that has not. */
    int64_t stood_us;                   /* The match clock at the end of the latest official round. */
    int64_t frame;                      /* The epoch's latest, or -1. */
    struct tl_counter_strike counter_strike;
    struct tl_team_fortress team_fortress;
};

static bool is_team_fortress(const struct writing *writing)
{
    return writing->scribe.facts->state.game == TL_TEAM_FORTRESS;
}

static bool list_official(struct writing *writing)
{
    const struct tl_server_match *match = writing->match;
    const struct tl_round *rounds = writing->verdict->rounds.items;
    size_t count = 0;
    for (int32_t round = match->tip; round != TL_NOWHERE; round = rounds[round].before)
        count++;
    if (!TL_APPEND(writing->official, NULL, count))
        return false;
    for (int32_t round = match->tip; round != TL_NOWHERE; round = rounds[round].before) {
        writing->official.items[--count] = rounds[round];
        writing->next_played = (size_t)round;
    }
    writing->next_played = match->tip != TL_NOWHERE ? writing->next_played : writing->verdict->rounds.count;
    int32_t next = match->tip != TL_NOWHERE ? rounds[match->tip].number + 1 : 1;
    return match->undecided == TL_NOWHERE || match->outcome == TL_ENDED ||
           TL_PUSH(writing->official, (struct tl_round){match->undecided, TL_NOWHERE, .number = next});
}

/* Epochs and frames */

static bool open_epoch(struct writing *writing, int64_t us)
{
    struct tl_scribe *scribe = &writing->scribe;
    const struct tl_timeline *draft = scribe->reading->batch.draft;
    scribe->origin_us = scribe->now_us = us;
    writing->frame = -1;
    return TL_SCRIBE(scribe, (scribe->reading->lacks_zone ? 0 : TL_HAS_UTC) | TL_HAS_EPOCH, .utc = {us},
                     .epoch = tl_is_empty(draft) ? 0 : draft->epoch.number + 1);
}

static bool close_epoch(struct tl_scribe *scribe, struct tl_fact fact)
{
    if (fact.value != TL_CLOCK_STEPPED || !scribe->has_started || scribe->at + 1 >= scribe->until)
        return TL_SCRIBE(scribe, 0);
    return TL_SCRIBE_DOUBT(scribe, "clock_stepped",
                           "the server's clock goes back by %s, so the time between this line and the next is lost; if "
                           "summer time ended, name the zone with --zone",
                           tl_format_clock(fact.us - tl_scribe_fact(scribe, scribe->at + 1)->us, 0).text);
}

static bool pass_time(struct writing *writing, int64_t us)
{
    bool ok = !writing->scribe.has_started ||
              (is_team_fortress(writing) ? tl_team_fortress_wait(&writing->team_fortress, us)
                                         : tl_counter_strike_wait(&writing->counter_strike, us));
    tl_scribe_come_to(&writing->scribe, us);
    return ok;
}

/* A tick is timed by a header. It must not move the lines around it. */
static bool write_tick(struct writing *writing, int64_t us, int64_t tick, int64_t next_us)
{
    if (us < writing->scribe.now_us || us > next_us || tick < writing->frame)
        return true;
    writing->frame = tick;
    return pass_time(writing, us) && TL_SCRIBE(&writing->scribe, TL_HAS_FRAME, .frame = tick);
}

/* Rounds */

static bool announce(struct writing *writing, int32_t number)
{
    char label[32];
    if (number == writing->scribe.round)
        return true;
    snprintf(label, sizeof label, "round %" PRId32, number);
    writing->scribe.round = number;
    return TL_SCRIBE(&writing->scribe, .event = TL_PERIOD, .label = label);
}

static bool start(struct writing *writing, const struct tl_round *round)
{
    struct tl_scribe *scribe = &writing->scribe;
    scribe->has_started = true;
    scribe->conditions = writing->match->conditions;
    return TL_SCRIBE(scribe, .event = TL_START) && announce(writing, round->number) &&
           (!writing->match->lacks_start ||
            TL_SCRIBE_DOUBT(scribe, "no_start",
                            "the log begins after the match did, so the match is timed from round %" PRId32
                            "; give the server's whole folder, or the file before this one too",
                            round->number));
}

/* What was played since the official round before this one did not stand, so the clock goes back to that one's end. */
static bool go_on_with(struct writing *writing, const struct tl_round *round)
{
    struct tl_scribe *scribe = &writing->scribe;
    bool restores = scribe->clock_us > writing->stood_us;
    if (restores) {
        scribe->clock_us = writing->stood_us;
        scribe->round = 0;
    }
    return (!restores || TL_SCRIBE(scribe, .event = TL_RESTORE, .has = TL_HAS_MATCH, .match = {writing->stood_us})) &&
           announce(writing, round->number) &&
           (round->number == round[-1].number + 1 ||
            TL_SCRIBE_DOUBT(scribe, "rounds_missing",
                            "the log lacks the results between round %" PRId32 " and round %" PRId32
                            ", so their time may be missing; look for a file that was left out",
                            round[-1].number, round->number));
}

static bool write_rounds(struct writing *writing)
{
    struct tl_scribe *scribe = &writing->scribe;
    const struct tl_round *official = writing->official.items;
    const struct tl_round *next = writing->begun < writing->official.count ? &official[writing->begun] : NULL;
    const struct tl_round *played = writing->next_played < writing->verdict->rounds.count
                                        ? &writing->verdict->rounds.items[writing->next_played]
                                        : NULL;
    bool begins_played = played != NULL && played->begin == scribe->at;
    writing->next_played += begins_played;
    if (writing->begun > 0 && official[writing->begun - 1].end == scribe->at) {
        writing->stood_us = scribe->clock_us;
        if (next != NULL && !announce(writing, next->number))
            return false;
    }
    if (next != NULL && next->begin == scribe->at)
        return (writing->begun++ == 0 ? start : go_on_with)(writing, next);
    return !begins_played || next == NULL || scribe->clock_us == writing->stood_us || announce(writing, played->number);
}

/* A backup of the very end can take that back, and the server then ends the match again. */
static bool write_end(struct writing *writing, struct tl_fact fact)
{
    struct tl_scribe *scribe = &writing->scribe;
    const struct tl_server_match *match = writing->match;
    if (match->outcome == TL_NO_OUTCOME)
        return tl_scribe_pause(scribe, true, "interrupted");
    if (match->outcome == TL_ABANDONED)
        return TL_SCRIBE(scribe, .event = TL_ABANDON);
    int32_t rounds = TL_LAST(writing->official)->number;
    return (fact.value == TL_NO_SCORE || tl_rounds_in(fact.value) == rounds ||
            TL_SCRIBE_DOUBT(scribe, "rounds_differ",
                            "the final score counts %" PRId32 " rounds, and the log has %" PRId32
                            "; check the match's periods",
                            tl_rounds_in(fact.value), rounds)) &&
           TL_SCRIBE(scribe, .event = TL_END);
}

static bool write_fact(struct writing *writing, struct tl_fact fact)
{
    struct tl_scribe *scribe = &writing->scribe;
    int32_t last = writing->match->last;
    bool is_left = last != TL_NOWHERE && scribe->at > last;
    if (fact.kind == TL_FACT_TICK)
        return write_tick(writing, fact.us, fact.value,
                          scribe->at + 1 < scribe->until ? tl_scribe_fact(scribe, scribe->at + 1)->us : INT64_MAX);
    if (fact.kind == TL_FACT_BEGAN && scribe->at > writing->match->first && !open_epoch(writing, fact.us))
        return false;
    if (!pass_time(writing, fact.us) || (!is_left && !write_rounds(writing)))
        return false;
    if (scribe->at == last && !write_end(writing, fact))
        return false;
    if (fact.kind == TL_FACT_BREAK && !close_epoch(scribe, fact))
        return false;
    if (!scribe->has_started || is_left || scribe->at == last)
        return true;
    return is_team_fortress(writing) ? tl_team_fortress_write(&writing->team_fortress, fact)
                                     : tl_counter_strike_write(&writing->counter_strike, fact);
}

/* A match that is over gets the tick after its end. Any other goes on to the latest line and tick. */
static bool write_tail(struct writing *writing)
{
    struct tl_scribe *scribe = &writing->scribe;
    const struct tl_facts *facts = scribe->facts;
    if (writing->match->outcome == TL_NO_OUTCOME)
        return (facts->state.tick_us == 0 || write_tick(writing, facts->state.tick_us, facts->state.tick, INT64_MAX)) &&
               pass_time(writing, scribe->until_us) && TL_SCRIBE(scribe, 0);
    for (size_t at = (size_t)scribe->until; at < facts->list.count; at++) {
        struct tl_fact fact = facts->list.items[at];
        if (fact.kind == TL_FACT_BEGAN || fact.us > scribe->until_us + AFTERMATH_US)
            break;
        if (fact.kind == TL_FACT_TICK)
            return write_tick(writing, fact.us, fact.value, INT64_MAX);
    }
    return true;
}

static bool write_beside(const struct writing *writing)
{
    static const char *const GAMES[] = {
        [TL_TEAM_FORTRESS] = "tf2", [TL_GLOBAL_OFFENSIVE] = "csgo", [TL_COUNTER_STRIKE_2] = "cs2"};
    struct tl_reading *reading = writing->scribe.reading;
    const struct tl_facts *facts = writing->scribe.facts;
    if (writing->scribe.has_started) {
        tl_tag_game(reading, "game", tl_slice_of(GAMES[facts->state.game]));
        tl_tag_game(reading, "map", tl_slice_of(tl_name_of_map(facts, writing->match->map)));
    }
    return tl_put_source(reading->batch.draft, tl_source_of_facts(facts));
}

bool tl_write_server_match(struct tl_reading *reading, const struct tl_facts *facts,
                           const struct tl_server_verdict *verdict, const struct tl_server_match *match,
                           struct tl_error *error)
{
    bool is_over = match->outcome != TL_NO_OUTCOME;
    struct writing writing = {{facts, reading, error, match->first,
                               is_over ? match->last + 1 : (int32_t)facts->list.count,
                               is_over ? facts->list.items[match->last].us : facts->state.latest_us},
                              verdict,
                              match};
    struct tl_scribe *scribe = &writing.scribe;
    writing.team_fortress.scribe = scribe;
    bool ok = (list_official(&writing) && tl_counter_strike_begin(&writing.counter_strike, scribe,
                                                                  writing.official.items, writing.official.count)) ||
              tl_no_memory(error);
    ok = ok && open_epoch(&writing, facts->list.items[match->first].us);
    for (; ok && scribe->at < scribe->until; scribe->at++)
        ok = write_fact(&writing, facts->list.items[scribe->at]);
    ok = ok && write_tail(&writing) && (write_beside(&writing) || tl_no_memory(error));
    TL_RELEASE(writing.official);
    return ok && tl_update_stretches(reading->batch.draft, error);
}

bool tl_may_have_changed(const struct tl_facts *facts, const struct tl_server_match *match,
                         const struct tl_server_match *was, size_t count)
{
    return was == NULL || match->outcome == TL_NO_OUTCOME || match->outcome != was->outcome ||
           match->last != was->last || match->first != was->first ||
           facts->list.items[count - 1].us <= facts->list.items[match->last].us + AFTERMATH_US;
}
