/* The mapper: opens a timeline and converts between frames, session time, match time and UTC.
 *
 * Threads: any number may read one timeline at once. Appending and freeing need it alone.
 * Errors: a function that returns false or NULL has filled in `error`, which may be NULL, and changed nothing.
 * Growth: later releases add fields at the ends of structs. The inline functions that pass `sizeof` keep old programs
 * working.
 */
#ifndef TICKLINE_TIMELINE_H
#define TICKLINE_TIMELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* tickline_clock.h, which stands alone, has these too. */
#ifndef TL_UNKNOWN
/* Stands for a frame, a time or a day that is not known: JSON's null. */
#define TL_UNKNOWN INT64_MIN
struct tl_match_time {
    int64_t us;
};
#endif

#ifndef TL_MAX_HUD_LABEL
#define TL_MAX_HUD_LABEL 64
enum tl_phase { TL_LOBBY, TL_PLAY, TL_POST };
/* The HUD clock is the one that players see, such as a round's countdown. */
struct tl_hud_time {
    int64_t us;
};
enum tl_hud_runs { TL_HUD_RUNS_AS_BEFORE, TL_HUD_UP, TL_HUD_DOWN, TL_HUD_STILL };
#endif

/* One type a clock, so that mixing them does not compile. */
struct tl_session_time {
    int64_t us;
};
struct tl_logic_time {
    int64_t us;
};
struct tl_utc {
    int64_t us; /* Unix time */
};

/* A session time means something only inside its epoch. */
struct tl_instant {
    int64_t epoch;
    struct tl_session_time session;
};

/* Errors */

enum tl_code {
    TL_OK,
    TL_BAD_REQUEST,
    TL_BAD_RECORD,
    TL_MISSING_TIME,
    TL_EMPTY_BATCH,
    TL_UNAUTHORIZED,
    TL_NO_SUCH_MATCH,
    TL_NOT_RECORDED,
    TL_NO_SUCH_ROUTE,
    TL_BAD_METHOD,
    TL_BAD_MEDIA_TYPE,
    TL_AMBIGUOUS,
    TL_WRONG_SEQ,
    TL_STALE_EPOCH,
    TL_TIME_BACKWARDS,
    TL_FRAME_BACKWARDS,
    TL_MATCH_ENDED,
    TL_TOO_LARGE,
    TL_UNAVAILABLE, /* Memory, a disk or a network failed. The same call may work later. */
    TL_BAD_FILE,    /* Not a timeline, damaged, or from a newer release. */
    TL_CONFLICT,    /* Somebody else holds the file or the match id. */
    TL_FORBIDDEN,
    TL_NO_SUCH_VIDEO,
    TL_NO_SUCH_CLIENT,
    TL_PRECONDITION_FAILED,
    TL_MATCH_LIVE,
    TL_WRONG_VERSION,
    TL_NO_SUCH_SET,
};

struct tl_error {
    enum tl_code code;
    int64_t line;      /* The record at fault, from 1, or 0. */
    char detail[1024]; /* The cause and the remedy, in UTF-8. */
};

/* The code as the HTTP API spells it, such as "not_recorded". */
const char *tl_code_name(enum tl_code code);

/* Timelines */

struct tl_timeline;

struct tl_timeline *tl_timeline_new(struct tl_error *error);

/* Opens a .tkl file. A closed one is read only as far as questions need, and stays open until the timeline is freed. */
struct tl_timeline *tl_timeline_open(const char *path, struct tl_error *error);

/* The same for a file's bytes, which are not needed afterwards. */
struct tl_timeline *tl_timeline_from_bytes(const void *bytes, size_t length, struct tl_error *error);

/* How many bytes of an unfinished write were passed over at the end of the file. */
int64_t tl_timeline_cut_bytes(const struct tl_timeline *timeline);

/* Writes a closed .tkl file. An existing file is replaced whole or not at all. */
bool tl_timeline_save(const struct tl_timeline *timeline, const char *path, struct tl_error *error);

void tl_timeline_free(struct tl_timeline *timeline);

