/* The framing of a .tkl file: its header and its blocks (docs/format.md). */
#pragma once

#include "base/array.h"
#include "base/wire.h"
#include "tickline/timeline.h"

enum {
    TL_MAGIC_BYTES = 8,
    TL_FILE_HEADER_BYTES = TL_MAGIC_BYTES + 4,
    TL_BLOCK_HEADER_BYTES = 1 + 4 + 4,
    TL_BLOCK_FRAMING_BYTES = TL_BLOCK_HEADER_BYTES + 4,
    TL_FOOTER_BYTES = TL_BLOCK_FRAMING_BYTES + 8,
    TL_PACKED_LENGTH_BYTES = 3,
};

enum tl_block_type {
    TL_BLOCK_RECORDS = 0x01,
    TL_BLOCK_NAMED_RECORDS = 0x02, /* The same, where a note is named. Readers of the first format refuse it. */
    TL_BLOCK_OPTIONAL = 0x80,      /* A reader may pass over any type with this bit. */
    TL_BLOCK_INDEX = 0x81,
    TL_BLOCK_FOOTER = 0x82,
    TL_BLOCK_TAGS = 0x83,
    /* From here on, each is a part (parts.h). */
    TL_BLOCK_DOUBTS = 0x84,
    TL_BLOCK_VIDEO = 0x85,
    TL_BLOCK_ANNOTATIONS = 0x86,
    TL_BLOCK_CLAIMS = 0x87,
    TL_BLOCK_VERSION = 0x88,
    TL_BLOCK_SOURCE = 0x89,
};

static inline bool tl_holds_records(unsigned type)
{
    return type == TL_BLOCK_RECORDS || type == TL_BLOCK_NAMED_RECORDS;
}

static inline bool tl_is_part(unsigned type)
{
    return type >= TL_BLOCK_DOUBTS;
}

/* The first has version 1. The second has version 2, and begins a closed file that has named notes. */
extern const uint8_t TL_FILE_HEADER[TL_FILE_HEADER_BYTES], TL_NAMED_FILE_HEADER[TL_FILE_HEADER_BYTES];

bool tl_has_magic(struct tl_wire start);
bool tl_check_file_header(struct tl_wire start, struct tl_error *error);

/* Frames what lies in `out` from `start` on, where tl_block_begin left room for the header. */
bool tl_block_begin(tl_bytes *out, size_t *start);
bool tl_block_end(tl_bytes *out, size_t start, enum tl_block_type type);

/* Appends a whole block with this content. */
bool tl_put_block(tl_bytes *out, enum tl_block_type type, tl_bytes content);

struct tl_block {
    bool valid;
    uint8_t type;
    struct tl_wire content;
    size_t size; /* With its framing, or all that is left if it is cut short. 0 if even the header is invalid. */
};

/* The block at the start of `bytes`. */
struct tl_block tl_block_at(struct tl_wire bytes);

/* A records block is its packed frames, which may be no bytes, and then its notes. Leaves `content` at those. */
static inline struct tl_wire tl_take_packed_frames(struct tl_wire *content)
{
    return tl_take(content, tl_get_fixed(content, TL_PACKED_LENGTH_BYTES));
}

/* How many frames a file's blocks say that they hold. It unpacks nothing. */
int64_t tl_count_packed_frames(struct tl_wire file);

/* Whether they have a note that ends the match. It unpacks nothing either. */
bool tl_blocks_end_match(struct tl_wire file);

bool tl_fail_damaged(struct tl_error *error, int64_t offset);
