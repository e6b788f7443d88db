/* The frame codec packs any pairs in which the second follows the first. A batch is two of its runs, each after its
 * length: receipts with claimed times, and epochs with offsets.
 */
#include "store/attached/claims.h"

#include "store/matches/state.h"

#include "store/matches/attachments.h"
#include "store/matches/row.h"

enum { LENGTH_BYTES = 3 };

static bool put_run(const struct tl_frame *pairs, size_t count, tl_bytes *out)
{
    size_t start = out->count;
    if (!TL_APPEND(*out, NULL, LENGTH_BYTES) || !tl_pack(pairs, count, out))
        return false;
    tl_put_fixed(out->items + start, out->count - start - LENGTH_BYTES, LENGTH_BYTES);
    return true;
}

static bool pack(const struct tl_client_claim *claims, size_t count, tl_bytes *out)
{
    struct tl_frame *pairs = malloc(2 * count * sizeof *pairs);
    for (size_t i = 0; pairs != NULL && i < count; i++) {
        pairs[i] = (struct tl_frame){claims[i].received_us, claims[i].claimed_us};
        pairs[count + i] = (struct tl_frame){claims[i].epoch, claims[i].offset_us};
    }
    bool ok = pairs != NULL && put_run(pairs, count, out) && put_run(pairs + count, count, out);
    free(pairs);
    return ok;
}

bool tl_match_add_claims(struct tl_match *draft, const char *client, int64_t number,
                         const struct tl_client_claim *claims, size_t count)
{
    tl_bytes packed = {0};
    bool ok = pack(claims, count, &packed) && tl_match_attach(draft, TL_ATTACHED_CLAIMS, client, number, packed);
    TL_RELEASE(packed);
    return ok;
}

static bool fetch(struct tl_claim_reader *reader)
{
    enum { PAGE = 256 };
    struct tl_attachment_range page = {reader->incarnation, TL_ATTACHED_CLAIMS, reader->client, reader->fetched,
                                       tl_min(reader->fetched + PAGE, reader->batches) - 1};
    reader->page.count = 0;
    reader->fetched = page.last + 1;
    bool ok = tl_read_all_attachments(&reader->store->database, page, &reader->page, reader->error);
    reader->unread = tl_wire_over(reader->page.items, reader->page.count);
    return ok;
}

static bool get_run(struct tl_claim_reader *reader, tl_frames *pairs)
{
    TL_RELEASE(*pairs);
    return tl_unpack(tl_take(&reader->unread, tl_get_fixed(&reader->unread, LENGTH_BYTES)), pairs, reader->error);
}

static bool next_batch(struct tl_claim_reader *reader)
{
    reader->next = 0;
    return (reader->unread.left > 0 || fetch(reader)) && get_run(reader, &reader->times) &&
           get_run(reader, &reader->offsets) &&
           (reader->times.count == reader->offsets.count || tl_fail_as_damaged(reader->error));
}

bool tl_next_claim(struct tl_claim_reader *reader, struct tl_client_claim *claim)
{
    if (reader->next == reader->times.count) {
        if (reader->unread.left == 0 && reader->fetched == reader->batches)
            return false;
        reader->failed = !next_batch(reader);
    }
    if (reader->failed)
        return false;
    struct tl_frame times = reader->times.items[reader->next];
    struct tl_frame offset = reader->offsets.items[reader->next++];
    *claim = (struct tl_client_claim){offset.frame, times.frame, times.session_us, offset.session_us};
    return true;
}

bool tl_claim_reader_end(struct tl_claim_reader *reader)
{
    TL_RELEASE(reader->page);
    TL_RELEASE(reader->times);
    TL_RELEASE(reader->offsets);
    return !reader->failed;
}
