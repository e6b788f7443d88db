#include "cli/annotate/added.h"

#include "base/wire.h"
#include "formats/answers/answers.h"
#include "formats/text/fields.h"
#include "timeline/query/seek.h"

/* Each added column's name, the function that writes it, and its value in a position `at`. */
/* clang-format off */
#define EACH_ADDED(X) \
    X(match_us,   put_number,  at->match.us) \
    X(match_time, put_clock,   at->match.us) \
    X(utc,        put_utc,     at->utc) \
    X(phase,      tl_put_text, tl_phase_name(at->phase)) \
    X(paused,     put_flag,    at->paused) \
    X(superseded, put_flag,    at->superseded) \
    X(seek_error, tl_put_text, "") \
    X(period,     put_label,   at->period) \
    X(elapsed_us, put_number,  at->elapsed_us) \
    X(hud_us,     put_number,  at->hud.us) \
    X(hud_time,   put_clock,   at->hud.us) \
    X(hud_label,  put_label,   at->hud_label)

/* The fields that those are made from, beside the state. */
#define EACH_NUMBER(X) X(match.us) X(utc.us) X(elapsed_us) X(hud.us)
#define EACH_TEXT(X) X(at.period) X(at.hud_label) X(video)
/* clang-format on */

#define NAME(name, put, value) #name,
/* The last few are added only if a video is in use. */
static const char *const ADDED[] = {EACH_ADDED(NAME) "video_us", "video_time", "video_url"};

enum { VIDEO_COLUMNS = 3, MOST_URL_BYTES = CLI_VIDEO_BYTES - 100 };

/* Each of these writes a cell, and gives its end. */

static char *put_flag(char *out, bool is_set)
{
    return is_set ? tl_put_text(out, "true") : tl_put_text(out, "false");
}

static char *put_label(char *out, const char *label)
{
    return label != NULL && *label != '\0' ? out + strlen(tl_text_cell(label, out)) : out;
}

static char *put_number(char *out, int64_t us)
{
    return us != TL_UNKNOWN ? tl_put_integer(out, us) : out;
}

static char *put_clock(char *out, int64_t us)
{
    return us != TL_UNKNOWN ? tl_put_clock(out, us, 3) : out;
}

static char *put_utc(char *out, struct tl_utc utc)
{
    return utc.us != TL_UNKNOWN ? tl_put_utc(out, utc) : out;
}

/* A video's URL has no quote in it, but may have the separator. */
static char *put_video(char *out, char separator, const struct tl_video_link *link, int64_t place)
{
    int64_t video_us = tl_video_at(link->video, place);
    json_t *url = tl_video_url_at(link, video_us);
    *out = separator;
    out = put_number(out + 1, video_us);
    *out = separator;
    out = put_clock(out + 1, video_us);
    *out++ = separator;
    out += json_is_string(url) ? snprintf(out, MOST_URL_BYTES, "\"%s\"", json_string_value(url)) : 0;
    json_decref(url);
    return out;
}

void cli_seek_row(struct tl_seeker *seeker, const struct tl_seek_columns *columns, const struct tl_rows *rows,
                  struct cli_answer *answer, char *video)
{
    struct tl_question question;
    struct tl_places found;
    bool is_in_video = seeker->link.video != NULL;
    if (!tl_question_of_row(columns, rows, &question, seeker->lookup.error) ||
        !tl_seeker_find(seeker, &question, &found)) {
        answer->code = seeker->lookup.error->code;
        return;
    }
    answer->code = TL_OK;
    answer->at = tl_describe_found(&seeker->lookup, &found, 0);
    answer->video = video;
    *(is_in_video ? put_video(video, rows->separator, &seeker->link, found.items[0]) : video) = '\0';
}

static size_t count_added(bool is_in_video)
{
    return TL_COUNT(ADDED) - (is_in_video ? 0 : VIDEO_COLUMNS);
}

/* If the table has one of the added names already, they all get a prefix. */
char *cli_put_added_names(char *out, const struct tl_rows *header, bool is_in_video)
{
    bool clashes = false;
    for (size_t column = 0; column < header->width; column++) {
        for (size_t i = 0; i < count_added(is_in_video); i++)
            clashes |= tl_same_name(tl_trim(tl_cell_at(header, column).text), ADDED[i], true);
    }
    for (size_t i = 0; i < count_added(is_in_video); i++) {
        *out++ = header->separator;
        out = tl_put_text(tl_put_text(out, clashes ? "tickline_" : ""), ADDED[i]);
    }
    return out;
}

static char *put_failure(char *out, char separator, enum tl_code code, bool is_in_video)
{
    for (size_t i = 0; i < count_added(is_in_video); i++) {
        *out++ = separator;
        out = tl_put_text(out, strcmp(ADDED[i], "seek_error") == 0 ? tl_code_name(code) : "");
    }
    return out;
}

char *cli_put_answer(char *out, char separator, const struct cli_answer *answer, bool is_in_video)
{
    const struct tl_position *at = &answer->at;
    if (answer->code != TL_OK)
        return put_failure(out, separator, answer->code, is_in_video);
#define PUT(name, put, value) *out = separator, out = put(out + 1, value);
    EACH_ADDED(PUT)
    return is_in_video ? tl_put_text(out, answer->video) : out;
}

enum { PAUSED = 1, SUPERSEDED = 2, PHASE_SHIFT = 2 };

bool cli_pack_answer(tl_bytes *packed, const struct cli_answer *answer)
{
    const struct tl_position *at = &answer->at;
    uint8_t bytes[CLI_ADDED_BYTES];
    uint8_t *out = tl_put_varint(bytes, answer->code);
    if (answer->code == TL_OK) {
        out = tl_put_varint(out,
                            at->phase << PHASE_SHIFT | (at->paused ? PAUSED : 0) | (at->superseded ? SUPERSEDED : 0));
        /* The one that is added makes TL_UNKNOWN the shortest number, and not the longest. */
#define PACK_NUMBER(field) out = tl_put_varint(out, tl_zigzag((uint64_t)at->field) + 1);
        EACH_NUMBER(PACK_NUMBER)
#define PACK_TEXT(field) out = (uint8_t *)stpcpy((char *)out, answer->field != NULL ? answer->field : "") + 1;
        EACH_TEXT(PACK_TEXT)
    }
    return TL_APPEND(*packed, bytes, (size_t)(out - bytes));
}

void cli_unpack_answer(struct tl_wire packed, struct cli_answer *answer)
{
    answer->code = (enum tl_code)tl_get_varint(&packed);
    if (answer->code != TL_OK)
        return;
    uint64_t state = tl_get_varint(&packed);
    answer->at.phase = (enum tl_phase)(state >> PHASE_SHIFT);
    answer->at.paused = state & PAUSED;
    answer->at.superseded = state & SUPERSEDED;
#define UNPACK_NUMBER(field) answer->at.field = (int64_t)tl_unzigzag(tl_get_varint(&packed) - 1);
    EACH_NUMBER(UNPACK_NUMBER)
#define UNPACK_TEXT(field) answer->field = (const char *)tl_take(&packed, strlen((const char *)packed.at) + 1).at;
    EACH_TEXT(UNPACK_TEXT)
}
