#include "timeline/query/days.h"

#include <stdlib.h>

#include "base/error.h"
#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/model/stretches.h"

struct tally {
    const struct tl_timeline *timeline;
    int64_t sign;
    tl_day_parts *parts;
    struct tl_day_rule rule;
};

static int64_t utc_day_of(const void *context, int64_t utc_us, int64_t *ends_us)
{
    (void)context;
    int64_t day = tl_floor_div(utc_us, TL_DAY_US);
    *ends_us = (day + 1) * TL_DAY_US;
    return day;
}

void tl_day_part_add(struct tl_day_part *sum, const struct tl_day_part *part)
{
    sum->matches += part->matches;
    sum->ended += part->ended;
    sum->timed += part->timed;
    sum->match_us += part->match_us;
    sum->played_us += part->played_us;
    sum->paused_us += part->paused_us;
}

bool tl_day_parts_add(tl_day_parts *parts, struct tl_day_part part)
{
    if (parts->count == 0 || TL_LAST(*parts)->day != part.day)
        return TL_PUSH(*parts, part);
    tl_day_part_add(TL_LAST(*parts), &part);
    return true;
}

/* Cuts time inside one epoch at midnights and anchors. */
static bool add_time(const struct tally *tally, int64_t from, int64_t to, bool paused)
{
    const struct tl_epoch_row *epoch = tl_epoch_at(tally->timeline, from);
    while (from < to && tl_is_anchored(tally->timeline, epoch)) {
        struct tl_reach reach = tl_reach_at(tally->timeline, epoch, from);
        int64_t ends_us;
        struct tl_day_part part = {tally->rule.day_of(tally->rule.context, from + reach.offset_us, &ends_us)};
        int64_t cut = tl_min(tl_min(to, reach.to + 1), ends_us - reach.offset_us);
        *(paused ? &part.paused_us : &part.played_us) = tally->sign * (cut - from);
        if (!tl_day_parts_add(tally->parts, part))
            return false;
        from = cut;
    }
    return true;
}

static bool add_filing(const struct tally *tally)
{
    struct tl_summary summary;
    struct tl_durations durations;
    tl_summary_of(tally->timeline, &summary);
    tl_durations_of(tally->timeline, &durations);
    struct tl_day_part part =
        tl_filing_part(summary.day, summary.outcome, tally->timeline->start != TL_UNKNOWN, durations.match_us);
    if (summary.start_utc.us != TL_UNKNOWN)
        part.day = tally->rule.day_of(tally->rule.context, summary.start_utc.us, &(int64_t){0});
    part.matches *= tally->sign;
    part.ended *= tally->sign;
    part.timed *= tally->sign;
    part.match_us *= tally->sign;
    return summary.day == TL_UNKNOWN || tl_day_parts_add(tally->parts, part);
}

static bool add_from(const struct tally *tally, int64_t from)
{
    const struct tl_timeline *timeline = tally->timeline;
    if (tl_is_empty(timeline))
        return true;
    bool ok = add_filing(tally);
    for (size_t i = TL_RANK(timeline->boundaries, place, from) / 2; ok && i < tl_stretch_count(timeline); i++)
        ok = add_time(tally, tl_max(from, timeline->boundaries.items[2 * i].place), tl_stretch_end(timeline, i), false);
    for (const struct tl_state *state = tl_state_at(timeline, from); ok && state <= TL_LAST(timeline->states);
         state++) {
        if (state->phase == TL_PLAY && state->paused)
            ok = add_time(tally, tl_max(from, state->place), tl_state_end(timeline, state), true);
    }
    return ok;
}

/* A place before which both timelines agree. A first anchor reaches back, and so do a restore and a restart. */
static int64_t first_change(const struct tl_timeline *before, const struct tl_timeline *after)
{
    if (tl_is_empty(before) || after->restarts != before->restarts)
        return 0;
    const struct tl_epoch_row *epoch = &before->epoch;
    bool newly_anchored = !tl_is_anchored(before, epoch) && tl_is_anchored(after, tl_epoch_row(after, epoch->index));
    int64_t place = newly_anchored ? epoch->place : tl_last_place(epoch);
    int64_t kept_us = tl_kept_after_state(after, (int64_t)before->states.count - 1);
    size_t kept_boundaries = TL_RANK(before->boundaries, match_us, kept_us);
    if (kept_boundaries % 2 == 1) {
        const struct tl_boundary *beginning = &before->boundaries.items[kept_boundaries - 1];
        return tl_min(place, beginning->place + (kept_us - beginning->match_us));
    }
    return kept_boundaries < before->boundaries.count ? tl_min(place, before->boundaries.items[kept_boundaries].place)
                                                      : place;
}

static void merge(tl_day_parts *parts)
{
    size_t kept = 0;
    TL_SORT(*parts, tl_by_first_field);
    for (size_t i = 0; i < parts->count;) {
        struct tl_day_part sum = parts->items[i++];
        for (; i < parts->count && parts->items[i].day == sum.day; i++)
            tl_day_part_add(&sum, &parts->items[i]);
        if (!tl_day_is_empty(&sum))
            parts->items[kept++] = sum;
    }
    parts->count = kept;
}

static bool changes_from(int64_t from, const struct tl_timeline *before, const struct tl_timeline *after,
                         tl_day_parts *changes)
{
    if (!add_from(&(struct tally){before, -1, changes, {utc_day_of}}, from) ||
        !add_from(&(struct tally){after, 1, changes, {utc_day_of}}, from))
        return false;
    merge(changes);
    return true;
}

bool tl_day_changes(const struct tl_timeline *before, const struct tl_timeline *after, tl_day_parts *changes)
{
    return changes_from(first_change(before, after), before, after, changes);
}

bool tl_day_differences(const struct tl_timeline *before, const struct tl_timeline *after, tl_day_parts *changes)
{
    return changes_from(0, before, after, changes);
}

bool tl_day_parts_in(const struct tl_timeline *timeline, struct tl_day_rule rule, tl_day_parts *parts)
{
    if (!add_from(&(struct tally){timeline, 1, parts, rule}, 0))
        return false;
    merge(parts);
    return true;
}

bool tl_each_day(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_day_share *share),
                 void *context, struct tl_error *error)
{
    tl_day_parts parts = {0};
    bool ok = tl_day_parts_in(timeline, (struct tl_day_rule){utc_day_of}, &parts);
    for (size_t i = 0; ok && i < parts.count; i++)
        visit(context, &(struct tl_day_share){parts.items[i].day, parts.items[i].played_us, parts.items[i].paused_us});
    TL_RELEASE(parts);
    return ok || tl_no_memory(error);
}
