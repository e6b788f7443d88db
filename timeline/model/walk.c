#include "timeline/model/walk.h"

#include "timeline/model/add_entry.h"
#include "timeline/model/frames.h"

bool tl_next_note(const struct tl_timeline *timeline, size_t *log_at, struct tl_entry *note)
{
    struct tl_wire log = tl_wire_over(timeline->log.items, timeline->log.count);
    tl_take(&log, *log_at);
    while (log.left > 0 && tl_chunk_is_next(log))
        tl_get_chunk(&log);
    bool found = log.left > 0;
    if (found)
        *note = tl_get_note(&log);
    *log_at = timeline->log.count - log.left;
    return found;
}

struct tl_cursor tl_cursor_after(const struct tl_timeline *timeline, int64_t entries)
{
    struct tl_cursor cursor = {.entries = tl_min(entries, timeline->frame_records + timeline->notes)};
    struct tl_entry note;
    int64_t notes = 0;
    for (size_t at = 0; tl_next_note(timeline, &at, &note) && notes + note.frames_before < cursor.entries; notes++)
        cursor.log_at = at;
    cursor.frames = cursor.entries - notes;
    return cursor;
}

static void read_ahead(struct tl_walk *walk)
{
    walk->note_end = walk->at.log_at;
    if (!tl_next_note(walk->lookup.timeline, &walk->note_end, &walk->note)) {
        walk->at.log_at = walk->note_end;
        walk->note_end = 0;
    }
}

void tl_walk_begin(struct tl_walk *walk, const struct tl_timeline *timeline, struct tl_cursor from,
                   struct tl_error *error)
{
    *walk = (struct tl_walk){.lookup = tl_lookup_in(timeline, error), .at = from};
    read_ahead(walk);
}

static bool next_frame(struct tl_walk *walk, struct tl_entry *entry)
{
    const struct tl_timeline *timeline = walk->lookup.timeline;
    int64_t index = walk->at.frames;
    struct tl_tail_end known = walk->at.tail;
    walk->at.tail.bytes = 0;
    if (known.bytes > 0 && timeline->open_chunk.records > 0 &&
        known.records_before == timeline->open_chunk.records_before) {
        struct tl_wire more = tl_wire_over(timeline->tail.items + known.bytes, timeline->tail.count - known.bytes);
        walk->lookup.chunk = timeline->chunks.count;
        walk->lookup.failed = !tl_read_more_tail(known, more, &walk->lookup.records, walk->lookup.error);
        walk->chunk_from = index;
        walk->chunk_to = timeline->frame_records;
        if (walk->lookup.failed)
            return false;
    } else if (index >= walk->chunk_to) {
        size_t chunk = tl_chunk_of_record(timeline, index);
        if (!tl_lookup_load(&walk->lookup, chunk))
            return false;
        walk->chunk_from = tl_chunk_row(timeline, chunk)->records_before;
        walk->chunk_to = walk->chunk_from + (int64_t)walk->lookup.records.count;
    }
    struct tl_frame record = walk->lookup.records.items[index - walk->chunk_from];
    *entry = (struct tl_entry){
        .kind = TL_KIND_FRAME, .frames_before = index, .session_us = record.session_us, .value = record.frame};
    walk->at.frames++;
    return true;
}

bool tl_walk_next(struct tl_walk *walk, struct tl_entry *entry)
{
    const struct tl_timeline *timeline = walk->lookup.timeline;
    bool frames_left = walk->at.frames < timeline->frame_records;
    if (walk->done)
        return false;
    if (walk->note_end != 0 && (walk->note.frames_before <= walk->at.frames || !frames_left)) {
        *entry = walk->note;
        entry->frames_before = walk->at.frames;
        walk->at.log_at = walk->note_end;
        read_ahead(walk);
    } else if (!frames_left || !next_frame(walk, entry)) {
        walk->done = true;
        if (!frames_left)
            walk->at.tail = tl_tail_end_of(timeline);
        return !frames_left && tl_trailing_time(timeline, entry);
    }
    walk->at.entries++;
    walk->at.digest = tl_digest_entry(walk->at.digest, entry);
    return true;
}

/* The prefix may end with a trailing time (see tl_trailing_time), which this timeline has since replaced with a later
 * entry. So its last record is compared both with the timeline's entry and with such a time. */
bool tl_find_prefix(const struct tl_timeline *timeline, struct tl_prefix prefix, struct tl_cursor *cursor, bool *found,
                    struct tl_error *error)
{
    *found = cursor->entries == prefix.stored && cursor->digest == prefix.digest;
    if (*found)
        return true;
    struct tl_walk walk;
    struct tl_entry entry;
    tl_walk_begin(&walk, timeline, cursor->entries < prefix.stored ? *cursor : (struct tl_cursor){0}, error);
    while (walk.at.entries < prefix.stored - 1 && tl_walk_next(&walk, &entry))
        continue;
    struct tl_cursor before = walk.at;
    struct tl_entry time = {.kind = TL_KIND_TIME, .session_us = prefix.until_us};
    if (tl_walk_next(&walk, &entry)) {
        bool is_ours = tl_digest_entry(before.digest, &entry) == prefix.digest;
        *found = is_ours || (tl_digest_entry(before.digest, &time) == prefix.digest && entry.kind != TL_KIND_EPOCH &&
                             entry.session_us >= prefix.until_us);
        if (*found)
            *cursor = is_ours ? walk.at : before;
    }
    return tl_walk_end(&walk);
}

bool tl_each_record(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_record *record),
                    void *context, struct tl_error *error)
{
    struct tl_walk walk;
    struct tl_entry entry;
    for (tl_walk_begin(&walk, timeline, (struct tl_cursor){0}, error); tl_walk_next(&walk, &entry);) {
        struct tl_record record = tl_record_of(&entry);
        visit(context, &record);
    }
    return tl_walk_end(&walk);
}
