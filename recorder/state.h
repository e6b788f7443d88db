/* What recorders and pools are made of. Every recorder is in a pool: tl_recorder_open makes a pool of one, with no
 * folder.
 *
 * A recorder has two sides, joined by a queue that needs no lock. calls.c is the game's side: it reads the clock and
 * queues records. On the other side the pool's writer (writer.h) empties the queue into the file, its sender (sender.h)
 * uploads what is safe there, and its keeper (keeper.h) finishes the matches that are over.
 *
 * What always holds in a pool:
 * - A record leaves its queue only once it is durable, and is uploaded only after that.
 * - A match goes from open to closed and back, and from closed to retired, but never back from there.
 * - An id is used for one match. No file is removed before the service has all of it.
 * - `members_lock` is taken before a `report_lock`, and neither is held during I/O.
 */
#pragma once

#include "client/uploader.h"
#include "recorder/cues.h"
#include "recorder/folder.h"
#include "recorder/spool.h"
#include "system/children.h"
#include "system/threads.h"
#include "tickline/recorder.h"

/* The timeline is on the writer's side, and runs a little behind. This is as much of it as the game's calls need to
 * refuse a record or fill a snapshot at once. Only the game's thread touches it.
 */
struct tl_game_side {
    /* What each frame's call touches comes first, since with a thousand rooms every cache line is a miss. */
    int64_t latest_us;
    int64_t latest_frame; /* TL_UNKNOWN, which is below every frame, if the epoch has none. */
    int64_t next_calendar_check_us;
    int64_t queued_us;       /* The time of the latest record, where the timeline will end this epoch. */
    int64_t state_frame;     /* The frame at the latest state's place, or TL_UNKNOWN until the epoch has one. */
    int64_t frame_us;        /* The time of the latest frame. */
    struct tl_anchor anchor; /* The epoch's latest, by session time. Its UTC is 0 if there is none. */

    int64_t epoch, epochs_left;
    struct tl_state state;        /* The latest. Its `place` is a session time. */
    char label[TL_MAX_LABEL + 1]; /* That state's, if it has one. */
    bool has_label;
    int64_t restores, restarts_left, match_id;
    struct tl_game_cues cues;
    bool hud_is_due; /* An event has come since the HUD clock was last reported, so the next report is kept. */

    int64_t notes_left; /* Under the match's limit. */
    struct tl_refusals dropped;
    int64_t mended_labels;
};

/* What the pool's threads have to tell of a match. */
struct tl_report {
    struct tl_timeline synced;
    int64_t writes, sent_writes; /* How often that has changed, and how many of those changes the service has. */
    struct tl_refusals refused;
    struct tl_error disk_error;
    enum tl_upload_state upload;
    int64_t uploaded;
    struct tl_error upload_error;
};

enum tl_stage {
    TL_OPEN,    /* The game has it. */
    TL_CLOSED,  /* Its queue may still be written, and it may be opened again. */
    TL_RETIRED, /* Its queue is empty for good, and its spool is the keeper's. */
};

struct tl_recorder {
    /* The game's, while it is open. */
    struct tl_recorder_options options;
    unsigned forks; /* tl_fork_count when it was opened. */
    bool recovered;
    struct tl_record_queue queue; /* The writer has its other end. */
    struct tl_game_side game;

    struct tl_pool *pool;
    struct tl_id id;

    /* Under the pool's `members_lock`. */
    enum tl_stage stage;
    int64_t closed_ms;
    atomic_int users;

    /* Under the pool's `write_lock`, until it is retired. */
    struct tl_spool spool;
    bool has_file;
    atomic_bool is_refused; /* The folder has another match under its id, so nothing of it is written. */
    atomic_bool is_behind;  /* Its file may lack what the redo log has, and must be written afresh. */
    int64_t synced_in_log;  /* The keeper's: the number of the log that was current when it last synced the file. */

    /* The sender has several lanes, each a thread. This one has the match now, and alone touches the fields below. */
    atomic_size_t lane;
    struct tl_id upload_id; /* `id`, or ID.N if the service has another match under that. */
    int upload_number;      /* That N, or 0. */
    struct tl_uploader uploader;
    int64_t upload_due_ms;

    struct tl_lock report_lock; /* Nobody holds it during I/O. */
    struct tl_report report;
};

struct tl_member {
    uint64_t id_hash;
    struct tl_recorder *recorder;
};
typedef TL_ARRAY(struct tl_member) tl_members;

struct tl_pool {
    struct tl_pool_options options;
    char *folder; /* NULL in a pool of one. */
    struct tl_path_lock folder_lock;
    unsigned forks;
    struct tl_sender *sender; /* NULL without a URL. */
    struct tl_worker writer, keeper;
    _Atomic int64_t bytes, sent_bytes; /* In the folder, as struct tl_folder_contents counts them. */
    _Atomic int64_t writing_since_ms;  /* 0 between rounds. */

    struct tl_lock members_lock; /* Over the fields after it. The game takes it, so nobody holds it during I/O. */
    tl_members members;
    TL_ARRAY(uint64_t) used;      /* tl_hash_of_id of every id that the folder has had, in order. */
    struct tl_pool_status status; /* Its errors, `refused` and `renamed`. */
    struct tl_error keeper_error, late_refusal;

    struct tl_lock write_lock; /* Held for a round of writes. */
    struct tl_growing_file log;

    /* The keeper's. */
    struct tl_lock keep_lock;
    int64_t log_number, log_began_ms, counted_ms;
    int64_t old_log_bytes; /* 0 once the log before this one is removed. */
    tl_ids waiting;        /* Matches that are over and owed, but not in memory. */
    _Atomic int64_t waiting_count;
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

static inline bool tl_check_pool_not_forked(const struct tl_pool *pool, struct tl_error *error)
{
    return pool->forks == tl_fork_count() ||
           tl_fail(error, TL_CONFLICT, "the pool was opened before a fork; open it after fork or daemon");
}

/* Sets the game's side to where the spool's timeline ends. */
bool tl_recall_match(struct tl_recorder *recorder, struct tl_error *error);
/* Queues the records that begin a new epoch from there. */
bool tl_queue_opening(struct tl_recorder *recorder, struct tl_error *error);
/* Restores to a period, or if that is NULL to a frame. It looks only among the records that have been written, and so
 * does not wait. */
enum tl_code tl_restore_to_synced(struct tl_recorder *recorder, const char *period, int64_t epoch, int64_t frame,
                                  const char *label);
/* Queues a restore and then, at the same instant, the period that it begins again. That may be NULL. */
enum tl_code tl_queue_restore(struct tl_recorder *recorder, struct tl_match_time to, const char *label,
                              const char *period);
