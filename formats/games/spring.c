/* Demos of the Spring engine and of Beyond All Reason (.sdfz), as spring/spring has them in
 * rts/System/LoadSave/demofile.h and rts/Net/Protocol/.
 *
 * A demo is a header, a start script, and the server's packets, each after its time in seconds and its length. After
 * the start, that time is the frame's at 30 a second. It stands still in a pause, and knows nothing of the game's
 * speed. Only the header's two totals tell how much real time is missing from it.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "formats/games/game.h"
#include "formats/text/cells.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/states.h"

#define MAGIC "spring demofile"

enum { VERSION_AT = 16, VERSION = 5, DATE_AT = 296, LEAST_HEADER = 320, PACKET_HEADER = 8, TICK_RATE = 30 };
enum { KEYFRAME = 1, NEW_FRAME = 2, START_PLAYING = 4, PAUSE = 13, GAME_OVER = 30 };

enum { SLACK_US = 2500000 }; /* The header's totals are whole seconds. */

struct demo {
    struct tl_reading *reading;
    struct tl_error *error;
    int64_t game_us,
        wall_us; /* Since the start, and since the beginning. Both are 0 in a demo that was never finished. */
    int64_t start_us, paused_us, pause_began_us, pauses;

    /* While the missing time is shared among the pauses. */
    int64_t missing_us, added_us;
};

static bool begins(struct tl_slice start)
{
    return tl_accept(&start, MAGIC) && start.length > 0 && *start.at == '\0';
}

/* Only the script's outermost section is read, since those inside it have what players wrote. */
static void read_script(struct tl_reading *reading, struct tl_slice script)
{
    tl_tag_game(reading, "game", tl_slice_of("spring"));
    for (int depth = 0; script.length > 0;) {
        struct tl_slice line = tl_trim(tl_take_until(&script, '\n'));
        struct tl_slice rest = line;
        struct tl_slice key = tl_trim(tl_take_until(&rest, '='));
        struct tl_slice value = tl_trim(tl_take_until(&rest, ';'));
        if (key.length == line.length)
            depth += tl_has_part(line, "{") - tl_has_part(line, "}");
        if (depth == 1 && tl_same_name(key, "mapname", true))
            tl_tag_game(reading, "map", value);
        if (depth == 1 && tl_same_name(key, "gametype", true) && tl_accept(&value, "Beyond All Reason"))
            tl_tag_game(reading, "game", tl_slice_of("beyond-all-reason"));
    }
}

/* `stream_bytes` is 0 if the demo was never finished. */
static bool read_header(struct demo *demo, struct tl_input *input, uint64_t *stream_bytes, struct tl_error *error)
{
    struct tl_reading *reading = demo->reading;
    struct tl_wire header = tl_wire_of(input);
    tl_take(&header, VERSION_AT);
    uint64_t version = tl_get_fixed(&header, 4);
    uint64_t size = tl_get_fixed(&header, 4);
    tl_take(&header, DATE_AT - VERSION_AT - 8);
    uint64_t unix_s = tl_get_fixed(&header, 8);
    uint64_t script_bytes = tl_get_fixed(&header, 4);
    *stream_bytes = tl_get_fixed(&header, 4);
    demo->game_us = (int64_t)tl_get_fixed(&header, 4) * TL_SECOND_US;
    demo->wall_us = (int64_t)tl_get_fixed(&header, 4) * TL_SECOND_US;
    if (header.bad || version != VERSION || size < LEAST_HEADER || size > input->window.length)
        return tl_fail(
            error, TL_BAD_RECORD,
            "the Spring demo is cut in its header, or is not of format 5, the one that is read; use another copy");
    tl_input_skip(input, size);
    read_script(reading, (struct tl_slice){input->window.at,
                                           script_bytes < input->window.length ? script_bytes : input->window.length});
    bool is_dated = unix_s >= TL_EARLIEST_UTC_US / TL_SECOND_US && unix_s <= TL_MAX_VALUE / TL_SECOND_US;
    return TL_ADD(reading, error, TL_HAS_SESSION | TL_HAS_TICK_RATE | (is_dated ? TL_HAS_UTC : 0),
                  .utc = {is_dated ? (int64_t)unix_s * TL_SECOND_US : 0}, .tick_rate = TICK_RATE) &&
           tl_input_pass(input, script_bytes, &(bool){false}, error);
}

/* Only a pause in play makes the packets' time stand still. One that began in the lobby is lifted by the start. */
static void note_event(struct demo *demo, const struct tl_record *record)
{
    const struct tl_timeline *draft = demo->reading->batch.draft;
    const struct tl_state *state = TL_LAST(draft->states);
    if (record->event == TL_START)
        demo->start_us = record->session.us;
    if (state->phase == TL_PLAY && !state->paused && record->event == TL_PAUSE) {
        demo->pauses++;
        demo->pause_began_us = record->session.us;
    } else if (state->phase == TL_PLAY && state->paused && record->event == TL_RESUME) {
        demo->paused_us += record->session.us - demo->pause_began_us;
    }
}

