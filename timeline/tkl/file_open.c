/* Opens a .tkl file: through its index if it is closed, and by scanning it if not. */
#include <stdlib.h>

#include "system/disk.h"
#include "timeline/model/frames.h"
#include "timeline/model/stored.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_scan.h"

struct file_source {
    struct tl_source source;
    int file;
    TL_ARRAY(int64_t) offsets; /* Of each records block, and of the index after them. */
};

static void close_source(struct tl_source *source)
{
    struct file_source *self = (struct file_source *)source;
    tl_disk_close(&self->file);
    TL_RELEASE(self->offsets);
    free(self);
}

/* `block` is invalid unless these bytes are exactly one block of this type. It points into `bytes`. */
static bool read_block(int file, int64_t from, int64_t to, enum tl_block_type type, tl_bytes *bytes,
                       struct tl_block *block, struct tl_error *error)
{
    bytes->count = 0;
    if (!tl_disk_read(file, from, to - from, bytes, error))
        return false;
    *block = tl_block_at(tl_wire_over(bytes->items, bytes->count));
    bool is_wanted = tl_holds_records(type) ? tl_holds_records(block->type) : block->type == type;
    block->valid &= is_wanted && (int64_t)block->size == to - from;
    return true;
}

/* The tail has no description to check it against, and passes NULL for `chunk`. */
static bool read_chunk(struct tl_source *source, size_t index, const struct tl_chunk *chunk, tl_frames *records,
                       struct tl_error *error)
{
    struct file_source *self = (struct file_source *)source;
    if (index + 1 >= self->offsets.count)
        return tl_fail_damaged(error, *TL_LAST(self->offsets));
    const int64_t *offset = &self->offsets.items[index];
    tl_bytes bytes = {0};
    struct tl_block block;
    bool ok = read_block(self->file, offset[0], offset[1], TL_BLOCK_RECORDS, &bytes, &block, error) &&
              (block.valid || tl_fail_damaged(error, offset[0]));
    if (ok) {
        struct tl_wire packed = tl_take_packed_frames(&block.content);
        ok = chunk != NULL ? tl_unpack_chunk(packed, chunk, records, error) : tl_unpack(packed, records, error);
    }
    TL_RELEASE(bytes);
    return ok;
}

static bool load_offsets(struct file_source *self, struct tl_wire sizes, int64_t index_at, struct tl_error *error)
{
    for (int64_t offset = TL_FILE_HEADER_BYTES;;) {
        if (!TL_PUSH(self->offsets, offset))
            return tl_no_memory(error);
        if (sizes.left == 0 || sizes.bad)
            return (offset == index_at && !sizes.bad) || tl_fail_damaged(error, index_at);
        uint64_t size = tl_get_varint(&sizes);
        sizes.bad |= size > (uint64_t)(index_at - offset);
        offset += sizes.bad ? 0 : (int64_t)size;
    }
}

static bool load_index(struct tl_timeline *timeline, struct tl_wire index, int64_t index_at, struct tl_error *error)
{
    struct file_source *self = (struct file_source *)timeline->source;
    struct tl_stored stored = {.digest = tl_get_fixed(&index, 8)};
    stored.to_us = (int64_t)tl_get_fixed(&index, 8);
    bool has_tail = tl_get_varint(&index) > 0;
    stored.log = tl_take(&index, tl_get_varint(&index));
    if (!load_offsets(self, index, index_at, error))
        return false;
    /* The tail is the last block of records. The offset after that block's is the index's own. */
    size_t last_block = self->offsets.count < 2 ? 0 : self->offsets.count - 2;
    bool ok = !has_tail || read_chunk(&self->source, last_block, NULL, &stored.tail, error);
    if (ok)
        ok = tl_load_stored(timeline, &stored, error);
    TL_RELEASE(stored.tail);
    return ok;
}

/* A recorder that has reopened the file may have put records between the index and a later footer. */
static bool has_only_beside(struct tl_wire blocks)
{
    for (struct tl_block block; (block = tl_block_at(blocks)).valid && block.type >= TL_BLOCK_TAGS;)
        tl_take(&blocks, block.size);
    return blocks.left == 0;
}

/* Leaves `index` invalid unless the file ends with a footer that leads to one. `beside` is what lies between the two.
 */
static bool find_index(int file, tl_bytes *bytes, struct tl_block *index, struct tl_wire *beside, int64_t *index_at,
                       struct tl_error *error)
{
    int64_t size;
    if (!tl_disk_size(file, &size, error) || !tl_disk_read(file, 0, TL_FILE_HEADER_BYTES, bytes, error) ||
        !tl_check_file_header(tl_wire_over(bytes->items, bytes->count), error))
        return false;
    int64_t footer_at = size - TL_FOOTER_BYTES;
    struct tl_block footer = {0};
    if (footer_at > 0 && !read_block(file, footer_at, size, TL_BLOCK_FOOTER, bytes, &footer, error))
        return false;
    *index_at = (int64_t)tl_get_fixed(&footer.content, 8);
    if (!footer.valid || *index_at < TL_FILE_HEADER_BYTES || *index_at >= footer_at)
        return true;
    if (!read_block(file, *index_at, footer_at, TL_BLOCK_INDEX, bytes, index, error))
        return false;
    if (index->valid)
        return true;

    *beside = tl_wire_over(bytes->items, bytes->count);
    *index = tl_block_at(*beside);
    tl_take(beside, index->size);
    index->valid &= index->type == TL_BLOCK_INDEX && has_only_beside(*beside);
    return true;
}

static bool load(struct tl_timeline *timeline, const char *path, struct tl_error *error)
{
    struct file_source *self = calloc(1, sizeof *self);
    if (self == NULL)
        return tl_no_memory(error);
    self->source = (struct tl_source){1, read_chunk, close_source};
    self->file = TL_NO_FILE;
    timeline->source = &self->source;

    tl_bytes bytes = {0};
    struct tl_block index = {0};
    struct tl_wire beside = {0};
    int64_t index_at = 0;
    bool ok = tl_disk_open(path, TL_READ, &self->file, error) &&
              find_index(self->file, &bytes, &index, &beside, &index_at, error);
    if (ok && index.valid)
        ok = load_index(timeline, index.content, index_at, error) &&
             tl_scan_bytes(&(struct tl_scan){.offset = index_at + (int64_t)index.size}, beside, timeline, error);
    else if (ok)
        ok = tl_scan_file(&(struct tl_scan){0}, self->file, timeline, error);
    TL_RELEASE(bytes);
    return ok;
}

struct tl_timeline *tl_timeline_open(const char *path, struct tl_error *error)
{
    struct tl_timeline *timeline = tl_timeline_new(error);
    if (timeline == NULL || load(timeline, path, error))
        return timeline;
    tl_error_prefix(error, "%s", path);
    tl_timeline_free(timeline);
    return NULL;
}

int64_t tl_timeline_cut_bytes(const struct tl_timeline *timeline)
{
    return timeline->cut_bytes;
}
