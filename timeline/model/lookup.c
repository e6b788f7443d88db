#include "timeline/model/lookup.h"

#include "timeline/model/frames.h"

static const struct tl_frame NO_RECORD = {TL_UNKNOWN, TL_UNKNOWN};

enum key { BY_FRAME, BY_TIME };

bool tl_lookup_end(struct tl_lookup *lookup)
{
    TL_RELEASE(lookup->records);
    return !lookup->failed;
}

static bool read_chunk(const struct tl_timeline *timeline, size_t index, tl_frames *records, struct tl_error *error)
{
    const struct tl_chunk *chunk = tl_chunk_row(timeline, index);
    if (index < timeline->chunks_in_source)
        return timeline->source->read(timeline->source, index, chunk, records, error);
    if (index < timeline->chunks.count)
        return tl_unpack_chunk(tl_packed_chunk(timeline, index), chunk, records, error);
    return tl_read_tail(timeline, records, error);
}

bool tl_lookup_load(struct tl_lookup *lookup, size_t chunk)
{
    if (!lookup->failed && (lookup->records.count == 0 || lookup->chunk != chunk)) {
        TL_RELEASE(lookup->records);
        lookup->chunk = chunk;
        lookup->failed = !read_chunk(lookup->timeline, chunk, &lookup->records, lookup->error);
    }
    return !lookup->failed;
}

static int64_t key_of(struct tl_frame record, enum key key)
{
    return key == BY_FRAME ? record.frame : record.session_us;
}

/* The epoch's last chunk that begins at or before `value`. There is one. */
static size_t chunk_holding(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, enum key key,
                            int64_t value)
{
    bool current = epoch == &timeline->epoch;
    if (current && timeline->open_chunk.records > 0 && key_of(timeline->open_chunk.first, key) <= value)
        return timeline->chunks.count;
    size_t end = current ? timeline->chunks.count : tl_epoch_row(timeline, epoch->index + 1)->first_chunk;
    return (key == BY_FRAME ? TL_RANK_IN(timeline->chunks, epoch->first_chunk, end, first.frame, value)
                            : TL_RANK_IN(timeline->chunks, epoch->first_chunk, end, first.session_us, value)) -
           1;
}

/* `value` lies from the first record to before the last. Frames are nearly even, so looking first where it should be
 * spares most of a binary search's cache misses.
 */
static size_t rank_among(tl_frames records, enum key key, int64_t value)
{
    enum { MARGIN = 2 };
    int64_t first = key_of(records.items[0], key);
    int64_t last = (int64_t)records.count - 1;
    int64_t guess = tl_scale_down(value - first, last, key_of(records.items[last], key) - first);
    size_t from = (size_t)tl_max(guess - MARGIN, 0);
    size_t to = (size_t)tl_min(guess + MARGIN, last);
    from = key_of(records.items[from], key) <= value ? from : 0;
    to = key_of(records.items[to], key) > value ? to : records.count;
    return key == BY_FRAME ? TL_RANK_IN(records, from, to, frame, value)
                           : TL_RANK_IN(records, from, to, session_us, value);
}

static struct tl_neighbours around(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, enum key key,
                                   int64_t value)
{
    if (epoch->frames == 0)
        return (struct tl_neighbours){NO_RECORD, NO_RECORD};
    if (value < key_of(epoch->first, key))
        return (struct tl_neighbours){NO_RECORD, epoch->first};
    if (value >= key_of(epoch->last, key))
        return (struct tl_neighbours){epoch->last, NO_RECORD};

    size_t index = chunk_holding(lookup->timeline, epoch, key, value);
    const struct tl_chunk *chunk = tl_chunk_row(lookup->timeline, index);
    if (value >= key_of(chunk->last, key))
        return (struct tl_neighbours){chunk->last, tl_chunk_row(lookup->timeline, index + 1)->first};
    if (!tl_lookup_load(lookup, index))
        return (struct tl_neighbours){chunk->first, chunk->last};
    size_t rank = rank_among(lookup->records, key, value);
    return (struct tl_neighbours){lookup->records.items[rank - 1], lookup->records.items[rank]};
}

struct tl_neighbours tl_around_frame(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame)
{
    return around(lookup, epoch, BY_FRAME, frame);
}

int64_t tl_time_of_frame(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame)
{
    struct tl_neighbours near = around(lookup, epoch, BY_FRAME, frame - 1);
    if (near.after.frame == frame)
        return near.after.session_us;
    if (near.before.frame == TL_UNKNOWN || near.after.frame == TL_UNKNOWN)
        return epoch->from_us; /* Only after a failed read. */
    return near.before.session_us + tl_scale_up(near.after.session_us - near.before.session_us,
                                                frame - near.before.frame, near.after.frame - near.before.frame);
}

/* Rounding down here undoes exactly the rounding up in a frame's time. */
int64_t tl_frame_at(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t session_us)
{
    struct tl_neighbours near = around(lookup, epoch, BY_TIME, session_us);
    if (near.before.frame == TL_UNKNOWN || near.after.frame == TL_UNKNOWN)
        return near.before.frame;
    return near.before.frame + tl_scale_down(near.after.frame - near.before.frame, session_us - near.before.session_us,
                                             near.after.session_us - near.before.session_us);
}