/* Records */

/* TL_RESTART is a start that also turns all before it into lobby. */
enum tl_event {
    TL_NO_EVENT,
    TL_START,
    TL_PAUSE,
    TL_RESUME,
    TL_RESTORE,
    TL_END,
    TL_ABANDON,
    TL_MARK,
    TL_PERIOD,
    TL_RESTART
};

/* TL_HUD_BY_FRAMES is for a game that counts ticks, whose clock slows down with a hitch. */
enum tl_hud_by { TL_HUD_BY_AS_BEFORE, TL_HUD_BY_TIME, TL_HUD_BY_FRAMES };

enum {
    TL_HAS_EPOCH = 1 << 0,
    TL_HAS_SESSION = 1 << 1,
    TL_HAS_FRAME = 1 << 2,
    TL_HAS_UTC = 1 << 3,
    TL_HAS_TICK_RATE = 1 << 4,
    TL_HAS_MATCH = 1 << 5,
    TL_HAS_PAUSED = 1 << 6,
    TL_HAS_TO_FRAME = 1 << 7,
    TL_HAS_TO_EPOCH = 1 << 8,
    TL_HAS_HUD = 1 << 9,
};

struct tl_record {
    unsigned has; /* Which fields are given. Events, labels and the HUD's details speak for themselves. */
    enum tl_event event;
    bool paused;
    const char *label;
    int64_t epoch;
    struct tl_session_time session;
    int64_t frame;
    struct tl_utc utc;
    double tick_rate;
    struct tl_match_time match;
    int64_t to_frame; /* A restore may name its target by frame, in place of `match`. */
    int64_t to_epoch;
    const char *to_period; /* Or by the label of a period, which then begins again. */

    /* What the HUD clock reads, after the event. What is left out is as in the last setting, and at first up, by time.
     */
    struct tl_hud_time hud;
    enum tl_hud_runs hud_runs;
    enum tl_hud_by hud_by;
    const char *hud_label;
    bool hud_exact; /* Keep it, even if the clock already reads within a second of it. */
};

/* What to do with a record whose time or frame goes backwards. */
enum tl_backwards {
    TL_BACKWARDS_REFUSE,
    TL_BACKWARDS_SKIP,  /* Drop it, if it has only an epoch, a frame and a time. */
    TL_BACKWARDS_CLAMP, /* Keep it at the latest time, if it is at most a second late. */
};

/* Appends all of the records, or none. */
bool tl_timeline_append_sized(struct tl_timeline *timeline, const struct tl_record *records, size_t size, size_t count,
                              enum tl_backwards backwards, struct tl_error *error);
static inline bool tl_timeline_append(struct tl_timeline *timeline, const struct tl_record *records, size_t count,
                                      enum tl_backwards backwards, struct tl_error *error)
{
    return tl_timeline_append_sized(timeline, records, sizeof *records, count, backwards, error);
}

/* Seeking */

struct tl_position {
    struct tl_instant instant;
    int64_t frame;
    int64_t recorded_frame; /* Differs from `frame` just when that is interpolated. */
    int64_t next_frame;
    struct tl_match_time match;
    struct tl_logic_time logic;
    struct tl_utc utc;
    enum tl_phase phase;
    bool paused;
    bool superseded;
    int64_t recorded_us; /* The recorded time before the instant: one axis through every epoch. */
    bool snapped;
    /* NULL and TL_UNKNOWN where there is none. The labels last until the timeline is appended to or freed. */
    const char *period;
    int64_t elapsed_us; /* Match time since that period began. */
    struct tl_hud_time hud;
    const char *hud_label;
};

#define TL_ANY_EPOCH (-1)

enum tl_clock { TL_BY_FRAME, TL_BY_SESSION, TL_BY_UTC, TL_BY_MATCH, TL_BY_LOGIC, TL_BY_RECORDED };

enum { TL_SNAP = 1 };

/* Made by the tl_by_ functions. */
struct tl_query {
    enum tl_clock clock;
    unsigned flags;
    int64_t value;
    int64_t epoch;
};

