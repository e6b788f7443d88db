/* The frame codec packs any pairs in which the second follows the first. A batch is two of its runs, each after its
 * length: receipts with claimed times, and epochs with offsets.
 */
#include "formats/beside/claim_batches.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "timeline/tkl/block.h"

static bool put_run(const struct tl_frame *pairs, size_t count, tl_bytes *out)
{
    size_t start = out->count;
    if (!TL_APPEND(*out, NULL, TL_PACKED_LENGTH_BYTES) || !tl_pack(pairs, count, out))
        return false;
    tl_put_fixed(out->items + start, out->count - start - TL_PACKED_LENGTH_BYTES, TL_PACKED_LENGTH_BYTES);
    return true;
}

bool tl_pack_claims(tl_claims claims, tl_bytes *out)
{
    size_t count = claims.count;
    struct tl_frame *pairs = malloc(2 * count * sizeof *pairs);
    for (size_t i = 0; pairs != NULL && i < count; i++) {
        pairs[i] = (struct tl_frame){claims.items[i].received_us, claims.items[i].claimed_us};
        pairs[count + i] = (struct tl_frame){claims.items[i].epoch, claims.items[i].offset_us};
    }
    bool ok = pairs != NULL && put_run(pairs, count, out) && put_run(pairs + count, count, out);
    free(pairs);
    return ok;
}

static bool join(tl_frames times, tl_frames offsets, tl_claims *claims, struct tl_error *error)
{
    bool is_sound = times.count == offsets.count;
    claims->count = 0;
    for (size_t i = 0; is_sound && i < times.count; i++) {
        struct tl_client_claim claim = {offsets.items[i].frame, times.items[i].frame, times.items[i].session_us,
                                        offsets.items[i].session_us};
        is_sound = tl_in_range(claim.epoch) && tl_in_range(claim.received_us) && tl_in_range(claim.claimed_us) &&
                   tl_in_range(claim.offset_us);
        if (!TL_PUSH(*claims, claim))
            return tl_no_memory(error);
    }
    return is_sound || tl_fail(error, TL_BAD_FILE, "a batch of claims is malformed; restore the match from a copy");
}

bool tl_unpack_claims(struct tl_wire *packed, tl_claims *claims, struct tl_error *error)
{
    tl_frames times = {0};
    tl_frames offsets = {0};
    bool ok = tl_unpack(tl_take_packed_frames(packed), &times, error) &&
              tl_unpack(tl_take_packed_frames(packed), &offsets, error) && join(times, offsets, claims, error);
    TL_RELEASE(times);
    TL_RELEASE(offsets);
    return ok;
}

int64_t tl_count_claims(struct tl_wire packed)
{
    int64_t count = 0;
    while (packed.left > 0 && !packed.bad) {
        struct tl_wire times = tl_take_packed_frames(&packed);
        count += (uint32_t)tl_get_varint(&times);
        tl_take_packed_frames(&packed);
    }
    return count;
}

bool tl_check_claim_order(struct tl_client_claim latest, struct tl_client_claim claim, struct tl_error *error)
{
    if (claim.epoch < 0)
        return tl_fail(error, TL_BAD_RECORD, "the epoch is negative; give the server's, from 0");
    if (claim.epoch < latest.epoch)
        return tl_fail(error, TL_STALE_EPOCH,
                       "epoch %" PRId64 " follows epoch %" PRId64 "; send claims in order of receipt", claim.epoch,
                       latest.epoch);
    return claim.epoch > latest.epoch || claim.received_us >= latest.received_us ||
           tl_fail(error, TL_TIME_BACKWARDS,
                   "received_us goes back from %" PRId64 " to %" PRId64
                   "; send claims in order of receipt, and give a higher epoch after a restart",
                   latest.received_us, claim.received_us);
}
