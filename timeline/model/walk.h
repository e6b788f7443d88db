/* Goes through a timeline's canonical entries in order. */
#pragma once

#include "timeline/model/entry.h"
#include "timeline/model/frames.h"
#include "timeline/model/lookup.h"

/* Gives the first note from `log_at` on, and moves that past it. False if there is none. It reads no chunk. */
bool tl_next_note(const struct tl_timeline *timeline, size_t *log_at, struct tl_entry *note);

/* A point between two entries. It stays valid as the timeline grows. Zeroed, it is the beginning. */
struct tl_cursor {
    size_t log_at;
    int64_t frames;
    int64_t entries;
    uint64_t digest;
    struct tl_tail_end tail; /* If it is known and not empty, the frames before it in the tail need not be decoded. */
};

static inline struct tl_cursor tl_cursor_at_end(const struct tl_timeline *timeline)
{
    return (struct tl_cursor){timeline->log.count, timeline->frame_records, timeline->frame_records + timeline->notes,
                              timeline->digest, tl_tail_end_of(timeline)};
}

/* The point after so many entries, or the end if there are fewer. Its digest is not known. */
struct tl_cursor tl_cursor_after(const struct tl_timeline *timeline, int64_t entries);

struct tl_walk {
    struct tl_lookup lookup;
    struct tl_cursor at;
    bool done;
    /* The next note, read ahead. `note_end` is where it ends in the log, or 0 if there is none. */
    struct tl_entry note;
    size_t note_end;
    int64_t chunk_from, chunk_to; /* The frame records that `lookup` holds. */
};

void tl_walk_begin(struct tl_walk *walk, const struct tl_timeline *timeline, struct tl_cursor from,
                   struct tl_error *error);
/* False after the last entry or a failed read. The trailing time comes last, and does not move the cursor. */
bool tl_walk_next(struct tl_walk *walk, struct tl_entry *entry);

/* Whether the entry just given was the last frame of a sealed chunk. */
static inline bool tl_walk_ends_chunk(const struct tl_walk *walk)
{
    return walk->at.frames == walk->chunk_to && walk->lookup.chunk < walk->lookup.timeline->chunks.count;
}

/* True if every read succeeded. */
static inline bool tl_walk_end(struct tl_walk *walk)
{
    return tl_lookup_end(&walk->lookup);
}

/* What a summary says of a match's records. */
struct tl_prefix {
    int64_t stored;
    uint64_t digest;
    int64_t until_us; /* Its latest epoch's last time. */
};

/* Sets `found` if the timeline begins with exactly the records that `prefix` sums up. It then moves `cursor` to just
 * after them. On entry the cursor may be anywhere in the timeline, and spares a walk from the beginning if it is before
 * there.
 */
bool tl_find_prefix(const struct tl_timeline *timeline, struct tl_prefix prefix, struct tl_cursor *cursor, bool *found,
                    struct tl_error *error);
