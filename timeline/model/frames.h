/* Keeps frame records. A new one goes into the tail, a few bytes each and quick to add to. When the tail has a thousand
 * or so, it is sealed: compressed into a chunk, which never changes again. A chunk or a tail lies in one epoch.
 */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/model.h"

/* Each is false if memory runs out, which spoils the timeline. */
bool tl_frames_add(struct tl_timeline *timeline, struct tl_frame record);
/* Turns the tail, if there is one, into a chunk. */
bool tl_frames_seal(struct tl_timeline *timeline);

/* Where a tail ends, which is all that is needed to read what is added to it. */
struct tl_tail_end {
    size_t bytes;
    int64_t records_before; /* Those before the tail, which tell it from a later one. */
    struct tl_frame last;
    int64_t step_us;
};

static inline struct tl_tail_end tl_tail_end_of(const struct tl_timeline *timeline)
{
    const struct tl_chunk *tail = &timeline->open_chunk;
    return (struct tl_tail_end){timeline->tail.count, tail->records_before, tail->last, timeline->tail_step_us};
}

/* For loading: these take frames that were added before, in chunks of any size, and refuse those out of order. */
bool tl_frames_load_chunk(struct tl_timeline *timeline, struct tl_wire *log, struct tl_error *error);
bool tl_frames_load_tail(struct tl_timeline *timeline, tl_frames records, struct tl_error *error);

bool tl_read_tail(const struct tl_timeline *timeline, tl_frames *records, struct tl_error *error);
/* Reads bytes that would follow the timeline's own tail. */
bool tl_read_more_tail(struct tl_tail_end end, struct tl_wire more, tl_frames *records, struct tl_error *error);

/* In the log, a chunk's description stands where a note would, under the kind of its records. */
static inline bool tl_chunk_is_next(struct tl_wire log)
{
    return log.at[0] == TL_KIND_FRAME;
}

struct tl_chunk tl_get_chunk(struct tl_wire *log);
/* False if memory runs out. */
bool tl_put_chunk(const struct tl_chunk *chunk, tl_bytes *log);

/* The tail counts as the last chunk. */
static inline const struct tl_chunk *tl_chunk_row(const struct tl_timeline *timeline, size_t index)
{
    return index < timeline->chunks.count ? &timeline->chunks.items[index] : &timeline->open_chunk;
}

/* The index of the chunk, or of the tail, that has the frame record with this number. */
static inline size_t tl_chunk_of_record(const struct tl_timeline *timeline, int64_t number)
{
    bool in_tail = number >= timeline->frame_records - timeline->open_chunk.records;
    return in_tail ? timeline->chunks.count : TL_RANK(timeline->chunks, records_before, number) - 1;
}

/* A chunk that the timeline holds itself, as it is packed. */
struct tl_wire tl_packed_chunk(const struct tl_timeline *timeline, size_t index);

/* Unpacks a chunk, and makes sure that it is what its description says. */
bool tl_unpack_chunk(struct tl_wire packed, const struct tl_chunk *chunk, tl_frames *records, struct tl_error *error);
