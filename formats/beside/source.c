#include "formats/beside/source.h"

#include "timeline/tkl/parts.h"

enum { NUMBER_BYTES = 8 };

bool tl_put_source(struct tl_timeline *file, struct tl_log_source source)
{
    uint8_t bytes[3 * NUMBER_BYTES];
    uint8_t *end =
        tl_put_fixed(tl_put_fixed(bytes, (uint64_t)source.log, NUMBER_BYTES), (uint64_t)source.file, NUMBER_BYTES);
    tl_put_fixed(end, (uint64_t)source.latest_us, NUMBER_BYTES);
    return tl_set_part(&file->parts, (struct tl_part){TL_BLOCK_SOURCE, "", tl_wire_over(bytes, sizeof bytes)});
}

bool tl_source_in(const struct tl_timeline *file, struct tl_log_source *source)
{
    struct tl_part part;
    if (!tl_find_part(file->parts, TL_BLOCK_SOURCE, "", &part) || part.content.left != (size_t)3 * NUMBER_BYTES)
        return false;
    source->log = (int64_t)tl_get_fixed(&part.content, NUMBER_BYTES);
    source->file = (int64_t)tl_get_fixed(&part.content, NUMBER_BYTES);
    source->latest_us = (int64_t)tl_get_fixed(&part.content, NUMBER_BYTES);
    return true;
}