static inline struct tl_query tl_by_frame(int64_t epoch, int64_t frame)
{
    struct tl_query query = {TL_BY_FRAME, 0, frame, epoch};
    return query;
}

static inline struct tl_query tl_by_session(int64_t epoch, struct tl_session_time time)
{
    struct tl_query query = {TL_BY_SESSION, 0, time.us, epoch};
    return query;
}

static inline struct tl_query tl_by_utc(struct tl_utc time)
{
    struct tl_query query = {TL_BY_UTC, 0, time.us, TL_ANY_EPOCH};
    return query;
}

static inline struct tl_query tl_by_match(struct tl_match_time time)
{
    struct tl_query query = {TL_BY_MATCH, 0, time.us, TL_ANY_EPOCH};
    return query;
}

static inline struct tl_query tl_by_logic(struct tl_logic_time time)
{
    struct tl_query query = {TL_BY_LOGIC, 0, time.us, TL_ANY_EPOCH};
    return query;
}

/* Where one epoch ends and the next begins, it finds the next. */
static inline struct tl_query tl_by_recorded(int64_t recorded_us)
{
    struct tl_query query = {TL_BY_RECORDED, 0, recorded_us, TL_ANY_EPOCH};
    return query;
}

/* Where the query's value is not recorded, this finds the nearest that is, and sets `snapped`. */
static inline struct tl_query tl_snapped(struct tl_query query)
{
    query.flags |= TL_SNAP;
    return query;
}

/* Finds the one instant that the query names. None is TL_NOT_RECORDED, and several are TL_AMBIGUOUS. */
bool tl_seek_sized(const struct tl_timeline *timeline, struct tl_query query, struct tl_position *position, size_t size,
                   struct tl_error *error);
static inline bool tl_seek(const struct tl_timeline *timeline, struct tl_query query, struct tl_position *position,
                           struct tl_error *error)
{
    return tl_seek_sized(timeline, query, position, sizeof *position, error);
}

/* The same for other languages, which see neither macros nor inline functions. `flags` is 0 or TL_SNAP. */
bool tl_seek_by(const struct tl_timeline *timeline, enum tl_clock clock, int64_t value, int64_t epoch, unsigned flags,
                struct tl_position *position, size_t size, struct tl_error *error);

/* The same by the match time that has passed in an official period. */
bool tl_seek_period_sized(const struct tl_timeline *timeline, const char *period, int64_t elapsed_us, unsigned flags,
                          struct tl_position *position, size_t size, struct tl_error *error);
static inline bool tl_seek_period(const struct tl_timeline *timeline, const char *period, int64_t elapsed_us,
                                  unsigned flags, struct tl_position *position, struct tl_error *error)
{
    return tl_seek_period_sized(timeline, period, elapsed_us, flags, position, sizeof *position, error);
}

/* The same by the HUD clock, which shows most values many times. `period` and `hud_label` narrow it, and may be NULL.
 */
bool tl_seek_hud_sized(const struct tl_timeline *timeline, struct tl_hud_time time, const char *period,
                       const char *hud_label, struct tl_position *position, size_t size, struct tl_error *error);
static inline bool tl_seek_hud(const struct tl_timeline *timeline, struct tl_hud_time time, const char *period,
                               const char *hud_label, struct tl_position *position, struct tl_error *error)
{
    return tl_seek_hud_sized(timeline, time, period, hud_label, position, sizeof *position, error);
}

/* Where tl_map puts its answers. Each that is not NULL has room for one a value. */
struct tl_columns {
    uint8_t *code; /* TL_OK, TL_NOT_RECORDED or TL_AMBIGUOUS. Without an answer, the rest are TL_UNKNOWN, 0 or NULL. */
    int64_t *epoch, *session_us, *frame, *match_us, *logic_us, *utc_us, *recorded_us, *elapsed_us, *hud_us;
    uint8_t *phase;
    bool *paused, *superseded;
    const char **period, **hud_label;
};

