/* Canonical records. Whatever form a record came in, a timeline keeps it as entries that each say one thing and have
 * their time resolved. An entry that is not a frame is a note.
 */
#pragma once

#include "tickline/timeline.h"
#include "timeline/wire.h"

/* These numbers are stored (docs/format.md). */
enum tl_kind {
    TL_KIND_FRAME = 0,
    TL_KIND_EPOCH = 1,
    TL_KIND_TIME = 2, /* The epoch lasted until here, though nothing else says so. */
    TL_KIND_ANCHOR = 3,
    TL_KIND_RATE = 4,
    TL_KIND_MARK = 5,
    TL_KIND_START = 6,
    TL_KIND_RESTORE = 7,
    TL_KIND_PAUSE = 8,
    TL_KIND_RESUME = 9,
    TL_KIND_END = 10,
    TL_KIND_ABANDON = 11,
    TL_KIND_PERIOD = 12,
    TL_KINDS
};

enum { TL_MAX_LABEL = 256, TL_MAX_NOTE_BYTES = 1 + 3 * TL_VARINT_MAX + TL_MAX_LABEL + 1 };

struct tl_entry {
    enum tl_kind kind;
    bool paused;           /* After a start or a restore. */
    int64_t frames_before; /* Where a note stands among the frame records. */
    int64_t session_us;
    int64_t value; /* The frame, the epoch, the UTC, the rate in millionths, or the match time set. */
    const char *label;
};

static inline bool tl_is_event(enum tl_kind kind)
{
    return kind >= TL_KIND_MARK && kind <= TL_KIND_PERIOD;
}

static inline bool tl_sets_clock(enum tl_kind kind)
{
    return kind == TL_KIND_START || kind == TL_KIND_RESTORE;
}

/* What a snapshot counts, so that a client's timer may go back. A second start is one too. */
static inline bool tl_is_restore(enum tl_kind kind, bool started)
{
    return kind == TL_KIND_RESTORE || (kind == TL_KIND_START && started);
}

/* These name a moment, and change no state. */
static inline bool tl_names_moment(enum tl_kind kind)
{
    return kind == TL_KIND_MARK || kind == TL_KIND_PERIOD;
}

static inline bool tl_ends_match(enum tl_kind kind)
{
    return kind == TL_KIND_END || kind == TL_KIND_ABANDON;
}

/* Writes at most TL_MAX_NOTE_BYTES, which end with the label and its NUL. */
uint8_t *tl_put_note(uint8_t *out, const struct tl_entry *note);
/* The label points into the wire's bytes. */
struct tl_entry tl_get_note(struct tl_wire *wire);

uint64_t tl_digest_entry(uint64_t digest, const struct tl_entry *entry);

struct tl_record tl_record_of(const struct tl_entry *entry);
enum tl_kind tl_kind_of(enum tl_event event);
