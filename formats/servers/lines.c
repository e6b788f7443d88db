#include "formats/servers/lines.h"

#include <stdlib.h>

#include "base/hash.h"
#include "formats/games/game.h"
#include "formats/servers/phrases.h"

enum {
    MINUTE = sizeof "03/01/2026 - 21:00" - 1,
    STAMP = MINUTE + 3,
    FINE_STAMP = STAMP + 4,
    STAMPED_WITHIN_LINES = 20
};

/* "L 03/01/2026 - 21:00:00: text". Some hosts drop the L, and a log sent over HTTP has "21:00:00.250 - text". */
static bool split_line(struct tl_slice line, struct tl_slice *stamp, struct tl_slice *text)
{
    tl_accept(&line, "\xEF\xBB\xBF");
    tl_accept(&line, "L ");
    if (line.length <= STAMP || line.at[2] != '/' || line.at[5] != '/')
        return false;
    size_t end = line.at[STAMP] == '.' && line.length > FINE_STAMP ? FINE_STAMP : STAMP;
    *stamp = (struct tl_slice){line.at, end};
    *text = (struct tl_slice){line.at + end, line.length - end};
    while (text->length > 0 && (text->at[text->length - 1] == '\r' || text->at[text->length - 1] == ' '))
        text->length--;
    return tl_accept(text, ": ") || tl_accept(text, " - ");
}

static bool read_minute(const char *stamp, int64_t *local_us)
{
    char text[] = "YYYY-MM-DDThh:mm:00";
    memcpy(text, stamp + 6, 4);
    memcpy(text + 5, stamp, 2);
    memcpy(text + 8, stamp + 3, 2);
    memcpy(text + 11, stamp + 13, 5);
    return memcmp(stamp + 10, " - ", 3) == 0 &&
           tl_read_date_time((struct tl_slice){text, sizeof text - 1}, local_us, &(bool){false}, NULL);
}

/* The seconds and any milliseconds, or -1. */
static int64_t us_in_minute(struct tl_slice stamp)
{
    int64_t value = 0;
    for (size_t i = MINUTE + 1; i < stamp.length; i += i + 1 == STAMP ? 2 : 1) {
        if (stamp.at[i] < '0' || stamp.at[i] > '9')
            return -1;
        value = value * 10 + stamp.at[i] - '0';
    }
    value *= stamp.length == STAMP ? TL_SECOND_US : TL_SECOND_US / 1000;
    return stamp.at[MINUTE] == ':' && value <= 61 * TL_SECOND_US ? value : -1;
}

bool tl_read_stamp(struct tl_slice stamp, int64_t *local_us)
{
    if ((stamp.length != STAMP && stamp.length != FINE_STAMP) || us_in_minute(stamp) < 0 ||
        !read_minute(stamp.at, local_us))
        return false;
    *local_us += us_in_minute(stamp);
    return true;
}

bool tl_first_stamp(struct tl_slice start, int64_t *local_us)
{
    struct tl_slice stamp;
    struct tl_slice text;
    for (int line = 0; line < STAMPED_WITHIN_LINES && start.length > 0; line++) {
        if (split_line(tl_take_until(&start, '\n'), &stamp, &text))
            return tl_read_stamp(stamp, local_us);
    }
    return false;
}

static bool keep_tick(struct tl_facts *facts)
{
    struct tl_log_state *state = &facts->state;
    if (state->tick_us == state->kept_tick_us)
        return true;
    state->kept_tick_us = state->tick_us;
    state->kept_tick = state->tick;
    return TL_PUSH(facts->list, (struct tl_fact){state->tick_us, (int32_t)state->tick, TL_FACT_TICK});
}

static bool break_off(struct tl_facts *facts, enum tl_break cause, int64_t next_us)
{
    struct tl_log_state *state = &facts->state;
    bool ok = keep_tick(facts) && tl_add_fact(facts, TL_FACT_BREAK, (int32_t)cause);
    state->stepped_us += tl_max(0, state->latest_us - next_us);
    state->latest_us = next_us;
    state->tick_us = state->kept_tick_us = 0;
    return ok && tl_add_fact(facts, TL_FACT_BEGAN, 0);
}

