/* Carries records from the game's thread to the one that writes, without a lock. Frames and events have rings of their
 * own, so frames can never crowd out an event.
 */
#pragma once

#include <stdatomic.h>

#include "timeline/model/codec.h"
#include "timeline/model/entry.h"
#include "timeline/tkl/tags.h"

/* One write takes all that is queued, as one block. */
enum { TL_QUEUED_FRAMES = TL_MAX_PACKED_FRAMES };

struct tl_queued_event {
    size_t frames_before;
    struct tl_record record;
    char label[TL_MAX_LABEL + 1];       /* The event's or the HUD clock's. No queued record has both. */
    char tag_name[TL_MAX_TAG_NAME + 1]; /* If it is not empty, this is a tag, and `label` is its value. */
};

/* How many of each have passed a point. They only grow. */
struct tl_queue_mark {
    size_t frames, events;
};

struct tl_record_queue {
    struct tl_frame *frames;
    struct tl_queued_event *events;
    size_t frame_room, event_room; /* The first is a power of two. */
    atomic_size_t frames_in, events_in, frames_out, events_out;
};

/* Each room is rounded up. Release the queue whatever the result. */
bool tl_queue_init(struct tl_record_queue *queue, size_t frames, size_t events);
void tl_queue_free(struct tl_record_queue *queue);

static inline bool tl_queue_is_empty(const struct tl_record_queue *queue)
{
    return queue->frames_out == queue->frames_in && queue->events_out == queue->events_in;
}

/* The game's side. Each is false if there is no room. */

static inline bool tl_queue_frame(struct tl_record_queue *queue, struct tl_frame frame)
{
    size_t in = atomic_load_explicit(&queue->frames_in, memory_order_relaxed);
    if (in - atomic_load_explicit(&queue->frames_out, memory_order_acquire) == queue->frame_room)
        return false;
    queue->frames[in & (queue->frame_room - 1)] = frame;
    atomic_store_explicit(&queue->frames_in, in + 1, memory_order_release);
    return true;
}

bool tl_queue_event(struct tl_record_queue *queue, const struct tl_record *record);
bool tl_queue_tag(struct tl_record_queue *queue, struct tl_tag tag);

/* The writer's side. Records keep their room until they are released, so a failed write loses none. */

struct tl_queue_reader {
    struct tl_record_queue *queue;
    struct tl_queue_mark at, end;
};

struct tl_queue_reader tl_queue_read(struct tl_record_queue *queue);
/* It gives a record, or a tag if that then has a name. */
bool tl_queue_next(struct tl_queue_reader *reader, struct tl_record *record, struct tl_tag *tag);
void tl_queue_release(const struct tl_queue_reader *reader);
