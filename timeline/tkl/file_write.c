#include "timeline/tkl/file_write.h"

#include "system/disk.h"
#include "timeline/tkl/block.h"

enum { MOST_NOTE_BYTES_IN_BLOCK = 320 << 10 };

static bool gather(struct tl_walk *walk, size_t most_frames, tl_frames *frames, tl_bytes *notes,
                   enum tl_block_type *type)
{
    bool limits_notes = most_frames != TL_TO_END_OF_CHUNK && most_frames != TL_ALL_THAT_IS_LEFT;
    int64_t first = walk->at.frames;
    for (struct tl_entry entry; tl_walk_next(walk, &entry);) {
        if (entry.kind != TL_KIND_FRAME) {
            uint8_t bytes[TL_MAX_NOTE_BYTES];
            entry.frames_before -= first;
            *type = tl_is_named(entry.kind) ? TL_BLOCK_NAMED_RECORDS : *type;
            if (!TL_APPEND(*notes, bytes, (size_t)(tl_put_note(bytes, &entry) - bytes)))
                return false;
            if (limits_notes && notes->count > MOST_NOTE_BYTES_IN_BLOCK)
                break;
        } else if (!TL_PUSH(*frames, (struct tl_frame){entry.value, entry.session_us})) {
            return false;
        } else if (most_frames == TL_TO_END_OF_CHUNK ? tl_walk_ends_chunk(walk) : frames->count == most_frames) {
            break;
        }
    }
    return true;
}

static bool put_records(tl_frames frames, tl_bytes notes, enum tl_block_type type, bool is_final, tl_bytes *out)
{
    size_t start;
    if (!tl_block_begin(out, &start) || !TL_APPEND(*out, NULL, TL_PACKED_LENGTH_BYTES))
        return false;
    size_t packed_at = out->count;
    if (frames.count > 0 && !(is_final ? tl_pack : tl_pack_for_now)(frames.items, frames.count, out))
        return false;
    tl_put_fixed(out->items + packed_at - TL_PACKED_LENGTH_BYTES, out->count - packed_at, TL_PACKED_LENGTH_BYTES);
    return TL_APPEND(*out, notes.items, notes.count) && tl_block_end(out, start, type);
}

bool tl_write_records(struct tl_walk *walk, size_t most_frames, tl_bytes *out, struct tl_error *error)
{
    tl_frames frames = {0};
    tl_bytes notes = {0};
    enum tl_block_type type = TL_BLOCK_RECORDS;
    bool ok =
        gather(walk, most_frames, &frames, &notes, &type) &&
        (frames.count + notes.count == 0 || put_records(frames, notes, type, most_frames == TL_TO_END_OF_CHUNK, out));
    TL_RELEASE(frames);
    TL_RELEASE(notes);
    return !walk->lookup.failed && (ok || tl_no_memory(error));
}

static bool put_word(tl_bytes *out, uint64_t value)
{
    uint8_t bytes[8];
    tl_put_fixed(bytes, value, sizeof bytes);
    return TL_APPEND(*out, bytes, sizeof bytes);
}

bool tl_write_beside(const struct tl_timeline *timeline, tl_bytes *out)
{
    if (timeline->tags.count > 0 && !tl_put_block(out, TL_BLOCK_TAGS, timeline->tags))
        return false;
    if (timeline->parts.count > 0 && !TL_APPEND(*out, timeline->parts.items, timeline->parts.count))
        return false;
    return timeline->trail.count == 0 || TL_APPEND(*out, timeline->trail.items, timeline->trail.count);
}

static bool put_index(const struct tl_file_writer *writer, tl_bytes *out)
{
    const struct tl_timeline *timeline = writer->walk.lookup.timeline;
    size_t start;
    return tl_block_begin(out, &start) && put_word(out, timeline->digest) &&
           put_word(out, (uint64_t)timeline->epoch.to_us) && tl_append_varint(out, timeline->open_chunk.records) &&
           tl_append_varint(out, timeline->log.count) && TL_APPEND(*out, timeline->log.items, timeline->log.count) &&
           TL_APPEND(*out, writer->sizes.items, writer->sizes.count) && tl_block_end(out, start, TL_BLOCK_INDEX);
}

/* The index begins at the writer's offset. */
static bool put_ending(const struct tl_file_writer *writer, tl_bytes *out)
{
    size_t start;
    if (!put_index(writer, out) || !tl_write_beside(writer->walk.lookup.timeline, out))
        return false;
    return tl_block_begin(out, &start) && put_word(out, (uint64_t)writer->offset) &&
           tl_block_end(out, start, TL_BLOCK_FOOTER);
}

void tl_file_writer_begin(struct tl_file_writer *writer, const struct tl_timeline *timeline, struct tl_error *error)
{
    *writer = (struct tl_file_writer){0};
    tl_walk_begin(&writer->walk, timeline, (struct tl_cursor){0}, error);
}

bool tl_file_writer_next(struct tl_file_writer *writer, tl_bytes *out)
{
    struct tl_error *error = writer->walk.lookup.error;
    if (writer->offset == 0) {
        writer->offset = TL_FILE_HEADER_BYTES;
        /* An old reader must refuse named notes. In a closed file it would go straight to the index and miss the type
         * of their blocks, so the header tells it. */
        const uint8_t *header = writer->walk.lookup.timeline->has_named_notes ? TL_NAMED_FILE_HEADER : TL_FILE_HEADER;
        return TL_APPEND(*out, header, TL_FILE_HEADER_BYTES) || tl_no_memory(error);
    }
    size_t before = out->count;
    if (!tl_write_records(&writer->walk, TL_TO_END_OF_CHUNK, out, error))
        return false;
    size_t size = out->count - before;
    writer->offset += (int64_t)size;
    writer->done = size == 0;
    return (writer->done ? put_ending(writer, out) : tl_append_varint(&writer->sizes, size)) || tl_no_memory(error);
}

void tl_file_writer_end(struct tl_file_writer *writer)
{
    tl_walk_end(&writer->walk);
    TL_RELEASE(writer->sizes);
}

bool tl_write_file(const struct tl_timeline *timeline, tl_bytes *out, struct tl_error *error)
{
    struct tl_file_writer writer;
    bool ok = true;
    for (tl_file_writer_begin(&writer, timeline, error); ok && !writer.done;)
        ok = tl_file_writer_next(&writer, out);
    tl_file_writer_end(&writer);
    return ok;
}

static bool fill(void *context, int file, const char *path, struct tl_error *error)
{
    (void)path;
    enum { WRITE_BYTES = 1 << 16 };
    struct tl_file_writer *writer = context;
    tl_bytes out = {0};
    bool ok = true;
    for (int64_t written = 0; ok && !writer->done;) {
        ok = tl_file_writer_next(writer, &out);
        if (ok && (writer->done || out.count >= WRITE_BYTES)) {
            ok = tl_disk_write(file, written, out.items, out.count, error);
            written += (int64_t)out.count;
            out.count = 0;
        }
    }
    TL_RELEASE(out);
    return ok;
}

bool tl_timeline_save(const struct tl_timeline *timeline, const char *path, struct tl_error *error)
{
    struct tl_file_writer writer;
    tl_file_writer_begin(&writer, timeline, error);
    bool ok = tl_disk_replace(path, fill, &writer, error);
    bool source_failed = writer.walk.lookup.failed;
    tl_file_writer_end(&writer);
    return ok || (!source_failed && tl_fail_within(error, "%s", path));
}
