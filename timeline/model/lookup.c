#include "timeline/model/lookup.h"

#include "timeline/model/decoded.h"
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

static inline int64_t key_of(struct tl_frame record, enum key key)
{
    return key == BY_FRAME ? record.frame : record.session_us;
}

/* Where `value` would be among `count` even steps from `first` to `last`. It is only a guess, so a double will do. */
static inline size_t guess_among(int64_t first, int64_t last, size_t count, int64_t value)
{
    return (size_t)(int64_t)((double)(value - first) * (double)(int64_t)count / (double)(last - first));
}

/* The epoch's last chunk that begins at or before `value`, which lies from its first record to before its last. */
static inline size_t chunk_holding(const struct tl_timeline *timeline, const struct tl_epoch_row *epoch, enum key key,
                                   int64_t value)
{
    bool current = epoch == &timeline->epoch;
    if (current && timeline->open_chunk.records > 0 && key_of(timeline->open_chunk.first, key) <= value)
        return timeline->chunks.count;
    size_t from = epoch->first_chunk;
    size_t last = (current ? timeline->chunks.count : tl_epoch_row(timeline, epoch->index + 1)->first_chunk) - 1;
    const struct tl_chunk *chunks = timeline->chunks.items;
    if (key_of(chunks[last].first, key) <= value)
        return last;
    size_t guess =
        from + guess_among(key_of(chunks[from].first, key), key_of(chunks[last].first, key), last - from, value);
    if (guess < last && key_of(chunks[guess].first, key) <= value && value < key_of(chunks[guess + 1].first, key))
        return guess;
    return (key == BY_FRAME ? TL_RANK_IN(timeline->chunks, from, last, first.frame, value)
                            : TL_RANK_IN(timeline->chunks, from, last, first.session_us, value)) -
           1;
}

static inline bool has_each_frame_once(const struct tl_chunk *chunk)
{
    return chunk->new_frames == chunk->records && chunk->last.frame - chunk->first.frame == chunk->records - 1;
}

/* `value` lies from the first record to before the last. Frames are nearly even, so looking first where it should be
 * spares most of a binary search's cache misses. */
static inline size_t rank_among(tl_frames records, const struct tl_chunk *chunk, enum key key, int64_t value)
{
    enum { MARGIN = 2 };
    size_t last = records.count - 1;
    if (key == BY_FRAME && has_each_frame_once(chunk))
        return (size_t)(value - chunk->first.frame) + 1;
    size_t guess = guess_among(key_of(chunk->first, key), key_of(chunk->last, key), last, value);
    if (guess < last && key_of(records.items[guess], key) <= value && value < key_of(records.items[guess + 1], key))
        return guess + 1;
    size_t from = guess > MARGIN ? guess - MARGIN : 0;
    size_t to = guess + MARGIN < last ? guess + MARGIN : last;
    from = key_of(records.items[from], key) <= value ? from : 0;
    to = key_of(records.items[to], key) > value ? to : records.count;
    return key == BY_FRAME ? TL_RANK_IN(records, from, to, frame, value)
                           : TL_RANK_IN(records, from, to, session_us, value);
}

/* NULL after a failed read. */
static inline struct tl_frame *records_of(struct tl_lookup *lookup, size_t chunk)
{
    struct tl_frame *kept = lookup->keeps ? tl_decoded_chunk(lookup->timeline, chunk) : NULL;
    if (kept != NULL || !tl_lookup_load(lookup, chunk))
        return kept;
    if (lookup->keeps)
        tl_decoded_offer(lookup->timeline, chunk, lookup->records);
    return lookup->records.items;
}

__attribute__((always_inline)) static inline struct tl_neighbours
around(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, enum key key, int64_t value)
{
    if (epoch->frames == 0)
        return (struct tl_neighbours){NO_RECORD, NO_RECORD};
    if (value < key_of(epoch->first, key))
        return (struct tl_neighbours){NO_RECORD, epoch->first};
    if (value >= key_of(epoch->last, key))
        return (struct tl_neighbours){epoch->last, NO_RECORD};

    if (lookup->latest_epoch == epoch && key_of(lookup->latest.before, key) <= value &&
        value < key_of(lookup->latest.after, key))
        return lookup->latest;

    size_t index = chunk_holding(lookup->timeline, epoch, key, value);
    const struct tl_chunk *chunk = tl_chunk_row(lookup->timeline, index);
    if (value >= key_of(chunk->last, key))
        return (struct tl_neighbours){chunk->last, tl_chunk_row(lookup->timeline, index + 1)->first};
    tl_frames records = {.items = records_of(lookup, index), .count = chunk->records};
    if (records.items == NULL)
        return (struct tl_neighbours){chunk->first, chunk->last};
    size_t rank = rank_among(records, chunk, key, value);
    /* Remember the pair that is likely to be asked for next. To find a frame's time, the caller asks for the records
     * around the frame before it, and then for the pair that follows. */
    size_t next = key == BY_FRAME && rank + 1 < records.count ? rank : rank - 1;
    lookup->latest = (struct tl_neighbours){records.items[next], records.items[next + 1]};
    lookup->latest_epoch = epoch;
    return (struct tl_neighbours){records.items[rank - 1], records.items[rank]};
}

struct tl_neighbours tl_around_frame(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame)
{
    return around(lookup, epoch, BY_FRAME, frame);
}

tl_frames tl_consecutive_frames(struct tl_lookup *lookup, const struct tl_epoch_row *epoch, int64_t frame)
{
    size_t index = chunk_holding(lookup->timeline, epoch, BY_FRAME, frame);
    const struct tl_chunk *chunk = tl_chunk_row(lookup->timeline, index);
    struct tl_frame *records =
        has_each_frame_once(chunk) && frame <= chunk->last.frame ? records_of(lookup, index) : NULL;
    return (tl_frames){.items = records, .count = records != NULL ? chunk->records : 0};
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
    if (near.before.frame == TL_UNKNOWN || near.after.frame == TL_UNKNOWN || near.after.frame - near.before.frame <= 1)
        return near.before.frame;
    return near.before.frame + tl_scale_down(near.after.frame - near.before.frame, session_us - near.before.session_us,
                                             near.after.session_us - near.before.session_us);
}
