/* Packs a run of frame records without loss (docs/format.md, "Packed frames"). */
#pragma once

#include "base/array.h"
#include "base/wire.h"
#include "tickline/timeline.h"

struct tl_frame {
    int64_t frame;
    int64_t session_us;
};

typedef TL_ARRAY(struct tl_frame) tl_frames;

enum { TL_MAX_PACKED_FRAMES = 65536 };

/* Appends 1 to TL_MAX_PACKED_FRAMES frames, of any values, to `out`. False if memory runs out. */
bool tl_pack(const struct tl_frame *frames, size_t count, tl_bytes *out);
/* As tl_pack, for frames that will soon be packed again. A short run is not deflated, since that would be most of the
 * work of both writing and reading it. */
bool tl_pack_for_now(const struct tl_frame *frames, size_t count, tl_bytes *out);

/* Gives `frames` a new array. Fails with TL_BAD_FILE unless `packed` is exactly one run. */
bool tl_unpack(struct tl_wire packed, tl_frames *frames, struct tl_error *error);
