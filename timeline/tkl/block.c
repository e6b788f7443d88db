#include "timeline/tkl/block.h"

#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "timeline/model/entry.h"

enum { FORMAT_VERSION = 2 };

/* The high bit, the line ends and the DOS end-of-file mark show a transfer in text mode at once. */
#define MAGIC 0x89, 'T', 'K', 'L', '\r', '\n', 0x1A, '\n'
const uint8_t TL_FILE_HEADER[] = {MAGIC, 1, 0, 0, 0};
const uint8_t TL_NAMED_FILE_HEADER[] = {MAGIC, FORMAT_VERSION, 0, 0, 0};

bool tl_has_magic(struct tl_wire start)
{
    return start.left >= TL_MAGIC_BYTES && memcmp(start.at, TL_FILE_HEADER, TL_MAGIC_BYTES) == 0;
}

bool tl_check_file_header(struct tl_wire start, struct tl_error *error)
{
    bool has_magic = tl_has_magic(start);
    tl_take(&start, TL_MAGIC_BYTES);
    uint64_t version = tl_get_fixed(&start, 4);
    if (!has_magic || version == 0)
        return tl_fail(error, TL_BAD_FILE,
                       "this does not begin as a .tkl timeline does; make one from a log with tickline import");
    if (version > FORMAT_VERSION)
        return tl_fail(error, TL_BAD_FILE,
                       "this timeline has format version %" PRIu64
                       ", and this release reads up to %d; upgrade Tickline",
                       version, FORMAT_VERSION);
    return true;
}

static uint64_t checksum(const uint8_t *bytes, size_t length)
{
    return crc32_z(0, bytes, length);
}

bool tl_block_begin(tl_bytes *out, size_t *start)
{
    *start = out->count;
    return TL_APPEND(*out, NULL, TL_BLOCK_HEADER_BYTES);
}

bool tl_block_end(tl_bytes *out, size_t start, enum tl_block_type type)
{
    size_t length = out->count - start - TL_BLOCK_HEADER_BYTES;
    if (!TL_APPEND(*out, NULL, 4))
        return false;
    uint8_t *header = out->items + start;
    uint8_t *at = tl_put_fixed(tl_put_fixed(header, type, 1), length, 4);
    at = tl_put_fixed(at, checksum(header, (size_t)(at - header)), 4);
    tl_put_fixed(at + length, checksum(at, length), 4);
    return true;
}

bool tl_put_block(tl_bytes *out, enum tl_block_type type, tl_bytes content)
{
    size_t start;
    return tl_block_begin(out, &start) && TL_APPEND(*out, content.items, content.count) &&
           tl_block_end(out, start, type);
}

struct tl_block tl_block_at(struct tl_wire bytes)
{
    struct tl_wire rest = bytes;
    struct tl_block block = {.type = (uint8_t)tl_get_fixed(&rest, 1)};
    uint64_t length = tl_get_fixed(&rest, 4);
    uint64_t expected = tl_get_fixed(&rest, 4);
    if (rest.bad || expected != checksum(bytes.at, 1 + 4))
        return block;
    block.content = tl_take(&rest, length);
    expected = tl_get_fixed(&rest, 4);
    block.size = rest.bad ? bytes.left : bytes.left - rest.left;
    block.valid = !rest.bad && expected == checksum(block.content.at, block.content.left);
    return block;
}

int64_t tl_count_packed_frames(struct tl_wire file)
{
    int64_t frames = 0;
    tl_take(&file, TL_FILE_HEADER_BYTES);
    for (struct tl_block block; (block = tl_block_at(file)).valid; tl_take(&file, block.size)) {
        struct tl_wire packed = tl_take_packed_frames(&block.content);
        frames += tl_holds_records(block.type) ? (uint32_t)tl_get_varint(&packed) : 0;
    }
    return frames;
}

bool tl_blocks_end_match(struct tl_wire file)
{
    tl_take(&file, TL_FILE_HEADER_BYTES);
    for (struct tl_block block; (block = tl_block_at(file)).valid; tl_take(&file, block.size)) {
        tl_take_packed_frames(&block.content);
        while (tl_holds_records(block.type) && block.content.left > 0 && !block.content.bad) {
            if (tl_ends_match(tl_get_note(&block.content).kind))
                return true;
        }
    }
    return false;
}

bool tl_fail_damaged(struct tl_error *error, int64_t offset)
{
    return tl_fail(error, TL_BAD_FILE,
                   "the block at byte %" PRId64
                   " is damaged; restore the file from a copy, or save what precedes it with tickline check --salvage",
                   offset);
}
