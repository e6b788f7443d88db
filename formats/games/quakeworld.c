/* QuakeWorld's multi-view demos (.mvd), as QW-Group/mvdsv writes them in src/sv_demo.c. The events are what the match
 * mod prints, in QW-Group/ktx's src/match.c.
 *
 * A demo is a run of blocks, each after the milliseconds since the last. A block that takes time begins a frame. Its
 * messages have no lengths, so the few that matter are found by their first bytes.
 */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "formats/games/game.h"
#include "timeline/model/states.h"

enum { BLOCK_SET = 2, BLOCK_TO_SOME = 3, BLOCK_TO_ALL = 6, BLOCK_READ = 1 };
enum {
    PRINT = 8,
    STUFF_TEXT = 9,
    SERVER_DATA = 11,
    SERVER_INFO = 52,
    CHAT = 3,
    LONGEST_EVENT = 160,
    MOST_MINUTES = 24 * 60
};

struct demo {
    struct tl_reading *reading;
    int64_t session_us, frame;
    int64_t limit_minutes;
    bool is_voted_off, has_info, was_resumed;

    struct tl_error *error;
    TL_ARRAY(int64_t) points; /* When each point of hoonymode was over. */
    size_t points_begun;
};

static bool begins(struct tl_slice start)
{
    struct tl_slice first = {start.at, (size_t)tl_min((int64_t)start.length, 4096)};
    return first.length > 6 && first.at[6] == SERVER_DATA && tl_has_part(first, "fullserverinfo \"");
}

static bool ends_with(struct tl_slice text, const char *end)
{
    return text.length >= strlen(end) && memcmp(text.at + text.length - strlen(end), end, strlen(end)) == 0;
}

static int64_t minutes_of(struct tl_slice text)
{
    int64_t minutes;
    return tl_read_integer(text, &minutes, NULL) && minutes > 0 && minutes <= MOST_MINUTES ? minutes : 0;
}

static bool count_down(const struct demo *demo, int64_t minutes, struct tl_error *error)
{
    return minutes == 0 || TL_ADD(demo->reading, error, TL_HAS_HUD, .hud = {minutes * 60 * TL_SECOND_US},
                                  .hud_runs = TL_HUD_DOWN, .hud_exact = true);
}

/* "2024-04-26 16:59:29 CEST". An abbreviation that is not listed, or that several zones use, is left to --zone. */
static bool read_date(const struct demo *demo, struct tl_slice text, struct tl_error *error)
{
    enum { LOCAL_TIME = sizeof "2024-04-26 16:59:29" - 1 };
    static const char *const ZONES[][2] = {
        {"WET", "+00"},  {"WEST", "+01"}, {"BST", "+01"},  {"CET", "+01"}, {"CEST", "+02"}, {"EET", "+02"},
        {"EEST", "+03"}, {"MSK", "+03"},  {"EST", "-05"},  {"EDT", "-04"}, {"CDT", "-05"},  {"MST", "-07"},
        {"MDT", "-06"},  {"PST", "-08"},  {"PDT", "-07"},  {"BRT", "-03"}, {"AEST", "+10"}, {"AEDT", "+11"},
        {"AWST", "+08"}, {"NZST", "+12"}, {"NZDT", "+13"}, {"JST", "+09"}, {"SAST", "+02"}};
    struct tl_slice zone = text.length > LOCAL_TIME
                               ? (struct tl_slice){text.at + LOCAL_TIME + 1, text.length - LOCAL_TIME - 1}
                               : tl_slice_of("");
    char date[LONGEST_EVENT];
    for (size_t i = 0; i < TL_COUNT(ZONES); i++)
        zone = tl_slice_is(zone, ZONES[i][0]) ? tl_slice_of(ZONES[i][1]) : zone;
    snprintf(date, sizeof date, "%.*s%.*s", (int)tl_min((int64_t)text.length, LOCAL_TIME), text.at,
             tl_scan_zone(zone, &(int64_t){0}) ? (int)zone.length : 0, zone.at);
    return tl_date_game(demo->reading, tl_slice_of(date), 0, error);
}

