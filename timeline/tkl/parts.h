/* Parts: what lies beside a timeline in its file, such as a video or a set of annotations (docs/format.md).
 *
 * A timeline keeps them as the blocks that they came in, and writes those out again without looking inside. So whatever
 * copies a file copies all of it, also the parts of a later release. formats/beside/ knows what they hold.
 */
#pragma once

#include "timeline/tkl/block.h"

struct tl_part {
    enum tl_block_type type;
    const char *name; /* "" if its block has none. */
    struct tl_wire content;
};

/* Gives the part at `at`, which begins at 0, and moves that on. False after the last. */
bool tl_next_part(tl_bytes blocks, size_t *at, struct tl_part *part);
/* The same, among the parts of one type. */
bool tl_next_part_of(tl_bytes blocks, enum tl_block_type type, size_t *at, struct tl_part *part);
bool tl_find_part(tl_bytes blocks, enum tl_block_type type, const char *name, struct tl_part *part);

/* Both are false if memory runs out. The second replaces any part of that type and name, in a new array. */
bool tl_add_part(tl_bytes *blocks, struct tl_part part);
bool tl_set_part(tl_bytes *blocks, struct tl_part part);
