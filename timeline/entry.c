#include "timeline/entry.h"

#include <string.h>

#include "timeline/array.h"
#include "timeline/hash.h"

enum { KIND_BITS = 0x3F, PAUSED_BIT = 0x40, LABEL_BIT = 0x80 };

static const enum tl_event EVENT_OF_KIND[TL_KINDS] = {
    [TL_KIND_MARK] = TL_MARK,       [TL_KIND_START] = TL_START,   [TL_KIND_RESTORE] = TL_RESTORE,
    [TL_KIND_PAUSE] = TL_PAUSE,     [TL_KIND_RESUME] = TL_RESUME, [TL_KIND_END] = TL_END,
    [TL_KIND_ABANDON] = TL_ABANDON, [TL_KIND_PERIOD] = TL_PERIOD,
};

static uint8_t tag_of(const struct tl_entry *entry)
{
    return (uint8_t)((int)entry->kind | (entry->paused ? PAUSED_BIT : 0) | (entry->label != NULL ? LABEL_BIT : 0));
}

uint8_t *tl_put_note(uint8_t *out, const struct tl_entry *note)
{
    *out++ = tag_of(note);
    out = tl_put_varint(out, (uint64_t)note->frames_before);
    out = tl_put_signed(out, note->session_us);
    out = tl_put_signed(out, note->value);
    if (note->label == NULL)
        return out;
    size_t size = strlen(note->label) + 1;
    memcpy(out, note->label, size);
    return out + size;
}

struct tl_entry tl_get_note(struct tl_wire *wire)
{
    uint64_t tag = tl_get_fixed(wire, 1);
    uint64_t kind = tag & KIND_BITS;
    struct tl_entry note = {.kind = kind < TL_KINDS ? (enum tl_kind)kind : TL_KIND_FRAME, .paused = tag & PAUSED_BIT};
    note.frames_before = (int64_t)tl_get_varint(wire);
    note.session_us = tl_get_signed(wire);
    note.value = tl_get_signed(wire);
    wire->bad |= note.kind == TL_KIND_FRAME || note.frames_before < 0 || note.frames_before > INT32_MAX;
    if ((tag & LABEL_BIT) && !wire->bad) {
        const uint8_t *end = memchr(wire->at, '\0', wire->left);
        note.label = (const char *)tl_take(wire, end == NULL ? UINT64_MAX : (uint64_t)(end - wire->at) + 1).at;
    }
    return note;
}

uint64_t tl_digest_entry(uint64_t digest, const struct tl_entry *entry)
{
    digest = tl_hash_word(digest, tag_of(entry));
    digest = tl_hash_word(digest, (uint64_t)entry->session_us);
    digest = tl_hash_word(digest, (uint64_t)entry->value);
    return entry->label == NULL ? digest : tl_hash_bytes(digest, entry->label, strlen(entry->label));
}

struct tl_record tl_record_of(const struct tl_entry *entry)
{
    struct tl_record record = {.has = TL_HAS_SESSION,
                               .session = {entry->session_us},
                               .event = EVENT_OF_KIND[entry->kind],
                               .label = entry->label};
    if (entry->kind == TL_KIND_FRAME) {
        record.has |= TL_HAS_FRAME;
        record.frame = entry->value;
    } else if (entry->kind == TL_KIND_EPOCH) {
        record.has |= TL_HAS_EPOCH;
        record.epoch = entry->value;
    } else if (entry->kind == TL_KIND_ANCHOR) {
        record.has |= TL_HAS_UTC;
        record.utc.us = entry->value;
    } else if (entry->kind == TL_KIND_RATE) {
        record.has |= TL_HAS_TICK_RATE;
        record.tick_rate = (double)entry->value / 1e6;
    } else if (tl_sets_clock(entry->kind)) {
        record.has |= TL_HAS_MATCH | TL_HAS_PAUSED;
        record.match.us = entry->value;
        record.paused = entry->paused;
    }
    return record;
}

enum tl_kind tl_kind_of(enum tl_event event)
{
    for (size_t kind = 0; kind < TL_COUNT(EVENT_OF_KIND); kind++) {
        if (EVENT_OF_KIND[kind] == event)
            return (enum tl_kind)kind;
    }
    return TL_KIND_FRAME;
}
