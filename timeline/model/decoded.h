/* The chunks of a timeline that have been decoded for seeks. Threads share them without a lock, which is safe because
 * none is dropped until the timeline changes. Past 256 MiB, or 16 million frames, no more are kept. */
#pragma once

#include "timeline/model/codec.h"
#include "timeline/model/model.h"

struct tl_decoded_table {
    int64_t frame_records; /* The timeline's, when the table was made. */
    size_t count;
    atomic_size_t bytes;
    _Atomic(struct tl_frame *) chunks[]; /* The tail comes last. */
};

struct tl_decoded {
    _Atomic(struct tl_decoded_table *) table;
};

/* NULL if it is not kept. */
static inline struct tl_frame *tl_decoded_chunk(const struct tl_timeline *timeline, size_t chunk)
{
    struct tl_decoded_table *table = timeline->decoded->table;
    return table != NULL && table->frame_records == timeline->frame_records &&
                   table->count == timeline->chunks.count + 1
               ? table->chunks[chunk]
               : NULL;
}

/* Keeps it if there is room. */
void tl_decoded_offer(const struct tl_timeline *timeline, size_t chunk, tl_frames records);
/* Frees the decoded chunks, so no other thread may be seeking in the timeline. `decoded` may be NULL. */
void tl_decoded_clear(struct tl_decoded *decoded);
