#include "timeline/model/stored.h"

#include <assert.h>
#include <string.h>

#include "base/error.h"
#include "timeline/model/anchors.h"
#include "timeline/model/entry.h"
#include "timeline/model/frames.h"
#include "timeline/model/load.h"
#include "timeline/model/stretches.h"
#include "timeline/model/walk.h"

static bool malformed(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE, "the log of notes is malformed; restore the data from a copy");
}

/* A store adds to its log by offset, so the notes must give back the very bytes that they came from. */
static bool load_log(struct tl_timeline *timeline, struct tl_wire stored, struct tl_error *error)
{
    for (struct tl_wire log = stored; log.left > 0;) {
        if (tl_chunk_is_next(log)) {
            if (!tl_frames_load_chunk(timeline, &log, error))
                return false;
            continue;
        }
        struct tl_entry note = tl_get_note(&log);
        if (log.bad)
            return malformed(error);
        if (!tl_load_entry(timeline, &note, error))
            return false;
    }
    tl_timeline_unload(timeline);
    bool same = timeline->log.count == stored.left &&
                (stored.left == 0 || memcmp(timeline->log.items, stored.at, stored.left) == 0);
    return same || malformed(error);
}

static bool is_possible(const struct tl_timeline *timeline, const struct tl_timing *timing)
{
    bool has_origin = timing->by != TL_TIMED_BY_UTC || tl_is_anchored(timeline, &timeline->epoch);
    return has_origin && tl_in_range(timing->base.session_us) && tl_in_range(timing->base.frame) &&
           (timeline->epoch.frames == 0 || timing->base.frame <= timeline->epoch.last.frame);
}

/* Loads the tail, the latest time, the timing and the digest, once the log is loaded. */
static bool load_rest(struct tl_timeline *timeline, const struct tl_stored *stored, struct tl_error *error)
{
    if (!tl_frames_load_tail(timeline, stored->tail, error))
        return false;

    struct tl_entry latest = {.kind = TL_KIND_TIME, .session_us = stored->to_us};
    if (!tl_is_empty(timeline) && !tl_load_entry(timeline, &latest, error))
        return false;
    if (stored->timing != NULL && !is_possible(timeline, stored->timing))
        return malformed(error);
    if (stored->timing != NULL)
        timeline->timing = *stored->timing;
    timeline->digest = stored->digest;
    return tl_update_stretches(timeline, error);
}

bool tl_load_stored(struct tl_timeline *timeline, const struct tl_stored *stored, struct tl_error *error)
{
    return load_log(timeline, stored->log, error) && load_rest(timeline, stored, error);
}

bool tl_put_head(const struct tl_timeline *timeline, size_t known_tail, tl_bytes *out)
{
    size_t more = timeline->tail.count - known_tail;
    uint8_t bytes[8 + 1 + 3 * TL_VARINT_MAX];
    uint8_t *end = tl_put_fixed(bytes, timeline->digest, 8);
    end = tl_put_fixed(end, timeline->timing.by, 1);
    end = tl_put_signed(end, timeline->timing.base.frame);
    end = tl_put_signed(end, timeline->timing.base.session_us);
    end = tl_put_signed(end, timeline->epoch.to_us);
    return TL_APPEND(*out, bytes, (size_t)(end - bytes)) &&
           (more == 0 || TL_APPEND(*out, timeline->tail.items + known_tail, more));
}

bool tl_load_growth(struct tl_timeline *timeline, struct tl_wire head, struct tl_error *error)
{
    struct tl_timing timing;
    struct tl_stored stored = {.digest = tl_get_fixed(&head, 8), .timing = &timing};
    uint64_t timed_by = tl_get_fixed(&head, 1);
    timing.base.frame = tl_get_signed(&head);
    timing.base.session_us = tl_get_signed(&head);
    stored.to_us = tl_get_signed(&head);
    if (head.bad || timed_by > TL_TIMED_BY_FRAMES)
        return malformed(error);
    timing.by = (unsigned)timed_by;
    bool ok =
        tl_read_more_tail(tl_tail_end_of(timeline), head, &stored.tail, error) && load_rest(timeline, &stored, error);
    TL_RELEASE(stored.tail);
    return ok;
}

bool tl_load_head(struct tl_timeline *timeline, struct tl_wire log, struct tl_wire head, struct tl_error *error)
{
    bool ok = load_log(timeline, log, error) && tl_load_growth(timeline, head, error);
    /* A store keeps thousands of timelines in memory and appends to few, so the room for growth is given back. */
    TL_TRIM(timeline->log);
    TL_TRIM(timeline->chunks);
    TL_TRIM(timeline->tail);
    return ok;
}

bool tl_reload(struct tl_timeline *timeline, struct tl_wire log, struct tl_wire head, struct tl_error *error)
{
    assert(timeline->source != NULL && timeline->chunks_in_source == timeline->chunks.count);
    struct tl_timeline draft = tl_timeline_empty();
    draft.source = timeline->source;
    atomic_fetch_add(&draft.source->users, 1);
    return tl_timeline_adopt(timeline, &draft, tl_load_head(&draft, log, head, error));
}

/* A chunk is described after the notes that fall inside it, and before those that follow its last frame. */
static bool put_chunks_up_to(const struct tl_timeline *timeline, int64_t frames, size_t *next, tl_bytes *log)
{
    for (; *next < timeline->chunks.count; ++*next) {
        const struct tl_chunk *chunk = &timeline->chunks.items[*next];
        if (chunk->records_before + chunk->records > frames)
            break;
        if (!tl_put_chunk(chunk, log))
            return false;
    }
    return true;
}

static bool merge_logs(const struct tl_timeline *frames, const struct tl_timeline *notes, tl_bytes *log)
{
    size_t chunk = 0;
    struct tl_entry note;
    for (size_t at = 0; tl_next_note(notes, &at, &note);) {
        uint8_t bytes[TL_MAX_NOTE_BYTES];
        if (!put_chunks_up_to(frames, note.frames_before, &chunk, log) ||
            !TL_APPEND(*log, bytes, (size_t)(tl_put_note(bytes, &note) - bytes)))
            return false;
    }
    return put_chunks_up_to(frames, frames->frame_records, &chunk, log);
}

bool tl_take_notes(struct tl_timeline *timeline, const struct tl_timeline *corrected, struct tl_error *error)
{
    struct tl_timeline with_new_digest = *timeline;
    with_new_digest.digest = corrected->digest;
    tl_bytes log = {0};
    tl_bytes head = {0};
    bool ok = merge_logs(timeline, corrected, &log) && tl_put_head(&with_new_digest, 0, &head);
    if (ok)
        ok = tl_reload(timeline, tl_wire_over(log.items, log.count), tl_wire_over(head.items, head.count), error);
    else
        tl_no_memory(error);
    TL_RELEASE(log);
    TL_RELEASE(head);
    return ok;
}
