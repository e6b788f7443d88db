#include "store/sqlite/journal_batch.h"

#include "timeline/model/stored.h"

bool tl_put_journal_batch(const struct tl_change *change, int64_t serial, tl_bytes *scratch, tl_bytes *out)
{
    const struct tl_match *match = change->after;
    scratch->count = 0;
    if (!tl_put_head(&match->timeline, change->before->timeline.tail.count, scratch))
        return false;
    const int64_t numbers[] = {match->incarnation,       match->revision,           serial,
                               match->next_seq,          (int64_t)match->last_body, match->arrival.at_us,
                               match->arrival.latest_us, (int64_t)scratch->count};
    uint8_t bytes[TL_MAX_ID + 1 + TL_COUNT(numbers) * TL_VARINT_MAX];
    uint8_t *end = mempcpy(bytes, match->id, strlen(match->id) + 1);
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        end = tl_put_varint(end, (uint64_t)numbers[i]);
    return TL_APPEND(*out, bytes, (size_t)(end - bytes)) && TL_APPEND(*out, scratch->items, scratch->count);
}

struct tl_journal_batch tl_get_journal_batch(struct tl_wire *wire)
{
    struct tl_journal_batch batch = {.id = (const char *)wire->at};
    tl_take(wire, strnlen(batch.id, wire->left) + 1);
    batch.incarnation = (int64_t)tl_get_varint(wire);
    batch.revision = (int64_t)tl_get_varint(wire);
    batch.serial = (int64_t)tl_get_varint(wire);
    batch.next_seq = (int64_t)tl_get_varint(wire);
    batch.last_body = tl_get_varint(wire);
    batch.arrival.at_us = (int64_t)tl_get_varint(wire);
    batch.arrival.latest_us = (int64_t)tl_get_varint(wire);
    batch.growth = tl_take(wire, tl_get_varint(wire));
    return batch;
}
