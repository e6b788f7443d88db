/* The recorder: what a game server calls to record a match into a .tkl file.
 *
 * Threads: call a recorder from one thread at a time. tl_recorder_pump alone may run beside the others.
 * Only open, pump, close and the two restore_to calls block, allocate or touch the disk. The other calls queue a
 * record.
 *
 * A process with many matches at once makes its recorders from a pool, at the end of this file.
 *
 * Forks: a child never holds the file, its lock or the upload's connection. In a child, a recorder with threads refuses
 * every call with TL_CONFLICT, so open it after fork or daemon. A manual one goes on once its parent has gone.
 */
#ifndef TICKLINE_RECORDER_H
#define TICKLINE_RECORDER_H

#include "tickline/timeline.h"

#ifdef __cplusplus
extern "C" {
#endif

struct tl_recorder;

/* Zero means the default in every field, and a null pointer in all of them. */
struct tl_recorder_options {
    double tick_rate; /* Nominal frames a second. Without one there is no logic time. */

    /* The clocks. They are read only inside the game's own calls. By default they are the system's. */
    struct tl_session_time (*session_clock)(void *context);
    struct tl_utc (*utc_clock)(void *context);
    void *clock_context;

    int flush_ms; /* How often the file is written and synced: 250. */
    bool manual;  /* Start no thread. The game calls tl_recorder_pump. */

    const char *url; /* http://host:port/v1/matches/ID, to upload to about once a second. */
    const char *token;
    const char *ca_file; /* The certificates to trust for HTTPS, in place of the system's. */
    int close_wait_ms;   /* How long closing may wait for the last upload: 5,000. */

    /* An event that comes at most this long after tl_recorder_frame gets that frame's time, so that the frame in which
     * a match starts is its first frame of play. Set it to a tick's length or two, and record each frame before its
     * events.
     */
    int64_t tick_window_us;

    /* The room for what waits to be written, up to 65,536 each: 65,536 frames and 1,024 events, or in a pool 1,024 and
     * 64. A frame takes 16 bytes, and an event about 450. */
    int queue_frames, queue_events;
};

/* Creates the file, or recovers one whose match has not ended: that goes on in a new epoch, paused. */
struct tl_recorder *tl_recorder_open_sized(const char *path, const struct tl_recorder_options *options, size_t size,
                                           struct tl_error *error);
static inline struct tl_recorder *tl_recorder_open(const char *path, const struct tl_recorder_options *options,
                                                   struct tl_error *error)
{
    return tl_recorder_open_sized(path, options, sizeof *options, error);
}

/* Each of these gives TL_OK, or why it recorded nothing. A `label` may be NULL. One that is over 256 bytes is cut, and
 * bytes that are not UTF-8 become U+FFFD. */

/* Call it once a tick. While the counter stands still in a pause, go on calling it with the same frame. */
enum tl_code tl_recorder_frame(struct tl_recorder *recorder, int64_t frame);
enum tl_code tl_recorder_start(struct tl_recorder *recorder, const char *label);
/* A start that turns all before it into lobby: a warm-up, a knife round, a false start. */
enum tl_code tl_recorder_restart(struct tl_recorder *recorder, const char *label);
enum tl_code tl_recorder_pause(struct tl_recorder *recorder, const char *label);
enum tl_code tl_recorder_resume(struct tl_recorder *recorder, const char *label);
/* Sets the match clock. It does not lift a pause. */
enum tl_code tl_recorder_restore(struct tl_recorder *recorder, struct tl_match_time to, const char *label);
/* The same for a backup that knows its frame. `epoch` may be TL_ANY_EPOCH. It pumps first, and so may block. */
enum tl_code tl_recorder_restore_to_frame(struct tl_recorder *recorder, int64_t epoch, int64_t frame,
                                          const char *label);
/* The same for one that knows its round, which then begins again. */
enum tl_code tl_recorder_restore_to_period(struct tl_recorder *recorder, const char *period, const char *label);
/* Begins a round, a half or an overtime. This one needs its label. */
enum tl_code tl_recorder_period(struct tl_recorder *recorder, const char *label);
enum tl_code tl_recorder_mark(struct tl_recorder *recorder, const char *label);
/* What the clock that players see reads now. Call it when that clock is set, or on every tick: it records only what is
 * news. The last three may be 0, for as before. The label has up to 64 bytes.
 */
enum tl_code tl_recorder_hud(struct tl_recorder *recorder, struct tl_hud_time time, enum tl_hud_runs runs,
                             enum tl_hud_by by, const char *label);
enum tl_code tl_recorder_end(struct tl_recorder *recorder, const char *label);
enum tl_code tl_recorder_abandon(struct tl_recorder *recorder, const char *label);
/* Call it when the frame counter starts again. */
enum tl_code tl_recorder_new_epoch(struct tl_recorder *recorder);
enum tl_code tl_recorder_set_tick_rate(struct tl_recorder *recorder, double tick_rate);

/* Sets one of up to 64 tags, such as the map. A name has 1 to 64 bytes and no colon, and a value up to 256 bytes.
 * Once the end of a match that is uploaded has been written, a tag can be added but not changed. */
enum tl_code tl_recorder_tag(struct tl_recorder *recorder, const char *name, const char *value);

/* The server's half of the client clock. tickline_clock.h has the messages. */
struct tl_match_snapshot;
struct tl_time_reply;

/* The session clock: when a request or a claim was received. */
struct tl_instant tl_recorder_now(struct tl_recorder *recorder);
/* The match now. Broadcast one every 200 to 500 ms, and one after each change of state. */
void tl_recorder_match_snapshot(struct tl_recorder *recorder, struct tl_match_snapshot *snapshot);
/* Answers a client's time request. Send the reply at once. */
void tl_recorder_answer(struct tl_recorder *recorder, int64_t request, struct tl_instant received,
                        struct tl_time_reply *reply);

enum tl_disk_state { TL_DISK_OK, TL_DISK_STALLED, TL_DISK_FAILING };
enum tl_upload_state { TL_UPLOAD_OFF, TL_UPLOAD_OK, TL_UPLOAD_RETRYING, TL_UPLOAD_STOPPED };

struct tl_recorder_status {
    bool recovered; /* The file already had records. */
    int64_t epoch;
    int64_t synced;   /* Records that are safe in the file. */
    int64_t uploaded; /* Records that the service has. */
    int64_t dropped_frames;
    int64_t dropped_events;
    enum tl_disk_state disk;
    enum tl_upload_state upload;
    struct tl_error disk_error;   /* While the disk is not OK. */
    struct tl_error upload_error; /* While the upload is retrying or stopped. */
    struct tl_error drop_error;   /* Why the latest record was dropped or refused. */
    int64_t mended_labels;
};

void tl_recorder_status_sized(struct tl_recorder *recorder, struct tl_recorder_status *status, size_t size);
static inline void tl_recorder_status_of(struct tl_recorder *recorder, struct tl_recorder_status *status)
{
    tl_recorder_status_sized(recorder, status, sizeof *status);
}

/* Writes and syncs what is queued. In a manual recorder it also uploads, when that is due. */
bool tl_recorder_pump(struct tl_recorder *recorder, struct tl_error *error);

/* Writes what is left, packs the file, finishes the upload, and frees the recorder whatever the result. It does not end
 * the match. In a pool it returns at once, and leaves all that to the pool.
 */
bool tl_recorder_close(struct tl_recorder *recorder, struct tl_error *error);

/* A pool records many matches into one folder, each as ID.tkl, with five threads and a few descriptors in all. Any
 * thread may call it. It does not survive a fork. */
struct tl_pool;

/* Zero means the default in every field. */
struct tl_pool_options {
    const char *url; /* The service's, as in http://host:port. Without one, nothing is uploaded. */
    const char *token, *ca_file;
    int flush_ms, close_wait_ms; /* As for a recorder. */
    bool manual;                 /* Start no thread. The game calls tl_pool_pump. */
    bool remove_sent;            /* Remove a match's file once the service has it whole. */
    /* Bounds what the service does not have yet. From nine tenths of this on, new matches are refused. At the bound,
     * frames are dropped, and events are still written. By default there is none. Files that were sent are removed to
     * keep the folder within it, and when the disk is nearly full. */
    int64_t most_bytes;
    /* How long a match that was closed or cut off before its end can be opened again: 10 minutes. Then it is abandoned.
     */
    int resume_within_ms;
};

/* Creates the folder, or reads it and goes on to upload what it still owes. This call and closing the pool may block.
 */
struct tl_pool *tl_pool_open_sized(const char *folder, const struct tl_pool_options *options, size_t size,
                                   struct tl_error *error);
static inline struct tl_pool *tl_pool_open(const char *folder, const struct tl_pool_options *options,
                                           struct tl_error *error)
{
    return tl_pool_open_sized(folder, options, sizeof *options, error);
}

/* Begins a match, or goes on with one that has not ended, as tl_recorder_open does. It refuses the id of an earlier
 * match. It waits for neither disk nor network, so their failures show only in the status. The options that a pool has
 * must be zero. */
struct tl_recorder *tl_pool_recorder_sized(struct tl_pool *pool, const char *id,
                                           const struct tl_recorder_options *options, size_t size,
                                           struct tl_error *error);
static inline struct tl_recorder *tl_pool_recorder(struct tl_pool *pool, const char *id,
                                                   const struct tl_recorder_options *options, struct tl_error *error)
{
    return tl_pool_recorder_sized(pool, id, options, sizeof *options, error);
}

struct tl_pool_status {
    int64_t open;    /* Recorders that the game has. */
    int64_t owed;    /* Other matches, that are not yet all written and uploaded. */
    int64_t refused; /* Matches that were not begun, or that the folder or the service will not take. */
    int64_t bytes;   /* In the folder. */
    enum tl_disk_state disk;
    enum tl_upload_state upload;
    struct tl_error disk_error, upload_error; /* While those are not OK. */
    struct tl_error refusal;                  /* The latest, with the match's id. */
    int64_t
        renamed; /* Matches that are uploaded as ID.2, ID.3 and so on, since the service has another under their id. */
};

void tl_pool_status_sized(struct tl_pool *pool, struct tl_pool_status *status, size_t size);
static inline void tl_pool_status_of(struct tl_pool *pool, struct tl_pool_status *status)
{
    tl_pool_status_sized(pool, status, sizeof *status);
}

/* Writes and syncs what all recorders have queued. In a manual pool it also uploads and tidies, when that is due. */
bool tl_pool_pump(struct tl_pool *pool, struct tl_error *error);

/* Closes any recorder that is still open, finishes files and uploads, and frees the pool whatever the result. It fails
 * if something is still owed, or was refused for good. The next pool on the folder sends what it can, as does tickline
 * push. */
bool tl_pool_close(struct tl_pool *pool, struct tl_error *error);

#ifdef __cplusplus
}
#endif

#endif
