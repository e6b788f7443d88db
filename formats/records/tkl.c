/* Records from a .tkl that is sent as a batch, as the recorder does. */
#include "base/error.h"
#include "formats/records/reading.h"
#include "formats/text/media_types.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_scan.h"

static bool begins(struct tl_slice start)
{
    return tl_has_magic(tl_wire_over(start.at, start.length));
}

static bool add_entry(void *batch, const struct tl_entry *entry, struct tl_error *error)
{
    return tl_batch_add_entry(batch, entry, error);
}

static bool read_tkl(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct tl_scan scan = {0};
    if (!tl_scan_entries(&scan, tl_wire_over(input->window.at, input->window.length), reading->batch.draft, add_entry,
                         &reading->batch, error))
        return error->code == TL_BAD_FILE ? tl_fail_as(error, TL_BAD_RECORD) : false;
    return scan.cut_bytes == 0 ||
           tl_fail(error, TL_BAD_RECORD,
                   "the timeline is cut after byte %" PRId64 "; send all of it, or its whole blocks with tickline push",
                   scan.offset);
}

static size_t weigh(struct tl_slice content)
{
    return content.length +
           (size_t)tl_count_packed_frames(tl_wire_over(content.at, content.length)) * sizeof(struct tl_frame);
}

const struct tl_format TL_TKL = {TL_TKL_TYPE, {".tkl"}, begins, read_tkl, .is_binary = true, .weigh = weigh};