/* Seeks each of `values` on one clock, several times as fast as a call for each. `epochs` may be NULL, or have an epoch
 * or TL_ANY_EPOCH for each. A value that is not found is no failure. It fails if the file cannot be read, if the clock
 * is unknown, or if `epochs` comes with another clock than frame or session. */
bool tl_map_sized(const struct tl_timeline *timeline, enum tl_clock clock, const int64_t *values, const int64_t *epochs,
                  size_t count, unsigned flags, const struct tl_columns *columns, size_t size, struct tl_error *error);
static inline bool tl_map(const struct tl_timeline *timeline, enum tl_clock clock, const int64_t *values,
                          const int64_t *epochs, size_t count, unsigned flags, const struct tl_columns *columns,
                          struct tl_error *error)
{
    return tl_map_sized(timeline, clock, values, epochs, count, flags, columns, sizeof *columns, error);
}

/* Totals */

struct tl_durations {
    int64_t match_us; /* The official duration. */
    int64_t played_us;
    int64_t unrecorded_us;
    int64_t superseded_us;
    int64_t paused_us;
    int64_t lobby_us;
    int64_t post_us;
    int64_t recorded_us;
    int64_t logic_us;
    int64_t outage_us;
    int64_t wall_us;
};

void tl_durations_sized(const struct tl_timeline *timeline, struct tl_durations *durations, size_t size);
static inline void tl_durations_of(const struct tl_timeline *timeline, struct tl_durations *durations)
{
    tl_durations_sized(timeline, durations, sizeof *durations);
}

enum tl_outcome { TL_NO_OUTCOME, TL_ENDED, TL_ABANDONED };

struct tl_summary {
    enum tl_phase phase;
    bool paused;
    enum tl_outcome outcome;
    int64_t day; /* Days since 1970-01-01. */
    struct tl_utc start_utc;
    struct tl_utc end_utc;
    int64_t frames;
    int64_t stored;  /* How many records an export has. */
    uint64_t digest; /* Their hash. */
};

void tl_summary_sized(const struct tl_timeline *timeline, struct tl_summary *summary, size_t size);
static inline void tl_summary_of(const struct tl_timeline *timeline, struct tl_summary *summary)
{
    tl_summary_sized(timeline, summary, sizeof *summary);
}

/* Lists. Each calls `visit` for every item, in order. The item and its label last until `visit` returns. */

struct tl_epoch {
    int64_t number;
    struct tl_session_time from;
    struct tl_session_time to;
    int64_t first_frame;
    int64_t last_frame;
    int64_t frames;
};

struct tl_span {
    const char *label;
    int64_t length_us;
    struct tl_position start; /* Its `superseded` is true of the span's inside. */
};

struct tl_mark {
    const char *label;
    struct tl_position at;
};

/* A round, a half or an overtime. It lasts until the next, or the end. */
struct tl_period {
    const char *label;
    int64_t played_us;
    int64_t paused_us;
    int64_t played_logic_us;  /* Its play, counted in frames. TL_UNKNOWN where logic time is. */
    struct tl_position start; /* Last, as in a span and a mark, so that it can grow. */
};

/* The part of a match that falls on one UTC day. */
struct tl_day_share {
    int64_t day; /* Days since 1970-01-01. */
    int64_t played_us;
    int64_t paused_us;
};

void tl_each_epoch(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_epoch *epoch),
                   void *context);
bool tl_each_span(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_span *span),
                  void *context, struct tl_error *error);
bool tl_each_mark(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_mark *mark),
                  void *context, struct tl_error *error);
/* The official ones. */
bool tl_visit_periods(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_period *period),
                      void *context, struct tl_error *error);
/* The library's symbol has another name, so that a program built for an earlier struct fails to load and cannot
 * misread. */
#define tl_each_period tl_visit_periods
/* The pauses in play. One ends where play goes on or a pause brings another label, and not at a restore. */
bool tl_each_pause(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_span *pause),
                   void *context, struct tl_error *error);
bool tl_each_day(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_day_share *share),
                 void *context, struct tl_error *error);
