#include "formats/games/server_match.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/utf8.h"
#include "formats/text/json.h"
#include "timeline/model/stretches.h"

bool tl_log_record(struct tl_server_log *log, struct tl_record record)
{
    record.has |= TL_HAS_SESSION;
    record.session.us = log->now_us - log->match.origin_us;
    return !tl_is_picked(log) || tl_batch_add(&log->reading->batch, &record, log->error);
}

struct tl_text tl_round_label(int64_t round)
{
    struct tl_text label;
    snprintf(label.text, sizeof label.text, "round %" PRId64, round);
    return label;
}

bool tl_log_round(struct tl_server_log *log)
{
    struct tl_server_match *match = &log->match;
    struct tl_durations durations;
    if (match->round > match->rounds_decided)
        return true;
    match->round = match->rounds_decided + 1;
    if (!TL_LOG(log, .event = TL_PERIOD, .label = tl_round_label(match->round).text))
        return false;
    if (tl_is_picked(log) && !tl_update_stretches(log->reading->batch.draft, log->error))
        return false;
    tl_durations_of(log->reading->batch.draft, &durations);
    match->round_began_us = durations.match_us;
    return true;
}

bool tl_log_start(struct tl_server_log *log)
{
    struct tl_server_match *match = &log->match;
    enum tl_event event = match->has_started ? TL_RESTART : TL_START;
    match->has_started = true;
    match->start_us = log->now_us;
    match->round = match->rounds_decided = 0;
    match->is_paused = match->is_reloading = false;
    return TL_LOG(log, .event = event) && tl_log_round(log);
}

bool tl_log_pause(struct tl_server_log *log, bool pauses, const char *label)
{
    if (pauses == log->match.is_paused)
        return true;
    log->match.is_paused = pauses;
    log->match.paused_at_us = log->now_us;
    return TL_LOG(log, .event = pauses ? TL_PAUSE : TL_RESUME, .label = pauses ? label : NULL);
}

void tl_tag_match(const struct tl_server_log *log)
{
    if (!tl_is_picked(log))
        return;
    tl_tag_game(log->reading, "game", tl_slice_of(!log->is_counter_strike ? "tf2" : log->has_new_ids ? "cs2" : "csgo"));
    tl_tag_game(log->reading, "map", tl_slice_of(log->map));
}

void tl_list_match(const struct tl_server_log *log, bool has_ended)
{
    enum { MOST_LISTED = 10000 };
    struct tl_reading *reading = log->reading;
    if (reading->matches == NULL)
        reading->matches = json_array();
    if (json_array_size(reading->matches) < MOST_LISTED)
        json_array_append_new(
            reading->matches,
            json_pack("{so so sI ss?}", "start_utc",
                      tl_json_utc((struct tl_utc){reading->lacks_zone ? TL_UNKNOWN : log->match.start_us}), "end_utc",
                      tl_json_utc((struct tl_utc){has_ended && !reading->lacks_zone ? log->now_us : TL_UNKNOWN}),
                      "rounds", (json_int_t)log->match.rounds_decided, "map", *log->map != '\0' ? log->map : NULL));
}

bool tl_log_end(struct tl_server_log *log)
{
    if (!log->match.has_started)
        return true;
    if (!TL_LOG(log, .event = TL_END))
        return false;
    tl_tag_match(log);
    tl_list_match(log, true);
    log->ended++;
    log->match = (struct tl_server_match){0};
    return true;
}

void tl_log_map(struct tl_server_log *log, struct tl_slice text)
{
    struct tl_slice name = tl_take_until(&text, '"');
    snprintf(log->map, sizeof log->map, "%.*s", (int)tl_min((int64_t)name.length, sizeof log->map), name.at);
    tl_make_printable(log->map);
}

/* A player is written "name<number><id><team>". The first such end is taken, since chat can have more. */
struct tl_slice tl_action_of(struct tl_slice text)
{
    return tl_accept(&text, "\"") && tl_pass_to(&text, "><") && tl_pass_to(&text, ">\" ") ? text : tl_slice_of("");
}
