#include "timeline/text/question.h"

#include "timeline/array.h"
#include "timeline/error.h"
#include "timeline/text/fields.h"

#define CLOCK_NAMES "match, frame, session, logic or utc"

static const char *const TIME_CLOCKS[] = {
    [TL_BY_SESSION] = "session", [TL_BY_UTC] = "utc", [TL_BY_MATCH] = "match", [TL_BY_LOGIC] = "logic"};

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
    enum { ZONE = sizeof "+02:00" - 1, SHORTEST = sizeof "2026-03-01T23:50:00+02:00" - 1 };
    if (text.length < SHORTEST || text.length > size || text.at[text.length - ZONE] != ' ')
        return text;
    memcpy(buffer, text.at, text.length);
    buffer[text.length - ZONE] = '+';
    return (struct tl_slice){buffer, text.length};
}

static bool read_argument(const char *name, struct tl_slice text, int form, int64_t *value, struct tl_error *error)
{
    char buffer[96];
    if (tl_read_value(form == TL_AS_RFC_3339 ? with_plus_zone(text, buffer, sizeof buffer) : text, form, value, error))
        return true;
    tl_error_prefix(error, "%s", name);
    return tl_fail_as(error, TL_BAD_REQUEST);
}

bool tl_question_add(struct tl_question *question, const char *name, struct tl_slice value, struct tl_error *error)
{
    struct tl_query *query = &question->query;
    if (strcmp(name, "epoch") == 0) {
        if (question->has_epoch)
            return tl_fail(error, TL_BAD_REQUEST, "epoch is given twice; give it once");
        question->has_epoch = true;
        return read_argument(name, value, TL_AS_WHOLE, &query->epoch, error) &&
               (query->epoch >= 0 || tl_fail(error, TL_BAD_REQUEST, "epoch is negative; epochs count from 0"));
    }
    int form;
    if (!names_clock(name, &query->clock, &form))
        return tl_fail(error, TL_BAD_REQUEST, "a seek has no argument \"%.48s\"; seek by " CLOCK_NAMES, name);
    if (question->has_clock)
        return tl_fail(error, TL_BAD_REQUEST, "%s is a second clock; seek by just one", name);
    question->has_clock = true;
    return read_argument(name, value, form, &query->value, error);
}

bool tl_question_finish(struct tl_question *question, struct tl_error *error)
{
    struct tl_query *query = &question->query;
    if (!question->has_clock)
        return tl_fail(error, TL_BAD_REQUEST, "the seek names no clock; give one of " CLOCK_NAMES);
    if (!question->has_epoch)
        query->epoch = TL_ANY_EPOCH;
    return !question->has_epoch || query->clock == TL_BY_FRAME || query->clock == TL_BY_SESSION ||
           tl_fail(error, TL_BAD_REQUEST, "epoch goes only with frame or session; leave it out");
}
