/* Slippi replays of Super Smash Bros. Melee (.slp), as project-slippi/slippi-wiki specifies them in SPEC.md.
 *
 * A replay is a run of events, each a command byte and a payload whose size the first event gives, and then metadata.
 * It has no real time, so frames are timed at the nominal rate. From version 3.10 it also counts the scene's frames,
 * which go on in a pause.
 */
#include "base/error.h"
#include "formats/games/game.h"

#define MAGIC "{U\x03raw[$U#l"

enum { PAYLOAD_SIZES = 0x35, GAME_START = 0x36, PRE_FRAME = 0x37, GAME_END = 0x39, FRAME_START = 0x3A };
enum {
    SCENE_FRAME_AT = 0x09,
    TIMER_KIND_AT = 0x05,
    TIMER_SECONDS_AT = 0x15,
    TIMER_DOWN = 2,
    TIMER_UP = 3,
    NO_CONTEST = 7,
    TICK_RATE = 60
};

struct replay {
    struct tl_reading *reading;
    size_t sizes[256]; /* With the command byte, or 0 for a command that is not listed. */
    enum tl_hud_runs timer;
    int64_t timer_us;
    int64_t lead;   /* The most by which the scene's counter has been ahead of the frame, or TL_UNKNOWN. */
    int64_t paused; /* In frames. */
};

static uint32_t big_endian(const char *at, size_t width)
{
    uint32_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | (uint8_t)at[i];
    return value;
}

static bool begins(struct tl_slice start)
{
    return tl_accept(&start, MAGIC);
}

static bool read_sizes(struct replay *replay, struct tl_slice events, struct tl_error *error)
{
    size_t size = events.length >= 2 && *events.at == PAYLOAD_SIZES ? 1 + big_endian(events.at + 1, 1) : SIZE_MAX;
    if (size > events.length)
        return tl_fail(error, TL_BAD_RECORD,
                       "the Slippi replay is damaged or cut before its first event; use another copy");
    for (size_t at = 2; at + 3 <= size; at += 3)
        replay->sizes[(uint8_t)events.at[at]] = 1 + big_endian(events.at + at + 1, 2);
    replay->sizes[PAYLOAD_SIZES] = size;
    return true;
}

static bool set_timer(const struct replay *replay, enum tl_hud_runs runs, struct tl_error *error)
{
    return replay->timer == TL_HUD_RUNS_AS_BEFORE ||
           TL_ADD(replay->reading, error, TL_HAS_HUD, .hud = {replay->timer_us}, .hud_runs = runs, .hud_exact = true);
}

static struct tl_session_time time_of(const struct replay *replay, int64_t frame)
{
    const struct tl_epoch_row *epoch = &replay->reading->batch.draft->epoch;
    int64_t frames = epoch->frames > 0 ? frame - epoch->first.frame + replay->paused : 0;
    return (struct tl_session_time){(frames * TL_SECOND_US + TICK_RATE - 1) / TICK_RATE};
}

/* The scene's counter gains on the frame only while the game is paused. */
static bool add_pause(struct replay *replay, int64_t lead, struct tl_error *error)
{
    int64_t frame = replay->reading->batch.draft->epoch.last.frame;
    int64_t gain = replay->lead != TL_UNKNOWN && lead != TL_UNKNOWN ? lead - replay->lead : 0;
    replay->lead = gain >= 0 ? lead : replay->lead;
    if (gain <= 0)
        return true;
    replay->paused += gain;
    return TL_ADD(replay->reading, error, .event = TL_PAUSE) &&
           TL_ADD(replay->reading, error, TL_HAS_FRAME | TL_HAS_SESSION, TL_RESUME, .frame = frame,
                  .session = time_of(replay, frame));
}

/* Rollback writes frames again, and an old replay has this event for each player. Only a frame's first time counts.
 * The countdown runs through the frames below 0.
 */
