/* Carries records from the game's thread to the one that writes, without a lock. Frames and events have rings of their
 * own, so frames can never crowd out an event.
 */
#pragma once

#include <stdatomic.h>

#include "timeline/model/codec.h"
#include "timeline/model/entry.h"

enum { TL_QUEUED_FRAMES = TL_MAX_PACKED_FRAMES, TL_QUEUED_EVENTS = 1024 };

struct tl_queued_event {
    size_t frames_before;
    struct tl_record record;
    char label[TL_MAX_LABEL + 1]; /* The event's or the HUD clock's. No queued record has both. */
};

/* How many of each have passed a point. They only grow. */
struct tl_queue_mark {
    size_t frames, events;
};

struct tl_record_queue {
    atomic_size_t frames_in, events_in;
    struct tl_frame frames[TL_QUEUED_FRAMES];
    atomic_size_t frames_out, events_out;
    struct tl_queued_event events[TL_QUEUED_EVENTS];
};

/* The game's side. Each is false if there is no room. */

static inline bool tl_queue_frame(struct tl_record_queue *queue, struct tl_frame frame)
{
    size_t in = atomic_load_explicit(&queue->frames_in, memory_order_relaxed);
    if (in - atomic_load_explicit(&queue->frames_out, memory_order_acquire) == TL_QUEUED_FRAMES)
        return false;
    queue->frames[in % TL_QUEUED_FRAMES] = frame;
    atomic_store_explicit(&queue->frames_in, in + 1, memory_order_release);
    return true;
}

bool tl_queue_event(struct tl_record_queue *queue, const struct tl_record *record);

/* The writer's side. Records keep their room until they are released, so a failed write loses none. */

struct tl_queue_reader {
    struct tl_record_queue *queue;
    struct tl_queue_mark at, end;
};

struct tl_queue_reader tl_queue_read(struct tl_record_queue *queue);
bool tl_queue_next(struct tl_queue_reader *reader, struct tl_record *record);
void tl_queue_release(const struct tl_queue_reader *reader);