static bool read_packet(struct demo *demo, int64_t session_us, struct tl_wire packet, struct tl_error *error)
{
    struct tl_reading *reading = demo->reading;
    const struct tl_timeline *draft = reading->batch.draft;
    const struct tl_epoch_row *epoch = &draft->epoch;
    uint64_t type = tl_get_fixed(&packet, 1);
    /* The server's times go back by a few milliseconds at the start. */
    struct tl_record record = {TL_HAS_SESSION, .session = {tl_max(session_us, epoch->to_us)}};
    if (type == KEYFRAME || type == NEW_FRAME) {
        int64_t next = epoch->frames > 0 ? epoch->last.frame + 1 : 0;
        record.frame = type == KEYFRAME ? (int32_t)tl_get_fixed(&packet, 4) : next;
        record.has |= record.frame >= next ? TL_HAS_FRAME : 0;
    } else if (type == START_PLAYING && tl_get_fixed(&packet, 4) == 0 && draft->start == TL_UNKNOWN &&
               draft->outcome == TL_NO_OUTCOME) {
        record.event = TL_START; /* With a delay, it only announces the countdown. */
    } else if (type == PAUSE) {
        record.event = tl_get_fixed(&packet, 2) >> 8 != 0 ? TL_PAUSE : TL_RESUME;
    } else if (type == GAME_OVER) {
        record.event = TL_END;
    } else {
        return true;
    }
    if (packet.bad)
        return true;
    note_event(demo, &record);
    return tl_batch_add(&reading->batch, &record, error);
}

static bool add_with_pauses(void *context, const struct tl_record *told)
{
    struct demo *demo = context;
    struct tl_record record = *told;
    const struct tl_state *state =
        tl_is_empty(demo->reading->batch.draft) ? NULL : TL_LAST(demo->reading->batch.draft->states);
    bool pauses = state != NULL && tl_is_running(state) && record.event == TL_PAUSE && demo->pauses > 0;
    record.session.us += demo->added_us;
    if (!tl_batch_add(&demo->reading->batch, &record, demo->error))
        return false;
    if (!pauses)
        return true;
    int64_t share_us = (demo->missing_us - demo->added_us) / demo->pauses--;
    demo->added_us += share_us;
    return TL_ADD(demo->reading, demo->error, TL_HAS_SESSION, .session = {record.session.us + share_us});
}

/* With one pause, that is where the missing time was. With several only their sum is known. */
static bool add_missing_time(struct demo *demo)
{
    struct tl_reading *reading = demo->reading;
    int64_t pauses = demo->pauses;
    bool is_known =
        demo->wall_us > 0 && demo->wall_us <= TL_MAX_RECORDED_US / 2 && reading->batch.draft->start != TL_UNKNOWN;
    demo->missing_us = is_known ? demo->wall_us - demo->start_us - demo->game_us - demo->paused_us : 0;
    bool is_in_pauses = is_known && pauses > 0 && demo->missing_us > -SLACK_US;
    if (is_in_pauses && demo->missing_us > 0 && !tl_retell_game(reading, add_with_pauses, demo, demo->error))
        return false;
    if (is_in_pauses && pauses > 1 && demo->missing_us > SLACK_US)
        tl_warn(reading, "pause_unmeasured",
                "the demo tells only that its %" PRId64
                " pauses took %s in all, so each has an equal share, and the dates "
                "between them are a guess; a correction can move them",
                pauses, tl_format_clock(demo->missing_us, 0).text);
    else if (!is_known && pauses > 0)
        tl_warn(reading, "pause_unmeasured",
                "the demo's header was never finished, so its pauses have no length, and the dates after one are too "
                "early");
    else if (!is_in_pauses && llabs(demo->missing_us) > SLACK_US)
        tl_warn(
            reading, "speed_unmeasured",
            "the game took %s %s than its frames say, so it ran at another speed; its times after the start are the "
            "game's own, and its dates are off by up to as much",
            tl_format_clock(llabs(demo->missing_us), 0).text, demo->missing_us > 0 ? "longer" : "less");
    return true;
}

static bool read_spring(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    uint64_t stream_bytes;
    struct demo demo = {reading, error};
    if (!read_header(&demo, input, &stream_bytes, error))
        return false;
    int64_t left = stream_bytes > 0 ? (int64_t)stream_bytes : INT64_MAX;
    int64_t latest_us = 0;
    for (bool is_whole = true; left > 0 && is_whole;) {
        struct tl_wire packet = tl_wire_of(input);
        uint32_t bits = (uint32_t)tl_get_fixed(&packet, 4);
        uint64_t length = tl_get_fixed(&packet, 4);
        float seconds;
        memcpy(&seconds, &bits, sizeof seconds);
        if (packet.bad || length == 0 || !(seconds >= 0 && seconds * 1e6 <= (double)TL_MAX_RECORDED_US))
            break;
        latest_us = tl_max(latest_us, (int64_t)(seconds * 1e6 + 0.5));
        if (!read_packet(&demo, (int64_t)(seconds * 1e6 + 0.5), tl_take(&packet, length), error) ||
            !tl_input_pass(input, PACKET_HEADER + length, &is_whole, error))
            return false;
        left -= is_whole ? PACKET_HEADER + (int64_t)length : 0;
    }
    if (!TL_ADD(reading, error, TL_HAS_SESSION, .session = {latest_us}) || !add_missing_time(&demo) ||
        !tl_look_for_joined(reading, input, MAGIC, error))
        return false;
    return tl_end_game(reading, left > 0);
}

const struct tl_format TL_SPRING = {.begins = begins, .read = read_spring, .is_game = true};