static bool add_frame(struct replay *replay, int64_t frame, int64_t lead, struct tl_error *error)
{
    const struct tl_timeline *draft = replay->reading->batch.draft;
    bool is_first = draft->epoch.frames == 0;
    if (draft->outcome != TL_NO_OUTCOME || (!is_first && frame <= draft->epoch.last.frame))
        return true;
    bool starts = frame >= 0 && draft->start == TL_UNKNOWN;
    return add_pause(replay, lead, error) &&
           TL_ADD(replay->reading, error, TL_HAS_FRAME | TL_HAS_SESSION | TL_HAS_TICK_RATE,
                  starts ? TL_START : TL_NO_EVENT, .frame = frame, .session = time_of(replay, frame),
                  .tick_rate = TICK_RATE) &&
           (!(is_first || starts) || set_timer(replay, starts ? replay->timer : TL_HUD_STILL, error));
}

static bool read_event(struct replay *replay, struct tl_slice event, struct tl_error *error)
{
    uint8_t command = (uint8_t)*event.at;
    if (command == GAME_START && event.length >= TIMER_SECONDS_AT + 4) {
        int kind = event.at[TIMER_KIND_AT] & 3;
        replay->timer = kind == TIMER_DOWN ? TL_HUD_DOWN : kind == TIMER_UP ? TL_HUD_UP : TL_HUD_RUNS_AS_BEFORE;
        replay->timer_us = kind == TIMER_DOWN ? big_endian(event.at + TIMER_SECONDS_AT, 4) * TL_SECOND_US : 0;
    }
    if ((command == FRAME_START || command == PRE_FRAME) && event.length >= 5) {
        int64_t frame = (int32_t)big_endian(event.at + 1, 4);
        bool counts_scene = command == FRAME_START && event.length >= SCENE_FRAME_AT + 4;
        return add_frame(replay, frame, counts_scene ? big_endian(event.at + SCENE_FRAME_AT, 4) - frame : TL_UNKNOWN,
                         error);
    }
    return command != GAME_END || TL_ADD(replay->reading, error, .event = TL_END,
                                         .label = event.length > 1 && event.at[1] == NO_CONTEST ? "no contest" : NULL);
}

/* The date is that of the first frame. */
static bool read_date(struct tl_reading *reading, struct tl_slice metadata, struct tl_error *error)
{
    const struct tl_epoch_row *epoch = &reading->batch.draft->epoch;
    struct tl_slice joined = metadata;
    if (tl_pass_to(&joined, MAGIC))
        metadata.length -= joined.length;
    if (!tl_pass_to(&metadata, "U\x07startAtSU") || metadata.length == 0 || metadata.length <= (uint8_t)*metadata.at)
        return true;
    struct tl_slice date = {metadata.at + 1, (uint8_t)*metadata.at};
    return tl_date_game(reading, tl_take_until(&date, '\0'), epoch->to_us - epoch->from_us, error);
}

static bool read_slippi(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct replay replay = {reading, .lead = TL_UNKNOWN};
    if (!tl_accept(&input->window, MAGIC) || input->window.length < 4)
        return tl_fail(error, TL_BAD_RECORD, "the Slippi replay is cut in its header; use another copy");
    /* The length is filled in last, so a replay that was never finished has 0. */
    int64_t left = big_endian(input->window.at, 4) > 0 ? big_endian(input->window.at, 4) : INT64_MAX;
    tl_input_skip(input, 4);
    bool ok = read_sizes(&replay, input->window, error);
    while (ok && left > 0 && input->window.length > 0) {
        size_t size = replay.sizes[(uint8_t)*input->window.at];
        if (size == 0 || size > input->window.length)
            break;
        ok = read_event(&replay, (struct tl_slice){input->window.at, size}, error);
        tl_input_skip(input, size);
        left -= (int64_t)size;
        ok = ok && tl_input_fill(input, error);
    }
    tl_tag_game(reading, "game", tl_slice_of("melee"));
    if (!ok || !read_date(reading, input->window, error) || !tl_look_for_joined(reading, input, MAGIC, error))
        return false;
    return tl_end_game(reading, left > 0 || input->is_cut);
}

const struct tl_format TL_SLIPPI = {.begins = begins, .read = read_slippi, .is_game = true};
