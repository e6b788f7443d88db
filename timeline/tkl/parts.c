#include "timeline/tkl/parts.h"

#include <assert.h>
#include <string.h>

/* The blocks were checked when they were read, so their checksums are not worked out again. */
bool tl_next_part(tl_bytes blocks, size_t *at, struct tl_part *part)
{
    if (*at == blocks.count)
        return false;
    struct tl_wire rest = tl_wire_over(blocks.items + *at, blocks.count - *at);
    part->type = (enum tl_block_type)tl_get_fixed(&rest, 1);
    uint64_t length = tl_get_fixed(&rest, 4);
    tl_take(&rest, 4);
    part->content = tl_take(&rest, length);
    assert(!rest.bad && rest.left >= 4);
    *at += TL_BLOCK_FRAMING_BYTES + (size_t)length;

    size_t name_length = strnlen((const char *)part->content.at, part->content.left);
    bool is_named = name_length < part->content.left;
    part->name = is_named ? (const char *)part->content.at : "";
    tl_take(&part->content, is_named ? name_length + 1 : 0);
    return true;
}

bool tl_next_part_of(tl_bytes blocks, enum tl_block_type type, size_t *at, struct tl_part *part)
{
    while (tl_next_part(blocks, at, part)) {
        if (part->type == type)
            return true;
    }
    return false;
}

bool tl_find_part(tl_bytes blocks, enum tl_block_type type, const char *name, struct tl_part *part)
{
    for (size_t at = 0; tl_next_part_of(blocks, type, &at, part);) {
        if (strcmp(part->name, name) == 0)
            return true;
    }
    return false;
}

bool tl_add_part(tl_bytes *blocks, struct tl_part part)
{
    size_t start;
    return tl_block_begin(blocks, &start) && TL_APPEND(*blocks, part.name, strlen(part.name) + 1) &&
           (part.content.left == 0 || TL_APPEND(*blocks, part.content.at, part.content.left)) &&
           tl_block_end(blocks, start, part.type);
}

bool tl_set_part(tl_bytes *blocks, struct tl_part part)
{
    tl_bytes changed = {0};
    struct tl_part other;
    bool ok = tl_add_part(&changed, part);
    for (size_t from = 0, at = 0; ok && tl_next_part(*blocks, &at, &other); from = at) {
        if (other.type != part.type || strcmp(other.name, part.name) != 0)
            ok = TL_APPEND(changed, blocks->items + from, at - from);
    }
    tl_array_release(ok ? &blocks->untyped : &changed.untyped);
    if (ok)
        *blocks = changed;
    return ok;
}
