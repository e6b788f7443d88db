#include "timeline/model/frames.h"

#include "base/error.h"
#include "timeline/model/entry.h"

enum {
    /* A short chunk is quicker to decode. But very regular frames pack so small that a chunk's own overhead would be
     * much of its size, so those are left in the tail until they fill a long chunk. */
    SHORT_CHUNK = 1024,
    LONG_CHUNK = 4096,
    LEAST_SHORT_CHUNK_BYTES = 512,
};

static bool corrupt(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE, "the frames disagree with their index; restore the data from a copy");
}

static bool follows(struct tl_frame before, struct tl_frame after)
{
    return tl_in_range(after.frame) && tl_in_range(after.session_us) && after.frame >= before.frame &&
           after.session_us >= before.session_us;
}

static bool same(struct tl_frame a, struct tl_frame b)
{
    return a.frame == b.frame && a.session_us == b.session_us;
}

static void extend_epoch(struct tl_timeline *timeline, struct tl_frame first, struct tl_frame last, uint32_t records,
                         uint32_t new_frames)
{
    struct tl_epoch_row *epoch = &timeline->epoch;
    if (epoch->frames == 0)
        epoch->first = first;
    epoch->last = last;
    epoch->frames += new_frames;
    epoch->to_us = tl_max(epoch->to_us, last.session_us);
    timeline->last_entry_us = tl_max(timeline->last_entry_us, last.session_us);
    timeline->frames += new_frames;
    timeline->frame_records += records;
}

/* A tail record is the change in the time step, with a low bit that says that a frame step other than 1 follows. */
static bool push_tail(struct tl_timeline *timeline, struct tl_frame record)
{
    struct tl_chunk *tail = &timeline->open_chunk;
    if (tail->records == 0)
        *tail = (struct tl_chunk){.first = record, .records_before = timeline->frame_records};
    int64_t step_us = record.session_us - tail->last.session_us;
    int64_t frames = record.frame - tail->last.frame;
    uint8_t bytes[2 * TL_VARINT_MAX];
    uint8_t *end = tl_put_varint(bytes, tl_zigzag((uint64_t)(step_us - timeline->tail_step_us)) << 1 | (frames != 1));
    if (frames != 1)
        end = tl_put_signed(end, frames);

    bool is_new = timeline->epoch.frames == 0 || record.frame != timeline->epoch.last.frame;
    extend_epoch(timeline, record, record, 1, is_new);
    timeline->tail_step_us = step_us;
    tail->last = record;
    tail->records++;
    tail->new_frames += is_new;
    return TL_APPEND(timeline->tail, bytes, (size_t)(end - bytes));
}

bool tl_read_more_tail(struct tl_tail_end end, struct tl_wire tail, tl_frames *records, struct tl_error *error)
{
    *records = (tl_frames){0};
    if (!TL_APPEND(*records, NULL, tail.left < TL_MAX_PACKED_FRAMES ? tail.left : TL_MAX_PACKED_FRAMES))
        return tl_no_memory(error);
    uint64_t frame = (uint64_t)end.last.frame;
    uint64_t time = (uint64_t)end.last.session_us;
    uint64_t step = (uint64_t)end.step_us;
    size_t count = 0;
    for (; tail.left > 0 && count < records->count; count++) {
        uint64_t change = tl_get_varint(&tail);
        frame += change & 1 ? (uint64_t)tl_get_signed(&tail) : 1;
        step += tl_unzigzag(change >> 1);
        time += step;
        records->items[count] = (struct tl_frame){(int64_t)frame, (int64_t)time};
    }
    records->count = count;
    return (!tail.bad && tail.left == 0) || corrupt(error);
}

bool tl_read_tail(const struct tl_timeline *timeline, tl_frames *records, struct tl_error *error)
{
    return tl_read_more_tail((struct tl_tail_end){0}, tl_wire_over(timeline->tail.items, timeline->tail.count), records,
                             error);
}

bool tl_put_chunk(const struct tl_chunk *chunk, tl_bytes *log)
{
    uint8_t bytes[1 + 6 * TL_VARINT_MAX] = {TL_KIND_FRAME};
    uint8_t *end = tl_put_varint(bytes + 1, chunk->records);
    end = tl_put_varint(end, chunk->records - chunk->new_frames);
    end = tl_put_signed(end, chunk->first.frame);
    end = tl_put_signed(end, chunk->first.session_us);
    end = tl_put_varint(end, (uint64_t)(chunk->last.frame - chunk->first.frame));
    end = tl_put_varint(end, (uint64_t)(chunk->last.session_us - chunk->first.session_us));
    return TL_APPEND(*log, bytes, (size_t)(end - bytes));
}

static bool push_chunk(struct tl_timeline *timeline, struct tl_chunk chunk)
{
    chunk.packed_end = timeline->packed.count;
    return tl_put_chunk(&chunk, &timeline->log) && TL_PUSH(timeline->chunks, chunk);
}