/* A player's name may begin a print, and end one that tells of a new name. So these go by how the print ends. */
static bool read_print_about_play(struct demo *demo, struct tl_slice text, struct tl_error *error)
{
    struct tl_reading *reading = demo->reading;
    bool is_paused = TL_LAST(reading->batch.draft->states)->paused;
    if (tl_has_part(text, " changed name to "))
        return true;
    if (is_paused && tl_has_part(text, " unpaused the game")) {
        demo->was_resumed = true;
        return TL_ADD(reading, error, .event = TL_RESUME);
    }
    if (ends_with(text, " paused the game\n") ||
        (tl_has_part(text, " paused the game. ") && ends_with(text, " request(s).\n")))
        return TL_ADD(reading, error, .event = TL_PAUSE);
    if (ends_with(text, " overtime begins\n") && (tl_accept(&text, "Sudden death ") || tl_accept(&text, "Tie-break ")))
        return TL_ADD(reading, error, TL_HAS_HUD, .hud_runs = TL_HUD_UP, .hud_label = "sudden death",
                      .hud_exact = true);
    /* Its minutes stand between two brackets of the game's own alphabet. */
    return !ends_with(text, " overtime follows\n") || !tl_accept(&text, "\x10") ||
           count_down(demo, minutes_of(tl_take_until(&text, '\x11')), error);
}

/* The top bit is colour, and the alphabet has its digits a second time in gold. */
static char plain_letter(char coloured)
{
    enum { GOLD_ZERO = 0x12 };
    int letter = coloured & 0x7F;
    return (char)(letter >= GOLD_ZERO && letter <= GOLD_ZERO + 9 ? letter - GOLD_ZERO + '0' : letter);
}

static bool read_print(struct demo *demo, struct tl_slice coloured, struct tl_error *error)
{
    const struct tl_timeline *draft = demo->reading->batch.draft;
    char plain[LONGEST_EVENT];
    if (coloured.length > sizeof plain || draft->outcome != TL_NO_OUTCOME)
        return true;
    for (size_t i = 0; i < coloured.length; i++)
        plain[i] = plain_letter(coloured.at[i]);
    struct tl_slice text = {plain, coloured.length};
    demo->is_voted_off |= tl_slice_is(text, "Match stopped by majority vote\n");
    if (tl_slice_is(text, "The match is over\n"))
        return TL_ADD(demo->reading, error, .event = demo->is_voted_off ? TL_ABANDON : TL_END);
    if (tl_slice_is(text, "The point is over\n") && draft->start != TL_UNKNOWN)
        return TL_PUSH(demo->points, demo->session_us) || tl_no_memory(error);
    if (tl_slice_is(text, "The match has begun!\n") && draft->start == TL_UNKNOWN) {
        demo->is_voted_off = false;
        return TL_ADD(demo->reading, error, .event = TL_START) && count_down(demo, demo->limit_minutes, error);
    }
    if (draft->anchors.count == 0 && tl_accept(&text, "matchdate: ") && text.length > 4 && text.at[4] == '-')
        return read_date(demo, tl_take_until(&text, '\n'), error);
    return read_print_about_play(demo, text, error);
}

static void read_info(struct demo *demo, struct tl_slice key, struct tl_slice value)
{
    if (tl_slice_is(key, "timelimit"))
        demo->limit_minutes = minutes_of(value);
    if (tl_slice_is(key, "map"))
        tl_tag_game(demo->reading, "map", value);
}

/* A limit that is raised in play adds to what is left. */
static bool read_limit(struct demo *demo, struct tl_slice value, struct tl_error *error)
{
    const struct tl_timeline *draft = demo->reading->batch.draft;
    const struct tl_state *state = TL_LAST(draft->states);
    int64_t before = demo->limit_minutes;
    demo->limit_minutes = minutes_of(value);
    if (state->phase != TL_PLAY || demo->limit_minutes == before || demo->limit_minutes == 0)
        return true;
    int64_t left_us = demo->limit_minutes * 60 * TL_SECOND_US - tl_clock_at(state, tl_last_place(&draft->epoch));
    return TL_ADD(demo->reading, error, TL_HAS_HUD, .hud = {tl_max(0, left_us)}, .hud_runs = TL_HUD_DOWN,
                  .hud_exact = true);
}

static void read_all_info(struct demo *demo, struct tl_slice message)
{
    struct tl_slice pairs = tl_take_until(&message, '"');
    demo->has_info = true;
    while (pairs.length > 0) {
        struct tl_slice key = tl_take_until(&pairs, '\\');
        read_info(demo, key, tl_take_until(&pairs, '\\'));
    }
}

