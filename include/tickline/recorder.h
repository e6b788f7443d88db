/* The recorder: what a game server calls to record a match into a .tkl file.
 *
 * Threads: call a recorder from one thread at a time. tl_recorder_pump alone may run beside the others.
 * Only open, pump, close and the two restore_to calls block, allocate or touch the disk. The other calls queue a
 * record.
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
};

/* Creates the file, or recovers one whose match has not ended: that goes on in a new epoch, paused. */
#define tl_recorder_open(path, options, error) tl_recorder_open_sized(path, options, sizeof *(options), error)
struct tl_recorder *tl_recorder_open_sized(const char *path, const struct tl_recorder_options *options, size_t size,
                                           struct tl_error *error);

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

/* The server's half of the client clock. tickline_clock.h has the messages. */
struct tl_snapshot;
struct tl_match_snapshot;
struct tl_time_reply;

/* The session clock: when a request or a claim was received. */
struct tl_instant tl_recorder_now(struct tl_recorder *recorder);
/* The match now. Broadcast one every 200 to 500 ms, and one after each change of state. */
void tl_recorder_snapshot(struct tl_recorder *recorder, struct tl_snapshot *snapshot);
/* The same with the match's identity, its phase, its period and the HUD clock. */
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

#define tl_recorder_status_of(recorder, status) tl_recorder_status_sized(recorder, status, sizeof *(status))
void tl_recorder_status_sized(struct tl_recorder *recorder, struct tl_recorder_status *status, size_t size);

/* Writes and syncs what is queued. In a manual recorder it also uploads, when that is due. */
bool tl_recorder_pump(struct tl_recorder *recorder, struct tl_error *error);

/* Writes what is left, packs the file, finishes the upload, and frees the recorder whatever the result. It does not end
 * the match.
 */
bool tl_recorder_close(struct tl_recorder *recorder, struct tl_error *error);

#ifdef __cplusplus
}
#endif

#endif
