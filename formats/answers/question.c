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
        if (tl_is_time_name(tl_slice_of(name), TIME_CLOCKS[i], form))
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

bool tl_question_add(struct tl_question *question, const char *name, struct tl_slice value, struct tl_error *error)
{
    struct tl_query *query = &question->query;
    enum tl_clock clock;
    int form;
    if (names_clock(name, &clock, &form)) {
        query->clock = clock;
        return give(question, TL_ASKS_CLOCK, name, error) && tl_read_argument(name, value, form, &query->value, error);
    }
    if (strcmp(name, "epoch") == 0)
        return give(question, TL_ASKS_EPOCH, name, error) && read_count(name, value, TL_AS_WHOLE, &query->epoch, error);
    if (strcmp(name, "snap") == 0)
        return give(question, TL_ASKS_SNAP, name, error) && read_snap(value, query, error);
    if (strcmp(name, "period") == 0)
        return give(question, TL_ASKS_PERIOD, name, error) && read_name(name, value, question->period, error);
    if (tl_is_time_name(tl_slice_of(name), "hud", &form))
        return give(question, TL_ASKS_HUD, name, error) &&
               tl_read_argument(name, value, form, &question->hud_us, error);
    if (strcmp(name, "hud_label") == 0)
        return give(question, TL_ASKS_HUD_LABEL, name, error) && read_name(name, value, question->hud_label, error);
    if (strcmp(name, "in") == 0)
        return give(question, TL_ASKS_IN, name, error) && read_name(name, value, question->in, error);
    if (tl_is_time_name(tl_slice_of(name), "elapsed", &form))
        return give(question, TL_ASKS_ELAPSED, name, error) &&
               read_count(name, value, form, &question->elapsed_us, error);
    if (tl_is_time_name(tl_slice_of(name), "video", &form))
        return give(question, TL_ASKS_VIDEO, name, error) && read_count(name, value, form, &question->video_us, error);
    return tl_fail(error, TL_BAD_REQUEST, "a seek has no argument \"%.48s\"; seek by " CLOCK_NAMES, name);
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

static bool find_in_period(struct tl_lookup *lookup, const struct tl_question *question, struct tl_places *found)
{
    tl_find_in_period(lookup, question->period, question->elapsed_us, question->query.flags, found);
    if (found->count == 0)
        return tl_fail(lookup->error, TL_NOT_RECORDED,
                       "no official period \"%s\" has %s recorded; the match's periods show their labels and lengths",
                       question->period, tl_format_clock(question->elapsed_us, 6).text);
    return found->count == 1 ||
           tl_fail(lookup->error, TL_AMBIGUOUS,
                   "several periods are called \"%s\"; seek by the match time of one of the candidates",
                   question->period);
}

bool tl_question_find(struct tl_lookup *lookup, const struct tl_question *question, const struct tl_video *video,
                      struct tl_places *found)
{
    struct tl_query query = question->query;
    found->count = 0;
    if (question->given & TL_ASKS_HUD)
        return tl_find_hud(lookup,
                           (struct tl_hud_query){question->hud_us,
                                                 question->given & TL_ASKS_PERIOD ? question->period : NULL,
                                                 question->given & TL_ASKS_HUD_LABEL ? question->hud_label : NULL},
                           found);
    if (question->given & TL_ASKS_PERIOD)
        return find_in_period(lookup, question, found);
    if ((question->given & TL_ASKS_VIDEO) &&
        !tl_by_video(video, (struct tl_video_time){question->video_us}, query.flags, &query, lookup->error))
        return false;
    tl_find(lookup, query, found);
    return !lookup->failed && tl_check_found(lookup->timeline, found, lookup->error);
}
