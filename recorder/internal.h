/* A recorder has two halves: stamp.c runs in the game's calls, and recorder.c opens, writes and closes. */
#pragma once

#include "recorder/spool.h"
#include "recorder/system.h"
#include "tickline/recorder.h"
#include "timeline/children.h"

/* Only the game's thread touches this. */
struct tl_stamper {
    int64_t epoch;
    int64_t epochs_left;
    int64_t latest_us;
    int64_t latest_frame;    /* TL_UNKNOWN, which is below every frame, if the epoch has none. */
    struct tl_anchor anchor; /* The epoch's latest, by session time. Its UTC is 0 if there is none. */
    int64_t next_calendar_check_us;
    bool started, ended, paused;
    int64_t match_us, match_at_us; /* What the match clock read, and when. */
    int64_t queued_us;             /* The time of the latest record, where the timeline will end this epoch. */
    int64_t restores;
    uint64_t pause_label; /* Its hash. */
    double tick_rate;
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
    struct tl_stamper stamper;
    bool recovered;
    unsigned forks; /* tl_fork_count when it was opened. */

    struct tl_lock spool_lock;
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
bool tl_stamp_opening(struct tl_recorder *recorder, struct tl_error *error);
