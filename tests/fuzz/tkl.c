#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"
#include "timeline/tkl/block.h"

/* Mends the checksums, or no mutation would get past them. */
static tl_bytes reframed(const uint8_t *bytes, size_t length)
{
    struct tl_wire in = tl_wire_over(bytes, length);
    tl_bytes out = {0};
    tl_take(&in, TL_FILE_HEADER_BYTES);
    require(TL_APPEND(out, TL_FILE_HEADER, TL_FILE_HEADER_BYTES));
    while (!in.bad && in.left > TL_BLOCK_FRAMING_BYTES) {
        uint64_t type = tl_get_fixed(&in, 1);
        uint64_t size = tl_get_fixed(&in, 4);
        tl_take(&in, 4);
        struct tl_wire content = tl_take(&in, size);
        size_t start;
        tl_take(&in, 4);
        require(tl_block_begin(&out, &start) && TL_APPEND(out, content.at, content.left) &&
                tl_block_end(&out, start, (enum tl_block_type)type));
    }
    return out;
}

static void open_and_question(const uint8_t *bytes, size_t length)
{
    char path[32];
    int file = memfd_create("fuzz", 0);
    require(write(file, bytes, length) == (ssize_t)length);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct tl_timeline *timeline = tl_timeline_open(path, &(struct tl_error){0});
    if (timeline != NULL)
        question(timeline);
    tl_timeline_free(timeline);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    tl_bytes mended = reframed(bytes, length);
    open_and_question(bytes, length);
    open_and_question(mended.items, mended.count);
    TL_RELEASE(mended);
    return 0;
}
