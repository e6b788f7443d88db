#include "formats/answers/question.h"

#include <ctype.h>

#include "base/array.h"
#include "base/error.h"
#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "timeline/query/hud.h"
#include "timeline/query/periods.h"
#include "timeline/query/seek.h"
#include "timeline/query/video.h"

#define CLOCK_NAMES "match, frame, session, logic, utc, recorded, period, hud or video"

static const char *const TIME_CLOCKS[] = {[TL_BY_SESSION] = "session",
                                          [TL_BY_UTC] = "utc",
                                          [TL_BY_MATCH] = "match",
                                          [TL_BY_LOGIC] = "logic",
                                          [TL_BY_RECORDED] = "recorded"};

static bool names_clock(const char *name, enum tl_clock *clock, int *form)
{
    *clock = TL_BY_FRAME;
    *form = TL_AS_WHOLE;
    for (size_t i = TL_BY_SESSION; i < TL_COUNT(TIME_CLOCKS); i++) {
        if (*name == *TIME_CLOCKS[i] && tl_is_time_name(tl_slice_of(name), TIME_CLOCKS[i], form))
            *clock = (enum tl_clock)i;
    }
    return *clock != TL_BY_FRAME || strcmp(name, "frame") == 0;
}

/* A "+02:00" that nobody escaped arrives as " 02:00". */
static struct tl_slice with_plus_zone(struct tl_slice text, char *buffer, size_t size)
{
    enum { SHORTEST_TIME = sizeof "20260301T235000" - 1 };
    size_t zone = text.length;
    while (zone > 0 && text.at[zone - 1] != ' ')
        zone--;
    if (zone <= SHORTEST_TIME || zone == text.length || text.length > size || !isdigit((unsigned char)text.at[zone]))
        return text;
    memcpy(buffer, text.at, text.length);
    buffer[zone - 1] = '+';
    return (struct tl_slice){buffer, text.length};
}

bool tl_read_argument(const char *name, struct tl_slice text, int form, int64_t *value, struct tl_error *error)
{
    char buffer[96];
    if (tl_read_value(form == TL_AS_RFC_3339 ? with_plus_zone(text, buffer, sizeof buffer) : text, form, value, error))
        return true;
    tl_error_prefix(error, "%s", name);
    return tl_fail_as(error, TL_BAD_REQUEST);
}

void tl_print_percent_encoded(FILE *out, const char *value)
{
    for (const unsigned char *at = (const unsigned char *)value; *at != '\0'; at++)
        fprintf(out, isalnum(*at) || strchr("-.:_", *at) != NULL ? "%c" : "%%%02X", *at);
}

static bool give(struct tl_question *question, unsigned part, const char *name, struct tl_error *error)
{
    bool is_new = !(question->given & part);
    question->given |= part;
    return is_new || tl_fail(error, TL_BAD_REQUEST, "%s repeats what the seek already has; name one clock, once", name);
}

static bool read_count(const char *name, struct tl_slice text, int form, int64_t *value, struct tl_error *error)
{
    return tl_read_argument(name, text, form, value, error) &&
           (*value >= 0 || tl_fail(error, TL_BAD_REQUEST, "%s is negative; it counts from 0", name));
}

static bool read_name(const char *name, struct tl_slice text, char *out, struct tl_error *error)
{
    if (text.length > TL_MAX_LABEL)
        return tl_fail(error, TL_BAD_REQUEST, "%s is over %d bytes, so nothing has that name; check it", name,
                       TL_MAX_LABEL);
    memcpy(out, text.at, text.length);
    out[text.length] = '\0';
    return true;
}

static bool read_snap(struct tl_slice text, struct tl_query *query, struct tl_error *error)
{
    query->flags |= tl_slice_is(text, "true") ? TL_SNAP : 0;
    return tl_slice_is(text, "true") || tl_slice_is(text, "false") ||
           tl_fail(error, TL_BAD_REQUEST, "snap is \"%.*s\"; write true or false", TL_QUOTE(text));
}

struct tl_seek_name tl_seek_name_of(const char *name)
{
    static const struct {
        const char *name;
        unsigned part;
        bool is_time;
    } PARTS[] = {{"epoch", TL_ASKS_EPOCH},
                 {"snap", TL_ASKS_SNAP},
                 {"period", TL_ASKS_PERIOD},
                 {"hud_label", TL_ASKS_HUD_LABEL},
                 {"in", TL_ASKS_IN},
                 {"hud", TL_ASKS_HUD, true},
                 {"elapsed", TL_ASKS_ELAPSED, true},
                 {"video", TL_ASKS_VIDEO, true}};
    struct tl_seek_name known = {name};
    known.part = names_clock(name, &known.clock, &known.form) ? TL_ASKS_CLOCK : 0;
    for (size_t i = 0; known.part == 0 && i < TL_COUNT(PARTS); i++) {
        if (PARTS[i].is_time ? tl_is_time_name(tl_slice_of(name), PARTS[i].name, &known.form)
                             : strcmp(name, PARTS[i].name) == 0)
            known.part = PARTS[i].part;
    }
    return known;
}

