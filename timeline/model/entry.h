/* Entries: the form in which a timeline keeps its records.
 *
 * A record may say several things at once, and may leave out its time. An entry says one thing, and has its time. An
 * entry that is not a frame is called a note. docs/format.md gives a note's bytes.
 *
 * The kinds of the first format are told apart by a number. Every later kind is a named note: it carries its name, and
 * the length of whatever else it has. A reader that does not know the name can then pass over the note, if its writer
 * marked it as optional, or else say what it is that it cannot read.
 */
#pragma once

#include <string.h>

#include "base/wire.h"
#include "tickline/timeline.h"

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
    TL_KIND_REQUIRED = 13, /* A named note that this release does not know, and must refuse. */
    TL_KIND_OPTIONAL = 14, /* One that it does not know either, but may keep without acting on it. */
    /* Named notes that it knows. These are stored as TL_KIND_REQUIRED, so their own numbers are free to change. */
    TL_KIND_RESTART,
    TL_KIND_HUD,
    TL_KINDS
};

enum {
    TL_MAX_LABEL = 256,
    TL_MAX_NOTE_NAME = 31,
    TL_MAX_NOTE_EXTRA = 1024,
    TL_MAX_NOTE_BYTES = 1 + 4 * TL_VARINT_MAX + TL_MAX_NOTE_NAME + 1 + TL_MAX_NOTE_EXTRA + TL_MAX_LABEL + 1,
};

struct tl_entry {
    enum tl_kind kind;
    bool paused;           /* After a start or a restore. */
    int64_t frames_before; /* Where a note stands among the frame records. */
    int64_t session_us;
    int64_t value; /* The frame, the epoch, the UTC, the rate in millionths, or what a clock is set to. */
    const char *label;
    /* Of a named note only. */
    const char *name; /* Needed only if this release does not know it. */
    struct tl_wire extra;
};

static inline bool tl_is_named(enum tl_kind kind)
{
    return kind >= TL_KIND_REQUIRED;
}

static inline bool tl_is_event(enum tl_kind kind)
{
    return (kind >= TL_KIND_MARK && kind <= TL_KIND_PERIOD) || kind == TL_KIND_RESTART;
}

/* What a correction can edit. These are numbered together, in the order of the log. */
static inline bool tl_is_numbered(enum tl_kind kind)
{
    return tl_is_event(kind) || kind == TL_KIND_HUD;
}

static inline bool tl_sets_clock(enum tl_kind kind)
{
    return kind == TL_KIND_START || kind == TL_KIND_RESTORE || kind == TL_KIND_RESTART;
}

/* These name a moment, and change no state. */
static inline bool tl_names_moment(enum tl_kind kind)
{
    return kind == TL_KIND_MARK || kind == TL_KIND_PERIOD;
}

static inline const char *tl_phase_name(enum tl_phase phase)
{
    return phase == TL_LOBBY ? "lobby" : phase == TL_PLAY ? "play" : "post";
}

static inline bool tl_ends_match(enum tl_kind kind)
{
    return kind == TL_KIND_END || kind == TL_KIND_ABANDON;
}

static inline bool tl_changes_state(enum tl_kind kind)
{
    return tl_is_event(kind) && !tl_names_moment(kind);
}

/* Whether it counts toward a match's limit on notes. What is needed to close a match never does. */
static inline bool tl_is_limited(enum tl_kind kind)
{
    return kind != TL_KIND_FRAME && kind != TL_KIND_EPOCH && kind != TL_KIND_TIME && !tl_ends_match(kind);
}

/* Writes at most TL_MAX_NOTE_BYTES, which end with the label and its NUL. */
uint8_t *tl_put_note(uint8_t *out, const struct tl_entry *note);
/* The label, the name and the extra bytes point into the wire's. It sets the wire's `bad` if the note is malformed. */
struct tl_entry tl_get_note(struct tl_wire *wire);

uint64_t tl_digest_entry(uint64_t digest, const struct tl_entry *entry);

/* How a setting's clock moves. A note of TL_KIND_HUD has it as its extra bytes. */
struct tl_hud_pace {
    enum tl_hud_runs runs;
    enum tl_hud_by by;
};

struct tl_wire tl_extra_of_pace(struct tl_hud_pace pace);
/* Zeroed if the bytes are not those of a pace. */
struct tl_hud_pace tl_pace_of_extra(struct tl_wire extra);

struct tl_record tl_record_of(const struct tl_entry *entry);
/* TL_KIND_FRAME if there is no such event. */
enum tl_kind tl_kind_of(enum tl_event event);

/* Fails for a note of TL_KIND_REQUIRED, and names it. */
bool tl_check_known(const struct tl_entry *note, struct tl_error *error);

/* NULL equals only NULL. */
static inline bool tl_same_label(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}
