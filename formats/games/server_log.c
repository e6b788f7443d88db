#include "formats/games/server_log.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "formats/games/counter_strike.h"
#include "formats/games/team_fortress.h"
#include "timeline/model/stretches.h"

enum { STAMP = sizeof "03/01/2026 - 21:00:00" - 1, STAMPED_WITHIN_LINES = 20 };

/* "L 03/01/2026 - 21:00:00: text". Some hosts drop the L, and a log sent over HTTP has "21:00:00.250 - text". */
static bool split_line(struct tl_slice line, struct tl_slice *stamp, struct tl_slice *text)
{
    tl_accept(&line, "\xEF\xBB\xBF");
    tl_accept(&line, "L ");
    if (line.length <= STAMP || line.at[2] != '/' || line.at[5] != '/' || memcmp(line.at + 10, " - ", 3) != 0)
        return false;
    size_t end = STAMP + (line.at[STAMP] == '.' && line.length > STAMP + 4 ? 4 : 0);
    *stamp = (struct tl_slice){line.at, end};
    *text = (struct tl_slice){line.at + end, line.length - end};
    while (text->length > 0 && (text->at[text->length - 1] == '\r' || text->at[text->length - 1] == ' '))
        text->length--;
    return tl_accept(text, ": ") || tl_accept(text, " - ");
}

static bool read_stamp(struct tl_slice stamp, int64_t *local_us)
{
    char text[] = "YYYY-MM-DDThh:mm:ss.000";
    memcpy(text, stamp.at + 6, 4);
    memcpy(text + 5, stamp.at, 2);
    memcpy(text + 8, stamp.at + 3, 2);
    memcpy(text + 11, stamp.at + 13, stamp.length - 13);
    return tl_read_date_time((struct tl_slice){text, sizeof text - 1}, local_us, &(bool){false}, NULL);
}

static bool begins(struct tl_slice start)
{
    struct tl_slice stamp;
    struct tl_slice text;
    for (int line = 0; line < STAMPED_WITHIN_LINES && start.length > 0; line++) {
        if (split_line(tl_take_until(&start, '\n'), &stamp, &text))
            return read_stamp(stamp, &(int64_t){0});
    }
    return false;
}

static bool open_epoch(struct tl_server_log *log)
{
    const struct tl_timeline *draft = log->reading->batch.draft;
    log->match.is_open = true;
    log->match.origin_us = log->now_us;
    return TL_LOG(log, (log->reading->lacks_zone ? 0 : TL_HAS_UTC) | TL_HAS_EPOCH, .utc = {log->now_us},
                  .epoch = tl_is_empty(draft) ? 0 : draft->epoch.number + 1);
}

/* The server's wall clock is all that a log has. Where that is set back, the match goes on in a new epoch. */
static bool come_to(struct tl_server_log *log, int64_t utc_us)
{
    bool steps_back = log->match.is_open && utc_us < log->now_us - TL_DISORDER_US;
    if (steps_back) {
        TL_LOG_WARNING(log, "clock_stepped",
                       "the server's clock goes back by %s, so the time between this line and the last is lost; if "
                       "summer time ended, name the zone with --zone",
                       tl_format_clock(log->now_us - utc_us, 0).text);
        if (!TL_LOG(log, 0))
            return false;
    }
    log->now_us = log->match.is_open && !steps_back ? tl_max(log->now_us, utc_us) : utc_us;
    return (log->match.is_open && !steps_back) || open_epoch(log);
}

static bool read_line(struct tl_server_log *log, struct tl_slice line)
{
    struct tl_slice stamp;
    struct tl_slice text;
    int64_t us;
    if (!split_line(line, &stamp, &text) || !read_stamp(stamp, &us))
        return true;
    struct tl_calendar *calendar = &log->reading->adapter.calendar;
    log->reading->lacks_zone = calendar->zone == NULL;
    if ((calendar->zone != NULL && !tl_to_utc(calendar, us, &us, log->error)) || !come_to(log, us))
        return false;
    if (tl_accept(&text, "Loading map \"") || tl_accept(&text, "Started map \"")) {
        tl_log_map(log, text);
        return true;
    }
    log->is_counter_strike = log->is_counter_strike || tl_is_counter_strike_line(text);
    /* CS2 differs from CS:GO in its players' ids, and in writing each round's figures as JSON. */
    log->has_new_ids = log->has_new_ids ||
                       (log->match.is_in_round && tl_has_part(text, "><[U:") && !tl_has_part(text, "><STEAM_")) ||
                       tl_accept(&(struct tl_slice){text.at, text.length}, "JSON_BEGIN");
    return log->is_counter_strike ? tl_read_counter_strike_line(log, text) : tl_read_team_fortress_line(log, text);
}

/* False if there is no whole line to take. One that is longer than the window is taken in parts, which say nothing. */
static bool take_line(const struct tl_reading *reading, struct tl_input *input, struct tl_slice *line)
{
    struct tl_slice rest = input->window;
    *line = tl_take_until(&rest, '\n');
    bool lacks_end = line->length == input->window.length && input->refill == NULL;
    if (input->window.length == 0 || (lacks_end && (reading->unfinished || input->is_cut)))
        return false;
    input->window = rest;
    return true;
}

bool tl_read_server_lines(struct tl_server_log *log, struct tl_input *input, struct tl_error *error)
{
    struct tl_reading *reading = log->reading;
    int64_t pick = tl_max(reading->adapter.options.pick, 1);
    bool goes_past = log->ended >= pick;
    struct tl_slice line;
    log->error = error;
    while (goes_past || log->ended < pick) {
        if (!tl_input_fill(input, error))
            return false;
        if (!take_line(reading, input, &line))
            break;
        reading->line = ++log->line;
        if (!read_line(log, line))
            return tl_fail_at_line(error, log->line);
    }
    if (log->match.has_started)
        tl_tag_match(log);
    return (!log->match.is_open || TL_LOG(log, 0)) &&
           (tl_is_empty(reading->batch.draft) || tl_update_stretches(reading->batch.draft, error));
}

static bool read_server_log(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct tl_server_log log = {reading};
    int64_t pick = reading->adapter.options.pick;
    /* The second call reads on past the picked match, to list the others. */
    for (int call = 0; call < 2; call++) {
        if (!tl_read_server_lines(&log, input, error))
            return false;
    }
    if (log.match.has_started)
        tl_list_match(&log, false);
    int64_t count = log.ended + log.match.has_started;
    if (pick > tl_max(count, 1))
        return tl_fail(error, TL_BAD_REQUEST,
                       "pick is %" PRId64 ", but the log has %" PRId64 "; tickline info lists its matches", pick,
                       count);
    tl_end_game(reading, input->is_cut);
    if (count == 0)
        tl_warn(reading, "no_match", "no match of Counter-Strike or Team Fortress 2 starts in this log");
    reading->lacks_pick = pick == 0 && log.ended > 1;
    if (reading->lacks_pick)
        tl_warn(reading, "more_matches",
                "the log has %" PRId64 " finished matches, and this is the first; choose with --pick N, or push --each",
                log.ended);
    return true;
}

const struct tl_format TL_SERVER_LOG = {.begins = begins, .read = read_server_log, .is_game = true};
