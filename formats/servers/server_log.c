#include "formats/servers/server_log.h"

#include <inttypes.h>

#include "formats/answers/answers.h"
#include "formats/games/game.h"
#include "formats/servers/lines.h"
#include "formats/servers/match.h"
#include "formats/text/json.h"

enum { MOST_LISTED = 10000 };

size_t tl_picked_match(const struct tl_server_verdict *verdict, int64_t pick)
{
    if (pick > 0)
        return (size_t)pick - 1;
    for (size_t i = 0; i < verdict->matches.count; i++) {
        if (verdict->matches.items[i].outcome == TL_ENDED)
            return i;
    }
    return (size_t)tl_max((int64_t)tl_count_shown(verdict) - 1, 0);
}

static json_t *json_utc_of(const struct tl_reading *reading, const struct tl_facts *facts, int32_t fact)
{
    return tl_json_utc(
        (struct tl_utc){fact != TL_NOWHERE && !reading->lacks_zone ? facts->list.items[fact].us : TL_UNKNOWN});
}

/* What has come since the last match is listed only if it is the one that was picked. */
static int64_t list_matches(struct tl_reading *reading, const struct tl_facts *facts,
                            const struct tl_server_verdict *verdict, size_t picked)
{
    size_t count = verdict->matches.count + (picked == verdict->matches.count && verdict->latest.start != TL_NOWHERE);
    int64_t ended = 0;
    reading->matches = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct tl_server_match *match = tl_shown_match(verdict, i);
        const char *map = tl_name_of_map(facts, match->map);
        bool is_over = match->outcome != TL_NO_OUTCOME;
        ended += match->outcome == TL_ENDED;
        if (i < MOST_LISTED)
            json_array_append_new(reading->matches,
                                  json_pack("{so so si ss? ss? sb}", "start_utc",
                                            json_utc_of(reading, facts, match->start), "end_utc",
                                            json_utc_of(reading, facts, is_over ? match->last : TL_NOWHERE), "rounds",
                                            match->tip != TL_NOWHERE ? verdict->rounds.items[match->tip].number : 0,
                                            "map", *map != '\0' ? map : NULL, "outcome",
                                            is_over ? tl_outcome_name(match->outcome) : NULL, "picked", i == picked));
    }
    return ended;
}

static bool read_picked(struct tl_reading *reading, const struct tl_facts *facts,
                        const struct tl_server_verdict *verdict, bool is_cut, struct tl_error *error)
{
    int64_t pick = reading->adapter.options.pick;
    size_t picked = tl_picked_match(verdict, pick);
    if (picked > 0 && picked >= tl_count_shown(verdict))
        return tl_fail(error, TL_BAD_REQUEST,
                       "pick is %" PRId64 ", but the log has %zu; tickline info lists its matches", pick,
                       tl_count_shown(verdict));
    const struct tl_server_match *match = tl_shown_match(verdict, picked);
    if (!tl_write_server_match(reading, facts, verdict, match, error))
        return false;
    int64_t ended = list_matches(reading, facts, verdict, picked);
    tl_end_game(reading, is_cut);
    if (match->start == TL_NOWHERE)
        tl_warn(reading, "no_match", "no match of Counter-Strike or Team Fortress 2 is under way in this log");
    reading->lacks_pick = pick == 0 && ended > 1;
    if (reading->lacks_pick)
        tl_warn(reading, "more_matches",
                "the log has %" PRId64 " finished matches, and this is the first; choose with --pick N, or push --each",
                ended);
    return true;
}

bool tl_read_picked_match(struct tl_reading *reading, const struct tl_facts *facts, bool is_cut, struct tl_error *error)
{
    struct tl_server_verdict verdict;
    reading->lacks_zone = reading->adapter.calendar.zone == NULL;
    bool ok = (tl_judge(facts, &verdict) || tl_no_memory(error)) &&
              (facts->list.count == 0 || read_picked(reading, facts, &verdict, is_cut, error));
    tl_server_verdict_release(&verdict);
    return ok;
}

static bool begins(struct tl_slice start)
{
    return tl_first_stamp(start, &(int64_t){0});
}

static bool read_server_log(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct tl_facts facts = {0};
    struct tl_line_reader reader = {&facts, &reading->adapter.calendar, reading->unfinished};
    bool ok = tl_read_lines(&reader, input, error) && tl_read_picked_match(reading, &facts, input->is_cut, error);
    tl_facts_release(&facts);
    return ok;
}

const struct tl_format TL_SERVER_LOG = {.begins = begins, .read = read_server_log, .is_game = true};