/* A print is passed whole, so that nothing in a line of chat is taken for a message. */
static bool read_messages(struct demo *demo, struct tl_slice block, struct tl_error *error)
{
    enum { LONGEST_PRINT = 2048 };
    while (block.length > 2) {
        uint8_t first = (uint8_t)*block.at;
        block = (struct tl_slice){block.at + 1, block.length - 1};
        struct tl_slice rest = block;
        if (first == STUFF_TEXT && !demo->has_info && tl_accept(&rest, "fullserverinfo \"\\"))
            read_all_info(demo, rest);
        if (first == SERVER_INFO && tl_accept(&rest, "timelimit") && rest.length > 0 && *rest.at == '\0' &&
            tl_take_until(&rest, '\0').length == 0 &&
            !read_limit(demo, tl_take_until(&(struct tl_slice){rest.at, rest.length < 8 ? rest.length : 8}, '\0'),
                        error))
            return false;
        if (first != PRINT || (uint8_t)*block.at > CHAT)
            continue;
        bool is_chat = *block.at == CHAT;
        struct tl_slice text = tl_take_until(
            &(struct tl_slice){block.at + 1, (size_t)tl_min((int64_t)block.length - 1, LONGEST_PRINT)}, '\0');
        /* Other bytes may look like the start of a print, and run on into a real one. Those have no chat's colon. */
        if (!ends_with(text, "\n") || (is_chat ? !tl_has_part(text, ": ") : tl_has_part(text, "\x08\x02")))
            continue;
        if (!is_chat && !read_print(demo, text, error))
            return false;
        block = (struct tl_slice){text.at + text.length, block.length - 1 - text.length};
    }
    return true;
}

static bool read_block(struct demo *demo, struct tl_input *input, bool *is_whole, struct tl_error *error)
{
    struct tl_wire rest = tl_wire_of(input);
    int64_t ms = (int64_t)tl_get_fixed(&rest, 1);
    uint64_t type = tl_get_fixed(&rest, 1) & 7;
    tl_take(&rest, type == BLOCK_TO_SOME ? 4 : 0);
    struct tl_wire data = tl_take(&rest, type == BLOCK_SET ? 8 : tl_get_fixed(&rest, 4));
    *is_whole = !rest.bad && type > 0 && type <= BLOCK_TO_ALL;
    if (!*is_whole)
        return true;
    demo->session_us += ms * 1000;
    bool ok = ((ms == 0 && demo->frame > 0) || TL_ADD(demo->reading, error, TL_HAS_FRAME | TL_HAS_SESSION,
                                                      .frame = demo->frame++, .session = {demo->session_us})) &&
              ((type != BLOCK_TO_ALL && type != BLOCK_READ) ||
               read_messages(demo, (struct tl_slice){(const char *)data.at, data.left}, error));
    tl_input_skip(input, input->window.length - rest.left);
    return ok && tl_input_fill(input, error);
}

static bool begin_point(struct demo *demo)
{
    char label[32];
    snprintf(label, sizeof label, "point %zu", ++demo->points_begun);
    return TL_ADD(demo->reading, demo->error, .event = TL_PERIOD, .label = label);
}

/* Only the end of the first point shows that a match has points. None follows one that ends the match. */
static bool add_with_points(void *context, const struct tl_record *record)
{
    struct demo *demo = context;
    const struct tl_timeline *draft = demo->reading->batch.draft;
    bool ok = true;
    while (ok && demo->points_begun > 0 && demo->points_begun <= demo->points.count &&
           draft->outcome == TL_NO_OUTCOME && record->session.us > demo->points.items[demo->points_begun - 1])
        ok = begin_point(demo);
    return ok && tl_batch_add(&demo->reading->batch, record, demo->error) &&
           (record->event != TL_START || begin_point(demo));
}

static bool read_blocks(struct demo *demo, struct tl_input *input, bool *is_whole)
{
    while (*is_whole && input->window.length > 0) {
        if (demo->session_us > 0 && demo->has_info && begins(input->window)) {
            tl_warn_of_joined(demo->reading);
            break;
        }
        if (!read_block(demo, input, is_whole, demo->error))
            return false;
    }
    return demo->points.count == 0 || tl_retell_game(demo->reading, add_with_points, demo, demo->error);
}

static bool read_quakeworld(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct demo demo = {reading, .error = error};
    bool is_whole = true;
    tl_tag_game(reading, "game", tl_slice_of("quakeworld"));
    bool ok = read_blocks(&demo, input, &is_whole);
    TL_RELEASE(demo.points);
    if (!ok)
        return false;
    if (demo.was_resumed)
        tl_warn(reading, "pause_unmeasured",
                "a demo's clock may stand still in a pause, so pauses may be too short here, and the dates after them "
                "too early");
    return tl_end_game(reading, !is_whole || input->is_cut);
}

const struct tl_format TL_QUAKEWORLD = {.begins = begins, .read = read_quakeworld, .is_game = true};