/* The first 100 instants that the query names. */
bool tl_each_candidate(const struct tl_timeline *timeline, struct tl_query query,
                       void (*visit)(void *context, const struct tl_position *position), void *context,
                       struct tl_error *error);
bool tl_each_hud_candidate(const struct tl_timeline *timeline, struct tl_hud_time time, const char *period,
                           const char *hud_label, void (*visit)(void *context, const struct tl_position *position),
                           void *context, struct tl_error *error);
/* The canonical records, each with its session time. */
bool tl_each_record(const struct tl_timeline *timeline, void (*visit)(void *context, const struct tl_record *record),
                    void *context, struct tl_error *error);

/* Corrections. Frames, epochs and anchors are evidence, and stay as they are. Events can be edited. */

struct tl_stored_event {
    int64_t number;      /* From 0. Edits name it by this. */
    enum tl_event event; /* TL_NO_EVENT for a setting of the HUD clock. */
    const char *label;
    struct tl_position at;
};

bool tl_each_event(const struct tl_timeline *timeline,
                   void (*visit)(void *context, const struct tl_stored_event *event), void *context,
                   struct tl_error *error);

enum tl_edit_kind { TL_EDIT_DROP = 1, TL_EDIT_RELABEL, TL_EDIT_MOVE, TL_EDIT_ADD };

struct tl_edit {
    enum tl_edit_kind kind;
    int64_t number;                 /* The event to drop, relabel or move, as it was before any of the edits. */
    const char *label;              /* Its new one, or NULL: for an event none, for a setting that before it. */
    struct tl_instant instant;      /* Where to move it, or to add the record. */
    const struct tl_record *record; /* An event or a HUD setting, with no time, frame, anchor or rate. */
};

/* Makes a new timeline from one whose match is over, with all of the edits or none. An error's `line` is the edit's. */
struct tl_timeline *tl_timeline_correct_sized(const struct tl_timeline *timeline, const struct tl_edit *edits,
                                              size_t size, size_t record_size, size_t count, struct tl_error *error);
static inline struct tl_timeline *tl_timeline_correct(const struct tl_timeline *timeline, const struct tl_edit *edits,
                                                      size_t count, struct tl_error *error)
{
    return tl_timeline_correct_sized(timeline, edits, sizeof *edits, sizeof(struct tl_record), count, error);
}

/* Video. From each point on, a video runs with real time until the next point. The first also reaches back. */

struct tl_video_time {
    int64_t us;
};

struct tl_video_point {
    struct tl_video_time video;
    struct tl_instant instant;
};

struct tl_video;

/* Takes 1 to 1,000 points, in order on both clocks. It maps the timeline as it is now. */
struct tl_video *tl_video_new(const struct tl_timeline *timeline, const struct tl_video_point *points, size_t count,
                              struct tl_error *error);
/* TL_UNKNOWN where the instant is not in the video. */
struct tl_video_time tl_video_time_of(const struct tl_video *video, struct tl_instant instant);
/* Makes the query that finds what the video shows at `time`. `flags` is 0 or TL_SNAP. */
bool tl_by_video(const struct tl_video *video, struct tl_video_time time, unsigned flags, struct tl_query *query,
                 struct tl_error *error);
void tl_video_free(struct tl_video *video);

/* Times as text */

struct tl_text {
    char text[40];
};

/* Reads clock text, such as "12:34.5", "1:02:03", "-1:30" or "90". */
bool tl_parse_clock(const char *text, int64_t *us, struct tl_error *error);
/* Reads RFC 3339 with a zone. */
bool tl_parse_utc(const char *text, struct tl_utc *utc, struct tl_error *error);

/* "32:41.5": cut toward zero after 0 to 6 `decimals`, without trailing zeros. */
struct tl_text tl_format_clock(int64_t us, int decimals);
/* "2026-03-01T23:50:00.000000Z" */
struct tl_text tl_format_utc(struct tl_utc utc);
/* "2026-03-01" */
struct tl_text tl_format_day(int64_t day);

#ifdef __cplusplus
}
#endif

#endif
