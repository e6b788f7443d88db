#include "timeline/query/intervals.h"

#include "base/error.h"
#include "timeline/model/frames.h"

static int64_t recorded_at(const struct tl_epoch_row *epoch, int64_t session_us)
{
    return tl_recorded_before(epoch, tl_place_of(epoch, session_us));
}

static bool touches_pause(struct tl_intervals *intervals, int64_t from, int64_t to)
{
    const struct tl_state *last = TL_LAST(intervals->lookup.timeline->states);
    while (intervals->state < last && intervals->state[1].place <= from)
        intervals->state++;
    bool paused = intervals->state->paused;
    for (const struct tl_state *state = intervals->state; state < last && state[1].place < to; state++)
        paused |= state[1].paused;
    return paused;
}

/* Of the frames from one record to before the next, how many begin less than `after_us` after the first. */
static int64_t first_share_from(struct tl_frame from, struct tl_frame to, int64_t after_us)
{
    int64_t frames = to.frame - from.frame;
    int64_t length_us = to.session_us - from.session_us;
    return after_us <= 0           ? 0
           : after_us >= length_us ? frames
                                   : tl_min(tl_scale_down(frames, after_us - 1, length_us) + 1, frames);
}

static void add_to_bucket(struct tl_intervals *intervals, struct tl_bucket *bucket, int64_t frame, int64_t frames,
                          int64_t length_us)
{
    int64_t each_us = length_us / frames;
    bucket->min_us = bucket->count == 0 ? each_us : tl_min(bucket->min_us, each_us);
    if (bucket->count == 0 || each_us > bucket->max_us) {
        bucket->max_us = each_us;
        bucket->max_epoch = intervals->epoch->number;
        bucket->max_frame = frame;
    }
    bucket->count = tl_min(bucket->count + frames, TL_MAX_VALUE);
    bucket->total_us += length_us;
}

static void add_interval(struct tl_intervals *intervals, struct tl_frame from, struct tl_frame to)
{
    const struct tl_epoch_row *epoch = intervals->epoch;
    int64_t begins_us = recorded_at(epoch, from.session_us);
    int64_t frames = to.frame - from.frame;
    int64_t length_us = to.session_us - from.session_us;
    int64_t last_us = intervals->spreads ? begins_us + length_us : begins_us;
    if (last_us < intervals->from_us || begins_us >= intervals->to_us ||
        touches_pause(intervals, tl_place_of(epoch, from.session_us), tl_place_of(epoch, to.session_us)))
        return;

    struct tl_bucket *bucket = &intervals->buckets.items[intervals->bucket];
    for (; begins_us >= bucket->recorded_us + bucket->length_us; bucket++)
        intervals->bucket++;
    for (; bucket <= TL_LAST(intervals->buckets) && bucket->recorded_us <= last_us; bucket++) {
        int64_t first = first_share_from(from, to, bucket->recorded_us - begins_us);
        int64_t end = intervals->spreads
                          ? first_share_from(from, to, bucket->recorded_us + bucket->length_us - begins_us)
                          : frames;
        if (end > first)
            add_to_bucket(intervals, bucket, from.frame + first, end - first,
                          tl_scale_down(length_us, end - first, frames));
    }
}

static void add_chunk(struct tl_intervals *intervals, size_t index)
{
    for (size_t i = 0; tl_lookup_load(&intervals->lookup, index) && i < intervals->lookup.records.count; i++) {
        struct tl_frame record = intervals->lookup.records.items[i];
        if (record.frame == intervals->previous.frame)
            continue;
        if (intervals->previous.session_us != TL_UNKNOWN)
            add_interval(intervals, intervals->previous, record);
        intervals->previous = record;
    }
}

static void enter_epoch_of(struct tl_intervals *intervals, size_t chunk)
{
    const struct tl_timeline *timeline = intervals->lookup.timeline;
    while (intervals->epoch != &timeline->epoch &&
           tl_epoch_row(timeline, intervals->epoch->index + 1)->first_chunk <= chunk) {
        intervals->epoch = tl_epoch_row(timeline, intervals->epoch->index + 1);
        intervals->previous = (struct tl_frame){TL_UNKNOWN, TL_UNKNOWN};
    }
}

/* It decodes the chunks inside the range, and as many after it as the last interval reaches into. */
bool tl_intervals_step(struct tl_intervals *intervals)
{
    const struct tl_timeline *timeline = intervals->lookup.timeline;
    if (intervals->buckets.count == 0 || intervals->lookup.failed ||
        intervals->chunk == timeline->chunks.count + (timeline->open_chunk.records > 0))
        return false;
    enter_epoch_of(intervals, intervals->chunk);
    const struct tl_chunk *chunk = tl_chunk_row(timeline, intervals->chunk);
    int64_t open_us = intervals->previous.session_us;
    if (recorded_at(intervals->epoch, open_us != TL_UNKNOWN ? open_us : chunk->first.session_us) >= intervals->to_us)
        return false;
    if (recorded_at(intervals->epoch, chunk->last.session_us) < intervals->from_us)
        intervals->previous =
            (struct tl_frame){chunk->last.frame, intervals->spreads ? chunk->last.session_us : TL_UNKNOWN};
    else
        add_chunk(intervals, intervals->chunk);
    intervals->chunk++;
    return true;
}

bool tl_intervals_begin(struct tl_intervals *intervals, const struct tl_timeline *timeline, int64_t from_us,
                        int64_t to_us, int64_t count, struct tl_error *error)
{
    *intervals = (struct tl_intervals){.lookup = tl_lookup_in(timeline, error),
                                       .from_us = from_us,
                                       .to_us = to_us,
                                       .state = timeline->states.items,
                                       .epoch = tl_epoch_row(timeline, 0),
                                       .previous = {TL_UNKNOWN, TL_UNKNOWN}};
    int64_t length_us = to_us - from_us;
    count = tl_min(count, length_us);
    for (int64_t i = 0; i < count; i++) {
        int64_t begins_us = tl_scale_down(length_us, i, count);
        if (!TL_PUSH(intervals->buckets,
                     (struct tl_bucket){from_us + begins_us, tl_scale_down(length_us, i + 1, count) - begins_us}))
            return tl_no_memory(error);
    }
    return true;
}

void tl_intervals_end(struct tl_intervals *intervals)
{
    tl_lookup_end(&intervals->lookup);
    TL_RELEASE(intervals->buckets);
}
