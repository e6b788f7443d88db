/* What a timeline is made of. The glossary in docs/architecture.md explains the words.
 *
 * Places. Session times of different epochs cannot be compared, so inside a timeline an instant is one number, its
 * place: the recorded time before it, plus the index of its epoch. The index keeps the last instant of one epoch apart
 * from the first of the next. Every list below is in order of place, and so can be searched in the same way. The
 * difference of two places is a length only if both lie in one epoch.
 *
 * Copies. Every list is a shared array (base/array.h), so a timeline is copied in constant time, and a copy never
 * changes. An append works on a copy, which is dropped if the batch is refused. Any number of threads may read a copy
 * without a lock. Of the copies that share their lists, only one may be appended to at a time.
 *
 * Invariants. New records (ingest/) and stored ones (load.h) are checked first, so no input can break these.
 * - A timeline that is not empty begins in the lobby, and each of its epochs has a state at its first place.
 * - Epochs are indexed from 0 without a gap, and a state's `epoch` is that index.
 * - Within an epoch, neither session times nor frames go back. So a list grows only at its end, in order of place.
 * - A chunk lies in one epoch, and the tail in the current one.
 * - Only the latest state can have an open stretch, and there are never more counts than boundaries.
 * - The lists follow from the log and the frames alone, so two timelines with one digest give the same answers.
 * - After the end there is no other change of state than a new rate or a new epoch.
 */
#pragma once

#include <stdatomic.h>

#include "base/arithmetic.h"
#include "base/index.h"
#include "tickline/timeline.h"
#include "timeline/model/codec.h"
#include "timeline/model/entry.h"

/* What the structures and the arithmetic can hold. The limits that users meet are far lower (ingest/rules.h). Stored
 * data is held only to these, so they may be raised but never lowered.
 */
#define TL_LONGEST_US (3660 * TL_DAY_US)
enum { TL_MOST_FRAME_RECORDS = 250000000, TL_MOST_EPOCHS = UINT16_MAX, TL_MOST_NOTES = 1000000 };

/* The fields of struct tl_durations, whose names are also those in JSON and in the store. */
/* clang-format off */
#define TL_EACH_DURATION(X) \
    X(match_us) X(played_us) X(unrecorded_us) X(superseded_us) X(paused_us) X(lobby_us) X(post_us) X(recorded_us) \
    X(logic_us) X(outage_us) X(wall_us)
/* clang-format on */

struct tl_epoch_row {
    int64_t place;
    int64_t number;
    int64_t from_us, to_us;
    int64_t frames;              /* Distinct ones. */
    struct tl_frame first, last; /* Its frame records, if it has any. */
    size_t index;
    size_t first_chunk, first_anchor;
    int64_t outage_us; /* The gaps between earlier epochs. The one just before this epoch may still change. */
};

/* The match from `place` until the next state. Every epoch begins with one. */
struct tl_state {
    int64_t place;
    int64_t clock_us;     /* Match time at `place`. In the lobby, the unpaused time so far. */
    int64_t rate_uhz;     /* 0 if there is none. */
    uint32_t label;       /* The span's: an offset in the log, or 0. */
    uint32_t pause_label; /* The same for the pause, which keeps its label when the clock is set inside it. */
    uint16_t epoch;
    uint8_t phase;
    bool paused : 1;
    bool opens_span : 1;
    bool is_restore : 1; /* The clock was set here, and not by a first start. */
};

struct tl_anchor {
    int64_t place;
    int64_t utc_us;
};

/* When a mark, a period or a setting was made. Several records may share an instant, and these go by the order of
 * records. */
struct tl_moment {
    int64_t place;
    int64_t clock_us; /* What the match clock read, or TL_UNKNOWN if it was made in the lobby. */
    int64_t wait_us;  /* In the lobby, the unpaused time so far. */
    int64_t state;    /* The index of the state in force. */
    uint32_t label;
};

/* A setting of the HUD clock. */
struct tl_setting {
    struct tl_moment at;
    int64_t value_us;
    struct tl_hud_pace pace;
    int32_t previous; /* The index of the setting that was in force before it, or TL_NO_SETTING. */
};

enum { TL_NO_SETTING = -1 };

/* The cues that are in force from `place` until the next scene (cues.h). */
struct tl_scene {
    int64_t place;
    struct tl_moment period; /* Its label is 0 if there is none. */
    int32_t setting;
};

/* A start or a restore: the place at which the clock was set, and to what. One is dropped when a later one sets the
 * clock lower, so the values in the list never fall. The first entry after a place is thus the furthest that the clock
 * was ever taken back from there, which tells what is superseded.
 */
struct tl_clock_set {
    int64_t place;
    int64_t clock_us;
    int64_t state;
};

/* A stretch is a run of official play with no pause, new epoch or change of rate in it. The list of boundaries has the
 * beginning of each stretch at an even index, and its end at the next. If the count is odd, the last stretch goes on.
 */
struct tl_boundary {
    int64_t place;
    int64_t match_us;
    int64_t played_us;
    int64_t rate_uhz;
    bool unrated; /* This stretch or an earlier one has no rate. */
};

/* The frame at a boundary, and the logic time that has been counted up to it. */
struct tl_count {
    int64_t frame;
    int64_t counted_us; /* Official play so far, measured in frames. */
};

/* A run of one epoch's frame records. */
struct tl_chunk {
    struct tl_frame first, last;
    int64_t records_before;
    uint32_t records;
    uint32_t new_frames;
    size_t packed_end; /* In `packed`, if the timeline holds the chunk itself. */
};

/* Gives the chunks that are in a file or a store. Shared by a timeline's copies. */
struct tl_source {
    atomic_size_t users;
    bool (*read)(struct tl_source *source, size_t index, const struct tl_chunk *chunk, tl_frames *records,
                 struct tl_error *error);
    void (*close)(struct tl_source *source);
};

