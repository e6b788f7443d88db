#include "recorder/queue.h"

#include <string.h>

bool tl_queue_init(struct tl_record_queue *queue, size_t frames, size_t events)
{
    enum { LEAST_ROOM = 8 };
    for (queue->frame_room = LEAST_ROOM; queue->frame_room < frames;)
        queue->frame_room *= 2;
    queue->event_room = events > LEAST_ROOM ? events : LEAST_ROOM;
    queue->frames = malloc(queue->frame_room * sizeof *queue->frames);
    queue->events = malloc(queue->event_room * sizeof *queue->events);
    if (queue->frames == NULL || queue->events == NULL)
        return false;
    /* Touched now, so that no frame pays for a page fault. */
    memset(queue->frames, 0xFF, queue->frame_room * sizeof *queue->frames);
    return true;
}

void tl_queue_free(struct tl_record_queue *queue)
{
    free(queue->frames);
    free(queue->events);
}

/* As the ring fills, tags, marks, anchors and settings are turned away first, and the end last. */
static size_t room_for(const struct tl_record_queue *queue, const struct tl_record *record)
{
    if (record->event == TL_END || record->event == TL_ABANDON)
        return queue->event_room;
    bool moves_no_clock =
        record->event == TL_MARK || (record->has & TL_HAS_HUD) || record->has == (TL_HAS_SESSION | TL_HAS_UTC);
    return moves_no_clock ? queue->event_room * 3 / 4 : queue->event_room - 1;
}

static bool put(struct tl_record_queue *queue, const struct tl_record *record, const char *tag_name)
{
    size_t in = queue->events_in;
    if (in - queue->events_out >= room_for(queue, record))
        return false;
    struct tl_queued_event *event = &queue->events[in % queue->event_room];
    event->frames_before = queue->frames_in;
    event->record = *record;
    memcpy(event->tag_name, tag_name, strlen(tag_name) + 1);
    if (record->label != NULL)
        event->record.label = memcpy(event->label, record->label, strlen(record->label) + 1);
    else if (record->hud_label != NULL)
        event->record.hud_label = memcpy(event->label, record->hud_label, strlen(record->hud_label) + 1);
    queue->events_in = in + 1;
    return true;
}

bool tl_queue_event(struct tl_record_queue *queue, const struct tl_record *record)
{
    return put(queue, record, "");
}

bool tl_queue_tag(struct tl_record_queue *queue, struct tl_tag tag)
{
    return put(queue, &(struct tl_record){.event = TL_MARK, .label = tag.value}, tag.name);
}

/* Frames are counted first, so every event that came before the last of them is counted too. */
struct tl_queue_reader tl_queue_read(struct tl_record_queue *queue)
{
    struct tl_queue_reader reader = {queue, {queue->frames_out, queue->events_out}, {0}};
    reader.end.frames = queue->frames_in;
    reader.end.events = queue->events_in;
    return reader;
}

bool tl_queue_next(struct tl_queue_reader *reader, struct tl_record *record, struct tl_tag *tag)
{
    *tag = (struct tl_tag){0};
    const struct tl_queued_event *event = &reader->queue->events[reader->at.events % reader->queue->event_room];
    if (reader->at.events != reader->end.events && event->frames_before == reader->at.frames) {
        *record = event->record;
        *tag = (struct tl_tag){*event->tag_name != '\0' ? event->tag_name : NULL, event->label};
        reader->at.events++;
        return true;
    }
    if (reader->at.frames == reader->end.frames)
        return false;
    struct tl_frame frame = reader->queue->frames[reader->at.frames++ & (reader->queue->frame_room - 1)];
    *record =
        (struct tl_record){.has = TL_HAS_FRAME | TL_HAS_SESSION, .frame = frame.frame, .session = {frame.session_us}};
    return true;
}

void tl_queue_release(const struct tl_queue_reader *reader)
{
    reader->queue->frames_out = reader->at.frames;
    reader->queue->events_out = reader->at.events;
}
