/* What a timeline is made of (docs/architecture.md).
 *
 * Inside, an instant is one number, its place: the recorded time before it plus the index of its epoch. Places are
 * unique and ordered across epochs, so every list below is searched the same way. No difference of two places is a
 * length unless both lie in one epoch.
 *
 * Every list is a shared array, so a copy of a timeline takes constant time and never changes afterwards. An append
 * works on a copy, which is dropped if the batch is refused.
 */
#pragma once

#include <stdatomic.h>

#include "tickline/timeline.h"
#include "timeline/arithmetic.h"
#include "timeline/codec.h"
#include "timeline/entry.h"
#include "timeline/error.h"
#include "timeline/index.h"

#define TL_MAX_RECORDED_US (31 * TL_DAY_US)
enum { TL_MAX_FRAME_RECORDS = 50000000, TL_MAX_EPOCHS = 1000, TL_MAX_NOTES = 100000, TL_MAX_CANDIDATES = 100 };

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

struct tl_mark_row {
    int64_t place;
    int64_t clock_us; /* What the match clock read, or TL_UNKNOWN outside play. */
    int64_t state;    /* The state in force, by the order of records. */
    uint32_t label;
};

/* A start or restore that no later one undercuts. Their values never fall. */
struct tl_setting {
    int64_t place;
    int64_t clock_us;
    int64_t state;
};

/* The beginning (at an even index) or the end (at an odd one) of a stretch of official play. */
struct tl_edge {
    int64_t place;
    int64_t match_us;
    int64_t played_us;
    int64_t rate_uhz;
    bool unrated; /* This stretch or an earlier one has no rate. */
};

/* What the frames say at an edge. */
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

struct tl_timeline {
    /* The skeleton as it is stored: the notes, and a description of each chunk. The lists follow from it. */
    tl_bytes log;
    TL_ARRAY(struct tl_epoch_row) closed_epochs;
    TL_ARRAY(struct tl_state) states;
    TL_ARRAY(struct tl_anchor) anchors;
    TL_ARRAY(struct tl_mark_row) marks;
    TL_ARRAY(struct tl_mark_row) periods; /* The official ones. */
    TL_ARRAY(struct tl_setting) settings;
    TL_ARRAY(struct tl_edge) edges;
    TL_ARRAY(struct tl_count) counts; /* One for each edge whose frame no later record can change. */
    TL_ARRAY(struct tl_chunk) chunks;
    struct tl_index utc_index;    /* The UTCs that each anchor but the latest accounts for. */
    struct tl_index period_index; /* The hash of each period's label. */

    struct tl_source *source;
    size_t chunks_in_source;
    tl_bytes packed; /* The chunks after those. */
    tl_bytes tail;   /* The frame records after the last chunk, as varints. */
    struct tl_chunk open_chunk;
    int64_t tail_step_us;

    struct tl_epoch_row epoch; /* The current one. */
    struct tl_timing timing;
    struct tl_totals totals;
    int64_t start, end; /* Places, or TL_UNKNOWN. */
    int64_t lobby_wait_us;
    enum tl_outcome outcome;
    int64_t frames, frame_records, notes, limited_notes, restores;
    int64_t last_entry_us;
    uint64_t digest;
    int64_t cut_bytes;
};

/* timeline.c */

struct tl_timeline tl_timeline_empty(void);
struct tl_timeline tl_timeline_copy(const struct tl_timeline *timeline);
void tl_timeline_release(struct tl_timeline *timeline);
/* Ends an edit: `timeline` becomes `draft` if `keep`, and the other is released. Returns `keep`. */
bool tl_timeline_adopt(struct tl_timeline *timeline, struct tl_timeline *draft, bool keep);
size_t tl_timeline_weight(const struct tl_timeline *timeline);
/* Forgets the chunks that the timeline holds itself, once its source has them too. */
void tl_timeline_unload(struct tl_timeline *timeline);

/* Copies between a struct of this release and one of the caller's, which may be shorter or longer. */
void tl_copy_sized(void *to, size_t to_size, const void *from, size_t from_size);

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

static inline const char *tl_label(const struct tl_timeline *timeline, uint32_t offset)
{
    return offset == 0 ? NULL : (const char *)timeline->log.items + offset;
}
