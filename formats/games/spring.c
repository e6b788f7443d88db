/* Demos of the Spring engine and of Beyond All Reason (.sdfz), as spring/spring has them in
 * rts/System/LoadSave/demofile.h and rts/Net/Protocol/.
 *
 * A demo is a header, a start script, and the server's packets, each after its time in seconds and its length.
 */
#include <string.h>

#include "base/error.h"
#include "formats/games/game.h"
#include "formats/text/cells.h"
#include "timeline/ingest/rules.h"

#define MAGIC "spring demofile"

enum { VERSION_AT = 16, VERSION = 5, DATE_AT = 296, LEAST_HEADER = 312, PACKET_HEADER = 8, TICK_RATE = 30 };
enum { KEYFRAME = 1, NEW_FRAME = 2, START_PLAYING = 4, PAUSE = 13, GAME_OVER = 30 };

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
static bool read_header(struct tl_reading *reading, struct tl_input *input, uint64_t *stream_bytes,
                        struct tl_error *error)
{
    struct tl_wire header = tl_wire_of(input);
    tl_take(&header, VERSION_AT);
    uint64_t version = tl_get_fixed(&header, 4);
    uint64_t size = tl_get_fixed(&header, 4);
    tl_take(&header, DATE_AT - VERSION_AT - 8);
    uint64_t unix_s = tl_get_fixed(&header, 8);
    uint64_t script_bytes = tl_get_fixed(&header, 4);
    *stream_bytes = tl_get_fixed(&header, 4);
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

static bool read_packet(struct tl_reading *reading, int64_t session_us, struct tl_wire packet, struct tl_error *error)
{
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
    return packet.bad || tl_batch_add(&reading->batch, &record, error);
}

static bool read_spring(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    uint64_t stream_bytes;
    if (!read_header(reading, input, &stream_bytes, error))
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
        if (!read_packet(reading, (int64_t)(seconds * 1e6 + 0.5), tl_take(&packet, length), error) ||
            !tl_input_pass(input, PACKET_HEADER + length, &is_whole, error))
            return false;
        left -= is_whole ? PACKET_HEADER + (int64_t)length : 0;
    }
    if (!TL_ADD(reading, error, TL_HAS_SESSION, .session = {latest_us}) ||
        !tl_look_for_joined(reading, input, MAGIC, error))
        return false;
    return tl_end_game(reading, left > 0);
}

const struct tl_format TL_SPRING = {.begins = begins, .read = read_spring, .is_game = true};