struct tl_chunk tl_get_chunk(struct tl_wire *log)
{
    struct tl_chunk chunk = {0};
    tl_take(log, 1);
    chunk.records = (uint32_t)tl_get_varint(log);
    chunk.new_frames = chunk.records - (uint32_t)tl_get_varint(log);
    chunk.first.frame = tl_get_signed(log);
    chunk.first.session_us = tl_get_signed(log);
    chunk.last.frame = (int64_t)((uint64_t)chunk.first.frame + tl_get_varint(log));
    chunk.last.session_us = (int64_t)((uint64_t)chunk.first.session_us + tl_get_varint(log));
    return chunk;
}

static bool pack(const struct tl_packing *at_hand, tl_frames records, tl_bytes *out)
{
    if (at_hand != NULL && at_hand->frames.count == records.count &&
        memcmp(at_hand->frames.items, records.items, records.count * sizeof *records.items) == 0)
        return TL_APPEND(*out, at_hand->packed.at, at_hand->packed.left);
    return tl_pack(records.items, records.count, out);
}

static bool seal_if_at_least(struct tl_timeline *timeline, size_t least_bytes)
{
    tl_frames records;
    tl_bytes packed = {0};
    bool ok = tl_read_tail(timeline, &records, NULL) && pack(timeline->at_hand, records, &packed);
    if (ok && packed.count >= least_bytes) {
        ok = TL_APPEND(timeline->packed, packed.items, packed.count) && push_chunk(timeline, timeline->open_chunk);
        TL_RELEASE(timeline->tail);
        timeline->open_chunk = (struct tl_chunk){0};
        timeline->tail_step_us = 0;
    }
    TL_RELEASE(records);
    TL_RELEASE(packed);
    return ok;
}

bool tl_frames_seal(struct tl_timeline *timeline)
{
    return timeline->open_chunk.records == 0 || seal_if_at_least(timeline, 0);
}

bool tl_frames_add(struct tl_timeline *timeline, struct tl_frame record)
{
    if (!push_tail(timeline, record))
        return false;
    if (timeline->open_chunk.records == SHORT_CHUNK)
        return seal_if_at_least(timeline, LEAST_SHORT_CHUNK_BYTES);
    return timeline->open_chunk.records < LONG_CHUNK || tl_frames_seal(timeline);
}

static bool continues_epoch(const struct tl_timeline *timeline, struct tl_frame first, struct tl_frame last)
{
    const struct tl_epoch_row *epoch = &timeline->epoch;
    struct tl_frame latest = epoch->frames > 0 ? epoch->last : (struct tl_frame){INT64_MIN, epoch->from_us};
    return !tl_is_empty(timeline) && follows(latest, first) && follows(first, last) &&
           tl_fits_in_time(epoch, last.session_us);
}

bool tl_frames_load_chunk(struct tl_timeline *timeline, struct tl_wire *log, struct tl_error *error)
{
    struct tl_chunk chunk = tl_get_chunk(log);
    if (log->bad || chunk.records == 0 || chunk.records > TL_MAX_PACKED_FRAMES || chunk.new_frames > chunk.records ||
        timeline->epoch.frames + chunk.new_frames == 0 || !continues_epoch(timeline, chunk.first, chunk.last) ||
        timeline->frame_records + chunk.records > TL_MOST_FRAME_RECORDS)
        return corrupt(error);
    chunk.records_before = timeline->frame_records;
    extend_epoch(timeline, chunk.first, chunk.last, chunk.records, chunk.new_frames);
    return push_chunk(timeline, chunk) || tl_no_memory(error);
}

bool tl_frames_load_tail(struct tl_timeline *timeline, tl_frames records, struct tl_error *error)
{
    for (size_t i = 0; i < records.count; i++) {
        if (timeline->open_chunk.records + 1 >= TL_MAX_PACKED_FRAMES ||
            !continues_epoch(timeline, records.items[i], records.items[i]))
            return corrupt(error);
        if (!push_tail(timeline, records.items[i]))
            return tl_no_memory(error);
    }
    return true;
}

struct tl_wire tl_packed_chunk(const struct tl_timeline *timeline, size_t index)
{
    size_t from = index == timeline->chunks_in_source ? 0 : timeline->chunks.items[index - 1].packed_end;
    return tl_wire_over(timeline->packed.items + from, timeline->chunks.items[index].packed_end - from);
}

bool tl_unpack_chunk(struct tl_wire packed, const struct tl_chunk *chunk, tl_frames *records, struct tl_error *error)
{
    if (!tl_unpack(packed, records, error))
        return false;
    bool agrees = records->count == chunk->records && same(records->items[0], chunk->first) &&
                  same(*TL_LAST(*records), chunk->last);
    for (size_t i = 1; i < records->count; i++)
        agrees &= records->items[i].frame >= records->items[i - 1].frame &&
                  records->items[i].session_us >= records->items[i - 1].session_us;
    if (!agrees)
        TL_RELEASE(*records);
    return agrees || corrupt(error);
}
