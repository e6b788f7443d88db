#include "timeline/model/cues.h"

#include <string.h>

#include "base/hash.h"
#include "timeline/model/entry.h"

int64_t tl_period_key(const char *label)
{
    return (int64_t)(tl_hash_bytes(0, label, strlen(label)) >> 1);
}

/* A restore into a period, after which the game announces it again, begins no second one. */
static bool resumes(const struct tl_timeline *timeline, const struct tl_mark_row *last, const struct tl_mark_row *next)
{
    return tl_same_label(tl_label(timeline, last->label), tl_label(timeline, next->label)) &&
           TL_RANK(timeline->clock_sets, state, next->state) > TL_RANK(timeline->clock_sets, state, last->state);
}

bool tl_periods_add(struct tl_timeline *timeline, struct tl_mark_row period)
{
    int64_t key = tl_period_key(tl_label(timeline, period.label));
    return (timeline->periods.count > 0 && resumes(timeline, TL_LAST(timeline->periods), &period)) ||
           (TL_PUSH(timeline->periods, period) && tl_index_add(&timeline->period_index, (struct tl_range){key, key}));
}

/* One that began in the lobby has TL_UNKNOWN for its match time, which is below every value. */
void tl_periods_take_back(struct tl_timeline *timeline, int64_t match_us)
{
    timeline->periods.count = TL_RANK(timeline->periods, clock_us, match_us - 1);
    tl_index_shorten(&timeline->period_index, timeline->periods.count);
}
