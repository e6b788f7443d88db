#include "recorder/queue.h"

#include <string.h>

/* As the ring fills, marks, anchors and settings are turned away first, and the end last. */
static size_t room_for(const struct tl_record *record)
{
    if (record->event == TL_END || record->event == TL_ABANDON)
        return TL_QUEUED_EVENTS;
    bool moves_no_clock =
        record->event == TL_MARK || (record->has & TL_HAS_HUD) || record->has == (TL_HAS_SESSION | TL_HAS_UTC);
    return moves_no_clock ? TL_QUEUED_EVENTS * 3 / 4 : TL_QUEUED_EVENTS - 1;
}

bool tl_queue_event(struct tl_record_queue *queue, const struct tl_record *record)
{
    size_t in = queue->events_in;
    if (in - queue->events_out >= room_for(record))
        return false;
    struct tl_queued_event *event = &queue->events[in % TL_QUEUED_EVENTS];
    event->frames_before = queue->frames_in;
    event->record = *record;
    if (record->label != NULL)
        event->record.label = memcpy(event->label, record->label, strlen(record->label) + 1);
    else if (record->hud_label != NULL)
        event->record.hud_label = memcpy(event->label, record->hud_label, strlen(record->hud_label) + 1);
    queue->events_in = in + 1;
    return true;
}

/* Frames are counted first, so every event that came before the last of them is counted too. */
struct tl_queue_reader tl_queue_read(struct tl_record_queue *queue)
{
    struct tl_queue_reader reader = {queue, {queue->frames_out, queue->events_out}, {0}};
    reader.end.frames = queue->frames_in;
    reader.end.events = queue->events_in;
    return reader;
}

bool tl_queue_next(struct tl_queue_reader *reader, struct tl_record *record)
{
    const struct tl_queued_event *event = &reader->queue->events[reader->at.events % TL_QUEUED_EVENTS];
    if (reader->at.events != reader->end.events && event->frames_before == reader->at.frames) {
        *record = event->record;
        reader->at.events++;
        return true;
    }
    if (reader->at.frames == reader->end.frames)
        return false;
    struct tl_frame frame = reader->queue->frames[reader->at.frames++ % TL_QUEUED_FRAMES];
    *record =
        (struct tl_record){.has = TL_HAS_FRAME | TL_HAS_SESSION, .frame = frame.frame, .session = {frame.session_us}};
    return true;
}

void tl_queue_release(const struct tl_queue_reader *reader)
{
    reader->queue->frames_out = reader->at.frames;
    reader->queue->events_out = reader->at.events;
}
