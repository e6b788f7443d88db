#include "timeline/query/seek.h"

#include <stdio.h>

#include "base/error.h"
#include "base/sized.h"
#include "timeline/query/position.h"
#include "timeline/query/snap.h"

struct tl_position tl_describe_found(struct tl_lookup *lookup, const struct tl_places *found, size_t index)
{
    struct tl_query query = found->query;
    struct tl_position position =
        tl_describe_at_frame(lookup, found->items[index], query.clock == TL_BY_FRAME ? query.value : TL_UNKNOWN);
    position.snapped = found->snapped;
    return position;
}

void tl_find(struct tl_lookup *lookup, struct tl_query query, struct tl_places *found)
{
    tl_find_exactly(lookup, query, found);
    found->snapped = found->count == 0 && (query.flags & TL_SNAP) && tl_in_range(query.value);
    if (found->snapped)
        query.value = tl_nearest_value(lookup, query);
    if (found->snapped && query.value != TL_UNKNOWN)
        tl_find_exactly(lookup, query, found);
    found->snapped |= (query.flags & TL_WAS_SNAPPED) != 0;
}

static const char *advice_on_missing(const struct tl_timeline *timeline, struct tl_query query)
{
    if (query.clock == TL_BY_UTC && timeline->anchors.count == 0)
        return "the match has no utc anchor, so seek by another clock";
    if ((query.clock == TL_BY_MATCH || query.clock == TL_BY_LOGIC) && timeline->start == TL_UNKNOWN)
        return "the match has no start event, so seek by frame or session";
    if (query.clock == TL_BY_LOGIC)
        return "logic time needs frames and a tick_rate, and runs up to logic_us in the durations";
    return query.clock == TL_BY_MATCH ? "the match's spans show which times are, and snap finds the nearest"
                                      : "the match's epochs show what is, and snap finds the nearest";
}

bool tl_check_found(const struct tl_timeline *timeline, const struct tl_places *found, struct tl_error *error)
{
    static const char *const CLOCKS[] = {"frame", "session time", "UTC", "match time", "logic time", "recorded time"};
    struct tl_query query = found->query;
    if (found->count == 1)
        return true;
    if ((size_t)query.clock >= TL_COUNT(CLOCKS))
        return tl_fail(error, TL_BAD_REQUEST, "the query names no clock; make it with a tl_by_ function");
    struct tl_text value =
        query.clock == TL_BY_UTC ? tl_format_utc((struct tl_utc){query.value}) : tl_format_clock(query.value, 6);
    if (query.clock == TL_BY_FRAME)
        snprintf(value.text, sizeof value.text, "%" PRId64, query.value);
    if (found->count == 0)
        return tl_fail(error, TL_NOT_RECORDED, "%s %s is not recorded; %s", CLOCKS[query.clock], value.text,
                       advice_on_missing(timeline, query));
    return tl_fail(error, TL_AMBIGUOUS, "%s %s occurs more than once; %s", CLOCKS[query.clock], value.text,
                   query.clock == TL_BY_UTC ? "pick a candidate, and seek by its epoch and session"
                                            : "give its epoch too");
}

bool tl_give_found(struct tl_lookup *lookup, const struct tl_places *found, bool is_found, struct tl_position *position,
                   size_t size)
{
    struct tl_position answer;
    if (is_found)
        answer = tl_describe_found(lookup, found, 0);
    if (!tl_lookup_end(lookup) || !is_found)
        return false;
    if (size == sizeof answer)
        *position = answer;
    else
        tl_copy_sized(position, size, &answer, sizeof answer);
    return true;
}

bool tl_seek_sized(const struct tl_timeline *timeline, struct tl_query query, struct tl_position *position, size_t size,
                   struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_for_seeks(timeline, error);
    struct tl_places found;
    tl_find(&lookup, query, &found);
    return tl_give_found(&lookup, &found, !lookup.failed && tl_check_found(timeline, &found, error), position, size);
}

bool tl_seek_by(const struct tl_timeline *timeline, enum tl_clock clock, int64_t value, int64_t epoch, unsigned flags,
                struct tl_position *position, size_t size, struct tl_error *error)
{
    return tl_seek_sized(timeline, (struct tl_query){clock, flags & TL_SNAP, value, epoch}, position, size, error);
}

bool tl_visit_found(struct tl_lookup *lookup, const struct tl_places *found,
                    void (*visit)(void *context, const struct tl_position *position), void *context)
{
    for (size_t i = 0; i < found->count; i++) {
        struct tl_position position = tl_describe_found(lookup, found, i);
        if (lookup->failed)
            break;
        visit(context, &position);
    }
    return tl_lookup_end(lookup);
}

bool tl_each_candidate(const struct tl_timeline *timeline, struct tl_query query,
                       void (*visit)(void *context, const struct tl_position *position), void *context,
                       struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_places found;
    tl_find(&lookup, query, &found);
    return tl_visit_found(&lookup, &found, visit, context);
}
