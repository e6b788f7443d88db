#include <tickline_clock.h>

#include "base/arithmetic.h"
#include "cli/command.h"
#include "cli/stream.h"
#include "formats/text/cells.h"
#include "formats/text/fields.h"

enum kind { SEND, REPLY, SNAPSHOT, RESET, DRAW, KINDS };
enum { MOST_VALUES = 7, PAUSED_AT = 5 };

static const struct {
    const char *name, *cells;
    size_t count;
} FORMS[] = {
    [SEND] = {"send", "LOCAL,ID", 2},
    [REPLY] = {"reply", "LOCAL,ID,EPOCH,T2,T3", 5},
    [SNAPSHOT] = {"snapshot", "LOCAL,EPOCH,SERVER,FRAME,MATCH,PAUSED,RESTORES", MOST_VALUES},
    [RESET] = {"reset", "LOCAL", 1},
    [DRAW] = {"draw", "LOCAL", 1},
};

static enum kind kind_named(struct tl_slice name)
{
    enum kind kind = SEND;
    while (kind < KINDS && !tl_same_name(name, FORMS[kind].name, true))
        kind++;
    return kind;
}

static bool is_event(void *unused, struct tl_slice name)
{
    (void)unused;
    return kind_named(name) != KINDS;
}

static void print_reading(const struct tl_clock_reading *at)
{
    int64_t cells[] = {at->local.us, at->epoch,      at->synced,      at->rejected,   at->steps,          at->raw_us,
                       at->delay_us, at->spread_us,  at->filtered_us, at->applied_us, at->server.us,      at->bound_us,
                       at->input.us, at->display.us, at->match.us,    at->frame,      at->snapshot_age_us};
    for (size_t i = 0; i < TL_COUNT(cells); i++) {
        if (cells[i] != TL_UNKNOWN)
            printf("%" PRId64, cells[i]);
        putchar(i + 1 < TL_COUNT(cells) ? ',' : '\n');
    }
}

static void play(struct tl_client_clock *clock, enum kind kind, const int64_t *values)
{
    struct tl_local_time now = {values[0]};
    struct tl_clock_reading reading;
    if (kind == SEND) {
        tl_clock_sent(clock, now, values[1]);
    } else if (kind == REPLY) {
        tl_clock_reply(clock, now, (struct tl_time_reply){values[1], values[2], {values[3]}, {values[4]}});
    } else if (kind == SNAPSHOT) {
        struct tl_snapshot snapshot = {values[1], {values[2]}, values[3], {values[4]}, values[6], values[PAUSED_AT]};
        tl_clock_match_snapshot(clock, now, &(struct tl_match_snapshot){snapshot, TL_UNKNOWN, .hud = {TL_UNKNOWN}});
    } else if (kind == RESET) {
        tl_clock_reset(clock, now);
    } else {
        tl_clock_draw(clock, now, &reading);
        print_reading(&reading);
    }
}

static bool read_whole(struct tl_row *row, int64_t *value, struct tl_error *error)
{
    char buffer[TL_CELL_BYTES];
    struct tl_cell cell;
    if (!tl_next_cell(row, &cell, error))
        return false;
    struct tl_slice text = tl_trim(cell.text);
    return tl_spell_number(&text, row->separator, true, buffer, error) && tl_read_integer(text, value, error);
}

/* `width` leaves out the empty cells that a spreadsheet pads a short row with. */
static bool play_row(struct tl_client_clock *clock, struct tl_row row, struct tl_error *error)
{
    struct tl_cell cell;
    int64_t values[MOST_VALUES] = {0};
    if (!tl_next_cell(&row, &cell, error))
        return false;
    size_t width = 1;
    struct tl_cell other;
    struct tl_row rest = row;
    for (size_t count = 2; !rest.over && tl_next_cell(&rest, &other, NULL); count++)
        width = tl_trim(other.text).length > 0 ? count : width;
    enum kind kind = kind_named(tl_trim(cell.text));
    if (kind == KINDS)
        return tl_fail(error, TL_BAD_RECORD,
                       "\"%.*s\" is not an event; use send, reply, snapshot, reset or draw, with no header",
                       TL_QUOTE(cell.text));
    if (width != 1 + FORMS[kind].count)
        return tl_fail(error, TL_BAD_RECORD, "the row has %zu cells; write %s,%s", width, FORMS[kind].name,
                       FORMS[kind].cells);
    for (size_t i = 0; i < FORMS[kind].count; i++) {
        if (!read_whole(&row, &values[i], error))
            return tl_fail_within(error, "cell %zu", i + 2);
    }
    if (values[PAUSED_AT] != 0 && values[PAUSED_AT] != 1)
        return tl_fail(error, TL_BAD_RECORD, "PAUSED is %" PRId64 "; give 0 or 1", values[PAUSED_AT]);
    play(clock, kind, values);
    return true;
}

static bool play_trace(struct tl_client_clock *clock, struct tl_input *input, struct tl_error *error)
{
    tl_input_skip_mark(input);
    puts("local_us,epoch,synced,rejected,steps,raw_us,delay_us,spread_us,filtered_us,applied_us,server_us,bound_us,"
         "input_us,display_us,match_us,frame,snapshot_age_us");
    for (int64_t line = 1; tl_input_fill(input, error);) {
        struct tl_guess guess;
        if (input->window.length == 0)
            return true;
        if (!tl_guess_row(input, is_event, NULL, &guess, error) ||
            (guess.filled > 0 && !play_row(clock, tl_row_at(input, guess.row.separator), error)))
            return tl_fail_at_line(error, line);
        input->window = guess.row.rest;
        line += guess.row.lines;
    }
    return false;
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    int64_t lead_us = 0;
    int64_t lag_us = 0;
    if (!cli_integer_option(arguments, "lead-us", -TL_MAX_VALUE, TL_MAX_VALUE, &lead_us, error) ||
        !cli_integer_option(arguments, "lag-us", -TL_MAX_VALUE, TL_MAX_VALUE, &lag_us, error))
        return false;
    struct tl_clock_memory memory;
    struct tl_client_clock *clock = tl_clock_init(&memory);
    struct cli_stream stream;
    tl_clock_set_margins(clock, lead_us, lag_us);
    bool ok = cli_stream_open(&stream, "-", false, error) && play_trace(clock, &stream.input, error);
    cli_stream_close(&stream);
    return ok;
}

const struct cli_command CLI_CLOCK_REPLAY = {
    .name = "clock replay",
    .synopsis = "[--lead-us N] [--lag-us N] < TRACE.csv",
    .summary = "Run a trace through the client clock",
    .details =
        "Standard input has an event a line, in microseconds. Each draw prints a row of CSV, with the raw, filtered\n"
        "and applied offsets, the bound and the timer.\n\n"
        "  send,LOCAL,ID\n  reply,LOCAL,ID,EPOCH,T2,T3\n  snapshot,LOCAL,EPOCH,SERVER,FRAME,MATCH,PAUSED,RESTORES\n"
        "  reset,LOCAL\n  draw,LOCAL",
    .example = "tickline clock replay --lag-us 100000 < fixtures/trace.csv",
    .options =
        (const struct cli_option[]){{"lead-us", "N", "input time is this far ahead of server time (0)", 0, false},
                                    {"lag-us", "N", "display time is this far behind it (0)", 0, false},
                                    {0}},
    .run = run,
};
