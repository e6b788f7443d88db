/* The frame codec packs any pairs in which the second follows the first. A batch is two of its runs, each after its
 * length: receipts with claimed times, and epochs with offsets.
 */
#include "store/matches/claims.h"

#include "store/matches/state.h"

#include <stdio.h>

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
    struct tl_claim_batch *batch = pack(claims, count, &packed) ? malloc(sizeof *batch + packed.count) : NULL;
    if (batch != NULL) {
        snprintf(batch->client, sizeof batch->client, "%s", client);
        batch->number = number;
        batch->length = packed.count;
        memcpy(batch->packed, packed.items, packed.count);
    }
    TL_RELEASE(packed);
    draft->claims = batch;
    return batch != NULL;
}

static bool on_batch(void *context, const struct tl_value *row)
{
    struct tl_claim_reader *reader = context;
    reader->met_damage |= !tl_blob_is_true((uint64_t)reader->fetched++, row);
    return tl_sql_keep_bytes(&reader->page, row);
}

static bool fetch(struct tl_claim_reader *reader)
{
    enum { PAGE = 256 };
    int64_t end = tl_min(reader->fetched + PAGE, reader->batches);
    reader->page.count = 0;
    bool ok = tl_database_read(
        &reader->store->database, reader->error,
        "SELECT packed, checksum FROM claims WHERE incarnation = $1 AND client = $2 AND number >= $3 AND "
        "number < $4 ORDER BY number",
        TL_PARAMETERS(tl_sql_integer(reader->incarnation), tl_sql_text(reader->client), tl_sql_integer(reader->fetched),
                      tl_sql_integer(end)),
        on_batch, reader);
    reader->unread = tl_wire_over(reader->page.items, reader->page.count);
    return ok &&
           (reader->fetched == end ||
            tl_fail_as_missing(&reader->store->database, reader->incarnation, reader->error)) &&
           (!reader->met_damage || tl_fail_as_damaged(reader->error));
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
