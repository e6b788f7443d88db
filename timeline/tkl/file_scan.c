#include "timeline/tkl/file_scan.h"

#include "system/disk.h"
#include "timeline/model/load.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/tags.h"

struct scanner {
    struct tl_scan *scan;
    tl_take_entry *take;
    void *context;
};

static bool add_entry(const struct scanner *scanner, const struct tl_entry *entry, struct tl_error *error)
{
    if (!tl_check_known(entry, error) || !scanner->take(scanner->context, entry, error))
        return tl_fail_at_line(error, scanner->scan->entries + 1);
    scanner->scan->entries++;
    return true;
}

static bool add_frames(const struct scanner *scanner, tl_frames frames, size_t *at, size_t to, struct tl_error *error)
{
    for (; *at < to; ++*at) {
        struct tl_entry entry = {.session_us = frames.items[*at].session_us, .value = frames.items[*at].frame};
        if (!add_entry(scanner, &entry, error))
            return false;
    }
    return true;
}

static bool add_entries(const struct scanner *scanner, tl_frames frames, struct tl_wire notes, struct tl_error *error)
{
    size_t at = 0;
    while (notes.left > 0) {
        struct tl_entry note = tl_get_note(&notes);
        if (!add_frames(scanner, frames, &at, (size_t)note.frames_before, error) || !add_entry(scanner, &note, error))
            return false;
    }
    return add_frames(scanner, frames, &at, frames.count, error);
}

static bool are_notes(struct tl_wire notes, size_t frame_count)
{
    for (int64_t at = 0; notes.left > 0 && !notes.bad;) {
        int64_t before = tl_get_note(&notes).frames_before;
        notes.bad |= before < at || before > (int64_t)frame_count;
        at = before;
    }
    return !notes.bad;
}

static bool damaged(struct tl_scan *scan, struct tl_error *error)
{
    scan->damaged = true;
    return tl_fail_damaged(error, scan->offset);
}

static bool add_block(const struct scanner *scanner, struct tl_timeline *timeline, struct tl_wire content,
                      struct tl_error *error)
{
    struct tl_scan *scan = scanner->scan;
    struct tl_wire packed = tl_take_packed_frames(&content);
    struct tl_error cause;
    tl_frames frames = {0};
    if (packed.left > 0 && !tl_unpack(packed, &frames, &cause))
        return cause.code == TL_UNAVAILABLE ? tl_no_memory(error) : damaged(scan, error);
    timeline->at_hand = &(struct tl_packing){frames, packed};
    bool ok = are_notes(content, frames.count) ? add_entries(scanner, frames, content, error) : damaged(scan, error);
    timeline->at_hand = NULL;
    TL_RELEASE(frames);
    return ok;
}

/* Tells damage from a cut. What a valid header covers is passed over whole, which keeps the search linear. */
static bool has_valid_block(struct tl_wire bytes)
{
    while (bytes.left >= TL_BLOCK_FRAMING_BYTES) {
        struct tl_block block = tl_block_at(bytes);
        if (block.valid)
            return true;
        tl_take(&bytes, block.size > 0 ? block.size : 1);
    }
    return false;
}

/* `bytes` begin with the block. */
static bool keep_beside(struct tl_timeline *timeline, struct tl_block block, struct tl_wire bytes,
                        struct tl_error *error)
{
    if (block.type == TL_BLOCK_TAGS)
        return tl_load_tags(&timeline->tags, block.content, error);
    tl_bytes *blocks = block.type == TL_BLOCK_VERSION ? &timeline->trail : &timeline->parts;
    return !tl_is_part(block.type) || TL_APPEND(*blocks, bytes.at, block.size) || tl_no_memory(error);
}

bool tl_scan_entries(struct tl_scan *scan, struct tl_wire bytes, struct tl_timeline *timeline, tl_take_entry *take,
                     void *context, struct tl_error *error)
{
    if (scan->offset == 0) {
        if (!tl_check_file_header(bytes, error))
            return false;
        scan->offset = (int64_t)tl_take(&bytes, TL_FILE_HEADER_BYTES).left;
    }
    for (struct tl_block block; (block = tl_block_at(bytes)).valid; tl_take(&bytes, block.size)) {
        if (!tl_holds_records(block.type) && !(block.type & TL_BLOCK_OPTIONAL))
            return tl_fail(error, TL_BAD_FILE,
                           "the block at byte %" PRId64
                           " has type %d, which this release cannot read; upgrade Tickline",
                           scan->offset, block.type);
        if (tl_holds_records(block.type) &&
            !add_block(&(struct scanner){scan, take, context}, timeline, block.content, error))
            return false;
        if (block.type == TL_BLOCK_TAGS && !tl_are_tags(block.content))
            return damaged(scan, error);
        if (!keep_beside(timeline, block, bytes, error))
            return false;
        scan->offset += (int64_t)block.size;
        scan->blocks++;
        scan->closed = block.type == TL_BLOCK_FOOTER;
    }
    scan->cut_bytes = (int64_t)bytes.left;
    return !has_valid_block(bytes) || damaged(scan, error);
}

/* In a block, a note counts only that block's frames. */
static bool load(void *timeline, const struct tl_entry *entry, struct tl_error *error)
{
    struct tl_entry counted = *entry;
    counted.frames_before = ((struct tl_timeline *)timeline)->frame_records;
    return tl_load_entry(timeline, &counted, error);
}

bool tl_scan_bytes(struct tl_scan *scan, struct tl_wire bytes, struct tl_timeline *timeline, struct tl_error *error)
{
    if (!tl_scan_entries(scan, bytes, timeline, load, timeline, error))
        return false;
    timeline->cut_bytes = scan->cut_bytes;
    return tl_update_stretches(timeline, error);
}

bool tl_scan_file(struct tl_scan *scan, int file, struct tl_timeline *timeline, struct tl_error *error)
{
    int64_t size;
    if (!tl_disk_size(file, &size, error))
        return false;
    tl_bytes bytes = {0};
    bool ok = tl_disk_read(file, scan->offset, tl_max(0, size - scan->offset), &bytes, error);
    if (ok)
        ok = tl_scan_bytes(scan, tl_wire_over(bytes.items, bytes.count), timeline, error);
    TL_RELEASE(bytes);
    return ok;
}

struct tl_timeline *tl_timeline_from_bytes(const void *bytes, size_t length, struct tl_error *error)
{
    struct tl_timeline *timeline = tl_timeline_new(error);
    if (timeline == NULL || tl_scan_bytes(&(struct tl_scan){0}, tl_wire_over(bytes, length), timeline, error))
        return timeline;
    tl_timeline_free(timeline);
    return NULL;
}
