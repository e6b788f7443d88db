/* What a recorder is made of. It has two sides, joined by a queue that needs no lock. calls.c is the game's side: it
 * reads the clock and queues records. recorder.c is the writer's: it opens the file, empties the queue into it, and
 * closes.
 */
#pragma once

#include "recorder/cues.h"
#include "recorder/spool.h"
#include "system/children.h"
#include "system/threads.h"
#include "tickline/recorder.h"

/* The timeline is on the writer's side, and runs a little behind. This is as much of it as the game's calls need to
 * refuse a record or fill a snapshot at once. Only the game's thread touches it.
 */
struct tl_game_side {
    int64_t epoch;
    int64_t epochs_left;
    int64_t latest_us;
    int64_t latest_frame;    /* TL_UNKNOWN, which is below every frame, if the epoch has none. */
    struct tl_anchor anchor; /* The epoch's latest, by session time. Its UTC is 0 if there is none. */
    int64_t next_calendar_check_us;
    struct tl_state state;        /* The latest. Its `place` is a session time. */
    char label[TL_MAX_LABEL + 1]; /* That state's, if it has one. */
    bool has_label;
    int64_t queued_us;   /* The time of the latest record, where the timeline will end this epoch. */
    int64_t state_frame; /* The frame at that state's place, or TL_UNKNOWN until the epoch has one. */
    int64_t frame_us;    /* The time of the latest frame. */
    int64_t restores, restarts_left, match_id;
    struct tl_game_cues cues;
    bool hud_is_due; /* An event has come since the HUD clock was last reported, so the next report is kept. */

    int64_t notes_left; /* Under the match's limit. */
    struct tl_refusals dropped;
    int64_t mended_labels;
};

/* What the writer has to tell, under `report_lock`, which nobody holds during I/O. */
struct tl_report {
    int64_t synced;
    struct tl_refusals refused;
    struct tl_error disk_error;
    int64_t writing_since_ms; /* 0 between writes. */
};

struct tl_recorder {
    struct tl_recorder_options options;
    struct tl_game_side game;
    bool recovered;
    unsigned forks; /* tl_fork_count when it was opened. */

    struct tl_lock spool_lock; /* Guards `spool`, and the writer's end of the queue. It is held during I/O. */
    struct tl_spool spool;
    struct tl_worker writer;

    struct tl_lock report_lock;
    struct tl_report report;
    struct tl_live_upload *upload;

    struct tl_record_queue queue;
};

/* A forked child has none of the recorder's threads, and they may have stopped in the middle of anything. There it does
 * nothing but refuse.
 */
static inline bool tl_check_not_forked(const struct tl_recorder *recorder, struct tl_error *error)
{
    return recorder->forks == tl_fork_count() || recorder->options.manual ||
           tl_fail(error, TL_CONFLICT,
                   "the recorder was opened before a fork, which its threads do not survive; open it after fork or "
                   "daemon, or set `manual`");
}

/* Queues the records that begin this recorder's epoch, after those that the spool has. */
bool tl_queue_opening(struct tl_recorder *recorder, struct tl_error *error);
/* Queues a restore and then, at the same instant, the period that it begins again. That may be NULL. */
enum tl_code tl_queue_restore(struct tl_recorder *recorder, struct tl_match_time to, const char *label,
                              const char *period);
