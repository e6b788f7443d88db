/* The client clock: estimates a game server's clock, bounds its own error, and drives a match timer.
 *
 * Drop this file and tickline_clock.c into a game. They need no library, allocate nothing and read no clock: the game
 * hands in every time, and carries the messages over any transport. Call a clock from one thread at a time.
 * Times are whole microseconds within +-(2^53 - 1).
 */
#ifndef TICKLINE_CLOCK_H
#define TICKLINE_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* tickline/timeline.h has these too. */
#ifndef TL_UNKNOWN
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
struct tl_local_time {
    int64_t us; /* This machine's monotonic clock. */
};
struct tl_server_time {
    int64_t us; /* The server's session clock. */
};
struct tl_input_time {
    int64_t us; /* Server time plus a lead: when an input sent now will be used. */
};
struct tl_display_time {
    int64_t us; /* Server time less a lag: the moment that is drawn. */
};

/* The server's messages. Their fields are fixed. */

struct tl_time_reply {
    int64_t request;
    int64_t epoch;
    struct tl_server_time received, sent;
};

/* The part of a snapshot that the match timer needs. */
struct tl_snapshot {
    int64_t epoch;
    struct tl_server_time server;
    int64_t frame; /* TL_UNKNOWN before the epoch's first. */
    struct tl_match_time match;
    int64_t restores;
    bool paused; /* The match clock stands still: also before the start and after the end. */
};

struct tl_match_snapshot {
    struct tl_snapshot snapshot;
    int64_t match_id; /* The same for as long as the match lasts, also across a crash. It may be TL_UNKNOWN. */
    enum tl_phase phase;
    struct tl_hud_time hud; /* TL_UNKNOWN if there is no reading. */
    enum tl_hud_runs hud_runs;
    bool hud_paused;     /* It stands still whichever way it runs: in a pause, and after the end. */
    int64_t hud_setting; /* Changes when the HUD clock is set. */
    char hud_label[TL_MAX_HUD_LABEL + 1], period[256 + 1]; /* Empty if there is none. */
};

struct tl_client_clock;

/* Room for a clock, anywhere. It needs no freeing. */
struct tl_clock_memory {
    int64_t opaque[1024];
};

struct tl_client_clock *tl_clock_init(struct tl_clock_memory *memory);
/* Both are 0 at first. */
void tl_clock_set_margins(struct tl_client_clock *clock, int64_t lead_us, int64_t lag_us);

/* A time request has just left. Use each number once. */
void tl_clock_sent(struct tl_client_clock *clock, struct tl_local_time now, int64_t request);
/* These two are false for a message that is stale, repeated or impossible, which then moves nothing. */
bool tl_clock_reply(struct tl_client_clock *clock, struct tl_local_time now, struct tl_time_reply reply);
bool tl_clock_match_snapshot(struct tl_client_clock *clock, struct tl_local_time now,
                             const struct tl_match_snapshot *snapshot);
/* Call it on a reconnect, a change of network or a suspend. */
void tl_clock_reset(struct tl_client_clock *clock, struct tl_local_time now);

/* What is not known yet is TL_UNKNOWN. An offset is server time less local time. */
struct tl_clock_reading {
    struct tl_local_time local;
    int64_t epoch;
    bool synced;
    int64_t rejected; /* Replies, since the start. */
    int64_t steps;    /* When this rises, server time has jumped: clear your buffers. */

    int64_t raw_us, delay_us; /* The latest sample's offset and round trip. */
    int64_t spread_us;        /* The range of the last 8 raw offsets. It is no limit on the error. */
    int64_t filtered_us;      /* The best estimate. */
    int64_t applied_us;       /* The offset in use. */
    int64_t bound_us;         /* Covers server time's error, if the rates differ by at most 200 ppm. */
    struct tl_server_time server;
    struct tl_input_time input;
    struct tl_display_time display;

    struct tl_match_time match; /* The timer. */
    int64_t frame;              /* The latest snapshot's. */
    int64_t snapshot_age_us;

    /* From the latest tl_match_snapshot. The labels are NULL if there are none, and last until the next snapshot. */
    int64_t match_id;
    enum tl_phase phase;
    const char *period, *hud_label;
    struct tl_hud_time hud; /* The HUD's timer. */
    enum tl_hud_runs hud_runs;
};

/* Call it once in each frame that is drawn. */
void tl_clock_draw_sized(struct tl_client_clock *clock, struct tl_local_time now, struct tl_clock_reading *reading,
                         size_t size);
static inline void tl_clock_draw(struct tl_client_clock *clock, struct tl_local_time now,
                                 struct tl_clock_reading *reading)
{
    tl_clock_draw_sized(clock, now, reading, sizeof *reading);
}

#ifdef __cplusplus
}
#endif

#endif