/* How the current epoch times records that have no session (docs/concepts.md, "Records without a session"). */
struct tl_timing {
    enum { TL_TIMED_BY_SESSION, TL_TIMED_BY_UTC, TL_TIMED_BY_FRAMES } by;
    struct tl_frame base;
};

/* Time of each kind before the latest state. */
struct tl_totals {
    int64_t lobby_us, running_us, paused_us, post_us;
};

struct tl_packing {
    tl_frames frames;
    struct tl_wire packed;
};

struct tl_timeline {
    /* Shared arrays. Put a new one anywhere before `source`, and copying and releasing a timeline will include it. */

    /* The notes, and a description of each chunk, as they are stored. The lists below follow from it. */
    tl_bytes log;
    TL_ARRAY(struct tl_epoch_row) closed_epochs;
    TL_ARRAY(struct tl_state) states;
    TL_ARRAY(struct tl_anchor) anchors;
    TL_ARRAY(struct tl_moment) marks;
    TL_ARRAY(struct tl_moment) periods;   /* The official ones. */
    TL_ARRAY(struct tl_setting) settings; /* All that were stored, also those that are in force nowhere. */
    TL_ARRAY(struct tl_scene) scenes;
    TL_ARRAY(struct tl_clock_set) clock_sets;
    TL_ARRAY(struct tl_boundary) boundaries;
    TL_ARRAY(struct tl_count) counts; /* One for each boundary whose frame no later record can change. */
    TL_ARRAY(struct tl_chunk) chunks;
    struct tl_index utc_index;    /* The UTCs that each anchor but the latest accounts for. */
    struct tl_index period_index; /* The hash of each period's label. */

    tl_bytes packed; /* The chunks that `source` does not have. */
    tl_bytes tail;   /* The frame records after the last chunk, as varints. */

    /* What a file has beside its records. A store keeps these elsewhere. */
    tl_bytes tags;  /* As in tkl/tags.h. */
    tl_bytes parts; /* As in tkl/parts.h: all but the versions. */
    tl_bytes trail; /* The match's versions. They hold only for exactly these frames and notes. */

    struct tl_source *source; /* NULL if all chunks are in memory. */
    size_t chunks_in_source;
    struct tl_decoded *decoded; /* Only a timeline from tl_timeline_new has it, and its copies do not. */
    /* Only while a file's block is being added. Its frames are often just those of the next chunk, packed already. */
    const struct tl_packing *at_hand;
    struct tl_chunk open_chunk;
    int64_t tail_step_us;

    struct tl_epoch_row epoch; /* The current one. */
    struct tl_timing timing;
    struct tl_totals totals;
    int64_t start, end;    /* Places, or TL_UNKNOWN. */
    int64_t lobby_wait_us; /* The unpaused time before the start. */
    int64_t start_us;      /* What the start set the clock to. */
    enum tl_outcome outcome;
    int64_t frames, frame_records, notes, limited_notes, restores, restarts;
    bool has_named_notes; /* If so, its file gets a header that readers of the first format refuse. */
    int64_t last_entry_us;
    uint64_t digest;
    int64_t cut_bytes;
};

/* timeline.c */

struct tl_timeline tl_timeline_empty(void);
struct tl_timeline tl_timeline_copy(const struct tl_timeline *timeline);
/* Gives a timeline that was replayed from another's entries what entries do not hold: the tags, the parts, and the
 * timing, so that records may go on lacking a time as they did before. */
void tl_timeline_inherit(struct tl_timeline *replayed, const struct tl_timeline *original);
void tl_timeline_release(struct tl_timeline *timeline);
/* Ends an edit: `timeline` becomes `draft` if `keep`, and the other is released. Returns `keep`. */
bool tl_timeline_adopt(struct tl_timeline *timeline, struct tl_timeline *draft, bool keep);
size_t tl_timeline_weight(const struct tl_timeline *timeline);
/* Forgets the chunks that the timeline holds itself, once its source has them too. */
void tl_timeline_unload(struct tl_timeline *timeline);

static inline bool tl_is_empty(const struct tl_timeline *timeline)
{
    return timeline->states.count == 0;
}

static inline size_t tl_epoch_count(const struct tl_timeline *timeline)
{
    return timeline->closed_epochs.count + !tl_is_empty(timeline);
}

static inline const struct tl_epoch_row *tl_epoch_row(const struct tl_timeline *timeline, size_t index)
{
    return index < timeline->closed_epochs.count ? &timeline->closed_epochs.items[index] : &timeline->epoch;
}

static inline int64_t tl_place_of(const struct tl_epoch_row *epoch, int64_t session_us)
{
    return epoch->place + (session_us - epoch->from_us);
}

static inline int64_t tl_session_at(const struct tl_epoch_row *epoch, int64_t place)
{
    return epoch->from_us + (place - epoch->place);
}

static inline int64_t tl_last_place(const struct tl_epoch_row *epoch)
{
    return tl_place_of(epoch, epoch->to_us);
}

static inline int64_t tl_recorded_before(const struct tl_epoch_row *epoch, int64_t place)
{
    return place - (int64_t)epoch->index;
}

static inline bool tl_fits_in_time(const struct tl_epoch_row *epoch, int64_t session_us)
{
    return tl_recorded_before(epoch, tl_place_of(epoch, session_us)) <= TL_LONGEST_US;
}

/* A label is kept as its offset in the log, where it ends with a NUL. */
static inline const char *tl_label(const struct tl_timeline *timeline, uint32_t offset)
{
    return offset == 0 ? NULL : (const char *)timeline->log.items + offset;
}