bool tl_question_add_named(struct tl_question *question, const struct tl_seek_name *known, struct tl_slice value,
                           struct tl_error *error)
{
    const char *name = known->text;
    if (known->part == 0)
        return tl_fail(error, TL_BAD_REQUEST, "a seek has no argument \"%.48s\"; seek by " CLOCK_NAMES, name);
    if (!give(question, known->part, name, error))
        return false;
    switch (known->part) {
    case TL_ASKS_CLOCK:
        question->query.clock = known->clock;
        return tl_read_argument(name, value, known->form, &question->query.value, error);
    case TL_ASKS_EPOCH:
        return read_count(name, value, TL_AS_WHOLE, &question->query.epoch, error);
    case TL_ASKS_SNAP:
        return read_snap(value, &question->query, error);
    case TL_ASKS_HUD:
        return tl_read_argument(name, value, known->form, &question->hud_us, error);
    case TL_ASKS_ELAPSED:
        return read_count(name, value, known->form, &question->elapsed_us, error);
    case TL_ASKS_VIDEO:
        return read_count(name, value, known->form, &question->video_us, error);
    default:
        return read_name(name, value,
                         known->part == TL_ASKS_PERIOD ? question->period
                         : known->part == TL_ASKS_IN   ? question->in
                                                       : question->hud_label,
                         error);
    }
}

bool tl_question_add(struct tl_question *question, const char *name, struct tl_slice value, struct tl_error *error)
{
    struct tl_seek_name known = tl_seek_name_of(name);
    return tl_question_add_named(question, &known, value, error);
}

bool tl_question_add_object(struct tl_question *question, json_t *object, struct tl_error *error)
{
    const char *name;
    json_t *value;
    if (!json_is_object(object))
        return tl_fail(error, TL_BAD_REQUEST, "a seek must be a JSON object, like {\"frame\": 6400}");
    json_object_foreach(object, name, value)
    {
        struct tl_text buffer;
        struct tl_slice text = tl_slice_of(json_is_true(value) ? "true" : "false");
        if (json_is_null(value))
            continue;
        if (!json_is_boolean(value) && !tl_json_scalar_text(value, &buffer, &text))
            return tl_fail(error, TL_BAD_REQUEST, "%.48s has the wrong type; give a number or a string", name);
        if (!tl_question_add(question, name, text, error))
            return false;
    }
    return true;
}

bool tl_question_finish(struct tl_question *question, struct tl_error *error)
{
    struct tl_query *query = &question->query;
    unsigned given = question->given;
    /* Beside hud, a period only says where to look. */
    unsigned by = given & (TL_ASKS_CLOCK | TL_ASKS_VIDEO | (given & TL_ASKS_HUD ? TL_ASKS_HUD : TL_ASKS_PERIOD));
    if (by != TL_ASKS_CLOCK && by != TL_ASKS_PERIOD && by != TL_ASKS_VIDEO && by != TL_ASKS_HUD)
        return tl_fail(error, TL_BAD_REQUEST, "the seek names %s; give one of " CLOCK_NAMES,
                       by == 0 ? "no clock" : "two clocks");
    if ((given & TL_ASKS_EPOCH) &&
        (by != TL_ASKS_CLOCK || (query->clock != TL_BY_FRAME && query->clock != TL_BY_SESSION)))
        return tl_fail(error, TL_BAD_REQUEST, "epoch goes only with frame or session; leave it out");
    if ((given & TL_ASKS_ELAPSED) && by != TL_ASKS_PERIOD)
        return tl_fail(error, TL_BAD_REQUEST, "elapsed goes only with period, and not with hud; leave it out");
    if ((given & TL_ASKS_HUD_LABEL) && by != TL_ASKS_HUD)
        return tl_fail(error, TL_BAD_REQUEST, "hud_label goes only with hud; leave it out");
    if ((query->flags & TL_SNAP) && by == TL_ASKS_HUD)
        return tl_fail(error, TL_BAD_REQUEST,
                       "snap does not go with hud, since every run of that clock has a nearest instant; leave it out");
    if (!(given & TL_ASKS_EPOCH))
        query->epoch = TL_ANY_EPOCH;
    return by != TL_ASKS_VIDEO || (given & TL_ASKS_IN) ||
           tl_fail(error, TL_BAD_REQUEST, "a seek by video must say which; add in, with the video's name");
}

bool tl_question_find(struct tl_lookup *lookup, const struct tl_question *question, const struct tl_video *video,
                      struct tl_hud_index *hud_index, struct tl_places *found)
{
    struct tl_query query = question->query;
    found->count = 0;
    if (question->given & TL_ASKS_HUD)
        return tl_find_hud(
            lookup,
            (struct tl_hud_query){question->hud_us, question->given & TL_ASKS_PERIOD ? question->period : NULL,
                                  question->given & TL_ASKS_HUD_LABEL ? question->hud_label : NULL, hud_index},
            found);
    if (question->given & TL_ASKS_PERIOD)
        return tl_find_in_period(lookup, question->period, question->elapsed_us, query.flags, found);
    if ((question->given & TL_ASKS_VIDEO) &&
        !tl_by_video(video, (struct tl_video_time){question->video_us}, query.flags, &query, lookup->error))
        return false;
    tl_find(lookup, query, found);
    return !lookup->failed && tl_check_found(lookup->timeline, found, lookup->error);
}