bool tl_note_tick(struct tl_facts *facts, int64_t us, int32_t tick, bool must_keep)
{
    enum { MOST_TICKS_OFF = 2, LONGEST_LINE_S = 60 };
    struct tl_log_state *state = &facts->state;
    /* The counter begins again with a map, whose load the log may not have told. */
    if (state->tick_us != 0 && tick < state->tick && !break_off(facts, TL_RESTARTED, state->latest_us))
        return false;
    if (us <= state->tick_us)
        return true;
    int64_t span_us = us - state->kept_tick_us;
    bool bends =
        state->tick_us != 0 &&
        (span_us > LONGEST_LINE_S * TL_SECOND_US ||
         llabs(state->kept_tick + (tick - state->kept_tick) * (state->tick_us - state->kept_tick_us) / span_us -
               state->tick) >= MOST_TICKS_OFF);
    if (bends && !keep_tick(facts))
        return false;
    state->tick_us = us;
    state->tick = tick;
    return (!must_keep && state->kept_tick_us != 0) || keep_tick(facts);
}

/* A file that is closed and begun again is no break, but one that is begun after a crash is. So is a map's load. */
static bool tells_of_restart(const struct tl_facts *facts, int64_t us, struct tl_slice text)
{
    const struct tl_fact *last = TL_LAST(facts->list);
    if (last->kind == TL_FACT_BEGAN && us - last->us <= TL_LOG_SLACK_US)
        return false;
    return tl_accept(&text, "Loading map \"") || (tl_accept(&text, "Log file started ") && !facts->state.is_closed);
}

/* The server's wall clock is all that a log has, so where that is set back the log breaks off too. */
static bool come_to(struct tl_facts *facts, int64_t us, struct tl_slice text)
{
    struct tl_log_state *state = &facts->state;
    if (facts->list.count == 0 || (text.length > 0 && text.at[0] == 'L' && tl_has_part(text, "Log file started ")))
        state->file = (int64_t)(tl_hash_bytes((uint64_t)us, text.at, text.length) & TL_MAX_VALUE) | 1;
    if (facts->list.count == 0) {
        state->source = state->file;
        state->latest_us = us;
        return tl_add_fact(facts, TL_FACT_BEGAN, 0);
    }
    if (us < state->latest_us - TL_DISORDER_US)
        return break_off(facts, TL_CLOCK_STEPPED, us);
    if (us - state->latest_us > TL_LONGEST_SILENCE_US)
        return break_off(facts, TL_IDLED, us);
    us = tl_max(us, state->latest_us);
    if (text.length > 0 && text.at[0] == 'L' && tells_of_restart(facts, us, text))
        return break_off(facts, TL_RESTARTED, us);
    state->latest_us = us;
    return true;
}

/* The minute's last moment is asked for, so that a line early in it does not seem to go back to an hour's second turn.
 */
static bool place_minute(struct tl_line_reader *reader, int64_t local_us, struct tl_error *error)
{
    enum { TO_END_US = 59999999 };
    struct tl_calendar *calendar = reader->calendar;
    int64_t us = local_us + TO_END_US;
    calendar->latest_us = reader->facts->state.latest_us;
    bool ok = calendar->zone == NULL || tl_to_utc(calendar, us, &us, error);
    reader->minute_us = ok ? us - TO_END_US : local_us - tl_zone_offset_us(calendar->zone, local_us - TL_DAY_US);
    return ok || reader->takes_any_time;
}

static bool read_line(struct tl_line_reader *reader, struct tl_slice line, struct tl_error *error)
{
    struct tl_slice stamp;
    struct tl_slice text;
    int64_t us;
    int64_t within_us = split_line(line, &stamp, &text) ? us_in_minute(stamp) : -1;
    if (within_us < 0)
        return true;
    if (memcmp(stamp.at, reader->minute, MINUTE) != 0) {
        if (!read_minute(stamp.at, &us))
            return true;
        if (!place_minute(reader, us, error))
            return false;
        memcpy(reader->minute, stamp.at, MINUTE);
    }
    reader->stamped++;
    bool ok = come_to(reader->facts, reader->minute_us + within_us, text) && tl_read_phrase(reader->facts, text);
    reader->facts->state.is_closed = tl_slice_is(text, "Log file closed") || tl_slice_is(text, "Log file closed.");
    return ok || tl_no_memory(error);
}

/* A line that is longer than the window is taken in parts, which say nothing. */
bool tl_read_lines(struct tl_line_reader *reader, struct tl_input *input, struct tl_error *error)
{
    while (tl_input_fill(input, error)) {
        struct tl_slice rest = input->window;
        struct tl_slice line = tl_take_until(&rest, '\n');
        bool lacks_end = line.length == input->window.length && input->refill == NULL;
        if (input->window.length == 0 || (lacks_end && (reader->is_growing || input->is_cut)))
            return true;
        reader->bytes += input->window.length - rest.length;
        input->window = rest;
        reader->line++;
        if (!read_line(reader, line, error))
            return tl_fail_at_line(error, reader->line);
    }
    return false;
}
