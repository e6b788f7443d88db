#include "timeline/intervals.h"

#include "timeline/lookup.h"
#include "timeline/states.h"

struct survey {
    struct tl_lookup lookup;
    int64_t from_us, to_us;
    struct tl_bucket *bucket;
    const struct tl_state *state;
    const struct tl_epoch_row *epoch;
    struct tl_frame previous; /* The first record of the latest frame. Its time is TL_UNKNOWN if that was not seen. */
};

static int64_t recorded_at(const struct tl_epoch_row *epoch, int64_t session_us)
{
    return tl_recorded_before(epoch, tl_place_of(epoch, session_us));
}

static bool touches_pause(struct survey *survey, int64_t from, int64_t to)
{
    const struct tl_state *last = TL_LAST(survey->lookup.timeline->states);
    while (survey->state < last && survey->state[1].place <= from)
        survey->state++;
    bool paused = survey->state->paused;
    for (const struct tl_state *state = survey->state; state < last && state[1].place < to; state++)
        paused |= state[1].paused;
    return paused;
}

static void add_interval(struct survey *survey, struct tl_frame from, struct tl_frame to)
{
    const struct tl_epoch_row *epoch = survey->epoch;
    int64_t begins_us = recorded_at(epoch, from.session_us);
    if (begins_us < survey->from_us || begins_us >= survey->to_us ||
        touches_pause(survey, tl_place_of(epoch, from.session_us), tl_place_of(epoch, to.session_us)))
        return;
    while (begins_us >= survey->bucket->recorded_us + survey->bucket->length_us)
        survey->bucket++;
    struct tl_bucket *bucket = survey->bucket;
    int64_t frames = to.frame - from.frame;
    int64_t each_us = (to.session_us - from.session_us) / frames;
    bucket->min_us = bucket->count == 0 ? each_us : tl_min(bucket->min_us, each_us);
    bucket->max_us = tl_max(bucket->max_us, each_us);
    bucket->count = tl_min(bucket->count + frames, TL_MAX_VALUE);
    bucket->total_us += to.session_us - from.session_us;
}

static void survey_chunk(struct survey *survey, size_t index)
{
    for (size_t i = 0; tl_lookup_load(&survey->lookup, index) && i < survey->lookup.records.count; i++) {
        struct tl_frame record = survey->lookup.records.items[i];
        if (record.frame == survey->previous.frame)
            continue;
        if (survey->previous.session_us != TL_UNKNOWN)
            add_interval(survey, survey->previous, record);
        survey->previous = record;
    }
}

/* It decodes the chunks inside the range, and as many after it as the last interval reaches into. */
static void survey_epoch(struct survey *survey, const struct tl_epoch_row *epoch)
{
    const struct tl_timeline *timeline = survey->lookup.timeline;
    size_t end = epoch == &timeline->epoch ? timeline->chunks.count + (timeline->open_chunk.records > 0)
                                           : tl_epoch_row(timeline, epoch->index + 1)->first_chunk;
    survey->epoch = epoch;
    survey->previous = (struct tl_frame){TL_UNKNOWN, TL_UNKNOWN};
    for (size_t i = epoch->first_chunk; i < end; i++) {
        const struct tl_chunk *chunk = tl_chunk_row(timeline, i);
        int64_t open_us = survey->previous.session_us;
        if (recorded_at(epoch, open_us != TL_UNKNOWN ? open_us : chunk->first.session_us) >= survey->to_us)
            return;
        if (recorded_at(epoch, chunk->last.session_us) < survey->from_us)
            survey->previous.frame = chunk->last.frame;
        else
            survey_chunk(survey, i);
    }
}

bool tl_list_intervals(const struct tl_timeline *timeline, int64_t from_us, int64_t to_us, int64_t count,
                       tl_buckets *buckets, struct tl_error *error)
{
    int64_t length_us = to_us - from_us;
    count = tl_min(count, length_us);
    for (int64_t i = 0; i < count; i++) {
        int64_t begins_us = tl_scale_down(length_us, i, count);
        if (!TL_PUSH(*buckets,
                     (struct tl_bucket){from_us + begins_us, tl_scale_down(length_us, i + 1, count) - begins_us}))
            return tl_no_memory(error);
    }
    struct survey survey = {tl_lookup_in(timeline, error), from_us, to_us, buckets->items, timeline->states.items};
    for (size_t i = 0; count > 0 && i < tl_epoch_count(timeline); i++)
        survey_epoch(&survey, tl_epoch_row(timeline, i));
    return tl_lookup_end(&survey.lookup);
}
