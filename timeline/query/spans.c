#include "timeline/query/spans.h"

#include <string.h>

#include "timeline/model/states.h"
#include "timeline/query/position.h"

/* The next cut after `place`, which is not its epoch's last. */
static int64_t next_cut(const struct tl_timeline *timeline, int64_t place)
{
    for (const struct tl_state *state = tl_state_at(timeline, place);; state++) {
        int64_t end = tl_state_end(timeline, state);
        int64_t taken_back = state->place + (tl_kept_up_to(timeline, state->place) - state->clock_us);
        if (tl_is_running(state) && taken_back > place && taken_back >= state->place && taken_back < end)
            return taken_back;
        const struct tl_state *next = tl_next_state(timeline, state);
        if (next == NULL || next->opens_span)
            return end;
    }
}

bool tl_next_span(struct tl_lookup *lookup, int64_t *cursor, struct tl_span *span)
{
    const struct tl_timeline *timeline = lookup->timeline;
    int64_t last = tl_last_place(&timeline->epoch);
    while (*cursor < last && *cursor == tl_last_place(tl_epoch_at(timeline, *cursor)))
        ++*cursor;
    if (*cursor >= last)
        return false;

    int64_t place = *cursor;
    const struct tl_state *state = tl_state_at(timeline, place);
    *cursor = next_cut(timeline, place);
    *span = (struct tl_span){tl_label(timeline, state->label), *cursor - place, tl_describe(lookup, place)};
    /* The instant of a restore's target is official, but the play that runs on from it is not. */
    span->start.superseded = state->phase == TL_PLAY && tl_clock_at(state, place + 1) > tl_kept_up_to(timeline, place);
    return !lookup->failed;
}

/* Goes by states and not by spans, since that reads no frames for what it passes over. */
bool tl_next_pause(struct tl_lookup *lookup, int64_t *cursor, struct tl_span *pause)
{
    const struct tl_timeline *timeline = lookup->timeline;
    int64_t first = TL_UNKNOWN;
    int64_t length_us = 0;
    const char *label = NULL;
    for (const struct tl_state *state = tl_is_empty(timeline) ? NULL : tl_state_at(timeline, *cursor);
         state != NULL && state <= TL_LAST(timeline->states); state++) {
        int64_t from = tl_max(state->place, *cursor);
        int64_t end = tl_state_end(timeline, state);
        bool is_pause = state->phase == TL_PLAY && state->paused;
        if (from >= end)
            continue;
        if (length_us > 0 && !(is_pause && tl_same_label(tl_label(timeline, state->pause_label), label)))
            break;
        if (is_pause && length_us == 0) {
            first = from;
            label = tl_label(timeline, state->pause_label);
        }
        length_us += is_pause ? end - from : 0;
        *cursor = end;
    }
    if (length_us > 0)
        *pause = (struct tl_span){label, length_us, tl_describe(lookup, first)};
    return length_us > 0 && !lookup->failed;
}

struct tl_position tl_describe_mark(struct tl_lookup *lookup, const struct tl_moment *row)
{
    struct tl_position position = tl_describe(lookup, row->place);
    if (tl_is_after_start(lookup->timeline, row)) {
        position.match.us = row->clock_us;
        position.superseded = tl_moment_is_superseded(lookup->timeline, row);
    }
    return position;
}

bool tl_next_mark(struct tl_lookup *lookup, int64_t *cursor, struct tl_mark *mark)
{
    const struct tl_timeline *timeline = lookup->timeline;
    if ((size_t)*cursor >= timeline->marks.count)
        return false;
    const struct tl_moment *row = &timeline->marks.items[(*cursor)++];
    *mark = (struct tl_mark){tl_label(timeline, row->label), tl_describe_mark(lookup, row)};
    return !lookup->failed;
}

bool tl_each_pause(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_span *pause),
                   void *context, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_span pause;
    for (int64_t cursor = 0; tl_next_pause(&lookup, &cursor, &pause);)
        visit(context, &pause);
    return tl_lookup_end(&lookup);
}

bool tl_each_span(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_span *span),
                  void *context, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_span span;
    for (int64_t cursor = 0; tl_next_span(&lookup, &cursor, &span);)
        visit(context, &span);
    return tl_lookup_end(&lookup);
}

bool tl_each_mark(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_mark *mark),
                  void *context, struct tl_error *error)
{
    struct tl_lookup lookup = tl_lookup_in(timeline, error);
    struct tl_mark mark;
    for (int64_t cursor = 0; tl_next_mark(&lookup, &cursor, &mark);)
        visit(context, &mark);
    return tl_lookup_end(&lookup);
}
