#include "formats/games/team_fortress.h"

#include <stdlib.h>

#include "timeline/model/stretches.h"

/* Lines are timed in whole seconds, and a few may be written just after the pause that they came before. */
static const int64_t SLACK_US = 2 * TL_SECOND_US;

/* The game leaves pauses out of its own length of a round. So that shows a pause that no plug-in logged. */
static bool check_length(struct tl_server_log *log, struct tl_slice text)
{
    struct tl_timeline *draft = log->reading->batch.draft;
    struct tl_durations durations;
    int64_t length_us;
    if (!tl_is_picked(log) || !log->match.has_started || log->match.has_mini_rounds ||
        !tl_accept(&text, " (seconds \"") || !tl_read_decimal(tl_take_until(&text, '"'), 6, &length_us, NULL))
        return true;
    if (!TL_LOG(log, 0) || !tl_update_stretches(draft, log->error))
        return false;
    tl_durations_of(draft, &durations);
    int64_t played_us = durations.match_us - log->match.round_began_us;
    if (llabs(played_us - length_us) > 3 * SLACK_US)
        tl_warn(log->reading, "round_differs",
                "the game counts %s for %s, and the log's times give %s; a pause may be missing, which a correction "
                "can add",
                tl_format_clock(length_us, 0).text, tl_round_label(log->match.round).text,
                tl_format_clock(played_us, 0).text);
    return true;
}

static bool read_world_event(struct tl_server_log *log, struct tl_slice text)
{
    struct tl_server_match *match = &log->match;
    struct tl_slice name = tl_take_until(&text, '"');
    match->has_mini_rounds |= tl_accept(&(struct tl_slice){name.at, name.length}, "Mini_Round_");
    if (tl_slice_is(name, "Round_Start")) /* The first often comes twice. */
        return match->has_started ? tl_log_pause(log, false, NULL) && tl_log_round(log) : tl_log_start(log);
    if (tl_slice_is(name, "Round_Win") || tl_slice_is(name, "Round_Stalemate")) {
        match->rounds_decided = match->round;
        return tl_log_pause(log, false, NULL);
    }
    if (tl_slice_is(name, "Game_Paused") || tl_slice_is(name, "Game_Unpaused"))
        return tl_log_pause(log, tl_slice_is(name, "Game_Paused"), NULL);
    if (tl_slice_is(name, "Round_Length"))
        return check_length(log, text);
    /* The title comes last, and is free text. */
    if (tl_slice_is(name, "meta_data") && (!tl_accept(&text, " (matchid \"") || tl_pass_to(&text, "\")")) &&
        tl_accept(&text, " (map \""))
        tl_log_map(log, text);
    return !tl_slice_is(name, "Game_Over") || tl_log_end(log);
}

/* A player's name could hold the start of such a line, and any line that follows it. So chat is ruled out too. */
static bool shows_play(struct tl_slice action)
{
    return (tl_accept(&action, "triggered \"damage\" ") || tl_accept(&action, "triggered \"healed\" ")) &&
           !tl_has_part(action, ">\" say");
}

bool tl_read_team_fortress_line(struct tl_server_log *log, struct tl_slice text)
{
    if (tl_accept(&text, "World triggered \""))
        return read_world_event(log, text);
    /* The line that lifts a pause can be missing. */
    bool may_go_on = log->match.is_paused && log->now_us - log->match.paused_at_us >= SLACK_US;
    return !may_go_on || !shows_play(tl_action_of(text)) || tl_log_pause(log, false, NULL);
}
