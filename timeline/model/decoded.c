#include "timeline/model/decoded.h"

#include <stdlib.h>

enum { MOST_BYTES = 256 << 20 };

static struct tl_decoded_table *table_of(const struct tl_timeline *timeline)
{
    struct tl_decoded_table *table = timeline->decoded->table;
    size_t count = timeline->chunks.count + 1;
    struct tl_decoded_table *fresh = table == NULL ? calloc(1, sizeof *fresh + count * sizeof *fresh->chunks) : NULL;
    if (fresh == NULL)
        return table;
    fresh->frame_records = timeline->frame_records;
    fresh->count = count;
    if (atomic_compare_exchange_strong(&timeline->decoded->table, &table, fresh))
        return fresh;
    free(fresh);
    return table;
}

void tl_decoded_offer(const struct tl_timeline *timeline, size_t chunk, tl_frames records)
{
    struct tl_decoded_table *table = table_of(timeline);
    struct tl_frame *none = NULL;
    if (table != NULL && table->frame_records == timeline->frame_records && chunk < table->count &&
        table->bytes < MOST_BYTES && atomic_compare_exchange_strong(&table->chunks[chunk], &none, records.items)) {
        tl_array_share(records.untyped);
        table->bytes += tl_array_weight(records.untyped);
    }
}

void tl_decoded_clear(struct tl_decoded *decoded)
{
    struct tl_decoded_table *table = decoded != NULL ? atomic_exchange(&decoded->table, NULL) : NULL;
    for (size_t i = 0; table != NULL && i < table->count; i++)
        tl_array_release(&(struct tl_array){table->chunks[i]});
    free(table);
}
