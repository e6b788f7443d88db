/* What matches contribute to UTC days. */
#pragma once

#include "base/spread.h"
#include "timeline/model/model.h"

/* One match's part in one day, or a change in it. Every field but `day` adds up. */
struct tl_day_part {
    int64_t day;
    int64_t matches; /* 1 on the day that it is filed under. */
    int64_t ended;   /* 1 there if it ended. */
    int64_t timed;   /* 1 there if it also started, and then `match_us` is its duration. */
    int64_t match_us;
    int64_t played_us, paused_us;
};

typedef TL_ARRAY(struct tl_day_part) tl_day_parts;

/* How a match counts on the day that it is filed under. Only one that started and ended has its duration counted. */
static inline struct tl_day_part tl_filing_part(int64_t day, enum tl_outcome outcome, bool has_started,
                                                int64_t match_us)
{
    bool is_timed = outcome == TL_ENDED && has_started;
    return (struct tl_day_part){day, 1, outcome == TL_ENDED, is_timed, is_timed ? match_us : 0, 0, 0};
}

/* What changed from `before` to `after`, which grew from it, in order of days. It looks only at what is new or was
 * taken back. False if memory runs out.
 */
bool tl_day_changes(const struct tl_timeline *before, const struct tl_timeline *after, tl_day_parts *changes);

/* The same for any two timelines, such as a match and its correction. It looks at all of both. */
bool tl_day_differences(const struct tl_timeline *before, const struct tl_timeline *after, tl_day_parts *changes);

/* Days that are not UTC's. `day_of` gives the one that holds a UTC, and the UTC at which it ends. */
struct tl_day_rule {
    int64_t (*day_of)(const void *context, int64_t utc_us, int64_t *ends_us);
    const void *context;
};

/* A match's parts in such days, in order. Without a start it has no local time, and is filed under its UTC day. */
bool tl_day_parts_in(const struct tl_timeline *timeline, struct tl_day_rule rule, tl_day_parts *parts);

/* A day's report. `sum.timed` and `sum.match_us` are replaced by the spread. */
struct tl_day {
    struct tl_day_part sum;
    struct tl_spread match_us;
};

void tl_day_part_add(struct tl_day_part *sum, const struct tl_day_part *part);
/* Adds to the last part if that is of the same day. False if memory runs out. */
bool tl_day_parts_add(tl_day_parts *parts, struct tl_day_part part);

static inline bool tl_day_is_empty(const struct tl_day_part *part)
{
    return (part->matches | part->ended | part->timed | part->match_us | part->played_us | part->paused_us) == 0;
}
