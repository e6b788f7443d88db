#include "timeline/model/entry.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/hash.h"

enum { KIND_BITS = 0x3F, PAUSED_BIT = 0x40, LABEL_BIT = 0x80 };

static const enum tl_event EVENT_OF_KIND[TL_KINDS] = {
    [TL_KIND_MARK] = TL_MARK,       [TL_KIND_START] = TL_START,   [TL_KIND_RESTORE] = TL_RESTORE,
    [TL_KIND_PAUSE] = TL_PAUSE,     [TL_KIND_RESUME] = TL_RESUME, [TL_KIND_END] = TL_END,
    [TL_KIND_ABANDON] = TL_ABANDON, [TL_KIND_PERIOD] = TL_PERIOD, [TL_KIND_RESTART] = TL_RESTART,
};

/* The named notes that this release knows. These names are stored. */
static const char *const NAMES[TL_KINDS] = {[TL_KIND_RESTART] = "restart", [TL_KIND_HUD] = "hud"};

static const char *name_of(const struct tl_entry *note)
{
    return NAMES[note->kind] != NULL ? NAMES[note->kind] : note->name;
}

static uint8_t tag_of(const struct tl_entry *entry)
{
    enum tl_kind kind = entry->kind > TL_KIND_OPTIONAL ? TL_KIND_REQUIRED : entry->kind;
    return (uint8_t)((int)kind | (entry->paused ? PAUSED_BIT : 0) | (entry->label != NULL ? LABEL_BIT : 0));
}

static uint8_t *put_text(uint8_t *out, const char *text)
{
    size_t size = strlen(text) + 1;
    memcpy(out, text, size);
    return out + size;
}

uint8_t *tl_put_note(uint8_t *out, const struct tl_entry *note)
{
    *out++ = tag_of(note);
    out = tl_put_varint(out, (uint64_t)note->frames_before);
    out = tl_put_signed(out, note->session_us);
    out = tl_put_signed(out, note->value);
    if (tl_is_named(note->kind)) {
        out = tl_put_varint(put_text(out, name_of(note)), note->extra.left);
        for (size_t i = 0; i < note->extra.left; i++)
            *out++ = note->extra.at[i];
    }
    return note->label == NULL ? out : put_text(out, note->label);
}

static const char *get_text(struct tl_wire *wire, size_t most)
{
    const uint8_t *end = wire->bad ? NULL : memchr(wire->at, '\0', wire->left <= most ? wire->left : most + 1);
    return (const char *)tl_take(wire, end == NULL ? UINT64_MAX : (uint64_t)(end - wire->at) + 1).at;
}

static void get_named_part(struct tl_wire *wire, struct tl_entry *note)
{
    note->name = get_text(wire, TL_MAX_NOTE_NAME);
    note->extra = tl_take(wire, tl_get_varint(wire));
    wire->bad = wire->bad || note->extra.left > TL_MAX_NOTE_EXTRA || *note->name == '\0' ||
                note->name[strspn(note->name, "abcdefghijklmnopqrstuvwxyz0123456789_")] != '\0';
    for (size_t kind = TL_KIND_OPTIONAL + 1; !wire->bad && note->kind == TL_KIND_REQUIRED && kind < TL_KINDS; kind++) {
        if (strcmp(note->name, NAMES[kind]) == 0)
            note->kind = (enum tl_kind)kind;
    }
}

struct tl_entry tl_get_note(struct tl_wire *wire)
{
    uint64_t tag = tl_get_fixed(wire, 1);
    uint64_t kind = tag & KIND_BITS;
    struct tl_entry note = {.kind = kind <= TL_KIND_OPTIONAL ? (enum tl_kind)kind : TL_KIND_FRAME,
                            .paused = tag & PAUSED_BIT};
    note.frames_before = (int64_t)tl_get_varint(wire);
    note.session_us = tl_get_signed(wire);
    note.value = tl_get_signed(wire);
    wire->bad |= note.kind == TL_KIND_FRAME || note.frames_before < 0 || note.frames_before > INT32_MAX;
    if (tl_is_named(note.kind))
        get_named_part(wire, &note);
    if (tag & LABEL_BIT)
        note.label = get_text(wire, TL_MAX_LABEL);
    return note;
}

uint64_t tl_digest_entry(uint64_t digest, const struct tl_entry *entry)
{
    digest = tl_hash_word(digest, tag_of(entry));
    digest = tl_hash_word(digest, (uint64_t)entry->session_us);
    digest = tl_hash_word(digest, (uint64_t)entry->value);
    if (tl_is_named(entry->kind))
        digest = tl_hash_bytes(tl_hash_bytes(digest, name_of(entry), strlen(name_of(entry))), entry->extra.at,
                               entry->extra.left);
    return entry->label == NULL ? digest : tl_hash_bytes(digest, entry->label, strlen(entry->label));
}

/* Every pace as its two stored bytes, `runs` and `by`. An entry only points to its extra bytes, so they live here. */
static const uint8_t PACES[3][2][2] = {{{1, 1}, {1, 2}}, {{2, 1}, {2, 2}}, {{3, 1}, {3, 2}}};

struct tl_wire tl_extra_of_pace(struct tl_hud_pace pace)
{
    assert(pace.runs != TL_HUD_RUNS_AS_BEFORE && pace.by != TL_HUD_BY_AS_BEFORE);
    return tl_wire_over(PACES[pace.runs - 1][pace.by - 1], 2);
}

struct tl_hud_pace tl_pace_of_extra(struct tl_wire extra)
{
    uint64_t runs = tl_get_fixed(&extra, 1);
    uint64_t by = tl_get_fixed(&extra, 1);
    bool is_pace =
        extra.left == 0 && runs >= TL_HUD_UP && runs <= TL_HUD_STILL && by >= TL_HUD_BY_TIME && by <= TL_HUD_BY_FRAMES;
    return is_pace ? (struct tl_hud_pace){(enum tl_hud_runs)runs, (enum tl_hud_by)by} : (struct tl_hud_pace){0};
}

struct tl_record tl_record_of(const struct tl_entry *entry)
{
    struct tl_record record = {.has = TL_HAS_SESSION,
                               .session = {entry->session_us},
                               .event = EVENT_OF_KIND[entry->kind],
                               .label = tl_is_event(entry->kind) ? entry->label : NULL};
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
    } else if (entry->kind == TL_KIND_HUD) {
        record.has |= TL_HAS_HUD;
        record.hud.us = entry->value;
        record.hud_runs = tl_pace_of_extra(entry->extra).runs;
        record.hud_by = tl_pace_of_extra(entry->extra).by;
        record.hud_label = entry->label;
        record.hud_exact = true;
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

bool tl_check_known(const struct tl_entry *note, struct tl_error *error)
{
    return note->kind != TL_KIND_REQUIRED ||
           tl_fail(error, TL_BAD_FILE,
                   "the match has a record of the kind \"%s\", which this release cannot read; upgrade Tickline",
                   note->name);
}
