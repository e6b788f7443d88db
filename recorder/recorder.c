/* A recorder's life, on its own or in a pool, and its calls that may block. */
#include <assert.h>

#include "base/sized.h"
#include "base/utf8.h"
#include "recorder/members.h"
#include "recorder/pool.h"
#include "recorder/sender.h"
#include "recorder/writer.h"
#include "system/clocks.h"
#include "timeline/ingest/restore.h"
#include "timeline/ingest/rules.h"

static bool read_options(const struct tl_recorder_options *given, size_t size, struct tl_recorder_options *options,
                         struct tl_error *error)
{
    *options = (struct tl_recorder_options){0};
    if (given != NULL)
        tl_copy_sized(options, sizeof *options, given, size);
    if (options->tick_window_us < 0)
        return tl_fail(error, TL_BAD_REQUEST, "tick_window_us is negative; give a tick's length or two, or 0 for none");
    if (tl_min(options->queue_frames, options->queue_events) < 0 ||
        tl_max(options->queue_frames, options->queue_events) > TL_QUEUED_FRAMES)
        return tl_fail(error, TL_BAD_REQUEST,
                       "queue_frames or queue_events is out of range; give up to 65,536, or 0 for the default");
    if (options->session_clock == NULL)
        options->session_clock = tl_system_session_clock;
    if (options->utc_clock == NULL)
        options->utc_clock = tl_system_utc_clock;
    struct tl_record rate = {.has = TL_HAS_TICK_RATE, .tick_rate = options->tick_rate};
    return options->tick_rate == 0 || tl_check_record(&rate, error);
}

/* On its own */

static struct tl_recorder *begin_alone(struct tl_pool *pool, const char *path,
                                       const struct tl_recorder_options *options, struct tl_error *error)
{
    struct tl_recorder *recorder = tl_member_new(pool, "", tl_disk_absolute(path, error), options, error);
    bool ok = recorder != NULL && tl_members_admit(pool, recorder, error) &&
              (tl_spool_hold(&recorder->spool, error) || tl_fail_within(error, "%s", path)) &&
              tl_recall_match(recorder, error) && tl_queue_opening(recorder, error) &&
              tl_write_round(pool, NULL, error) && tl_pool_start(pool, error);
    return ok ? recorder : NULL;
}

struct tl_recorder *tl_recorder_open_sized(const char *path, const struct tl_recorder_options *options, size_t size,
                                           struct tl_error *error)
{
    struct tl_error unused;
    struct tl_recorder_options all;
    error = error != NULL ? error : &unused;
    if (!read_options(options, size, &all, error))
        return NULL;
    struct tl_pool *pool = tl_pool_new(
        NULL, (struct tl_pool_options){all.url, all.token, all.ca_file, all.flush_ms, all.close_wait_ms, all.manual},
        error);
    struct tl_recorder *recorder = pool != NULL ? begin_alone(pool, path, &all, error) : NULL;
    if (pool != NULL && recorder == NULL)
        tl_pool_free(pool);
    return recorder;
}

/* A forked child that has not taken the file over leaves the upload to its parent too. */
static bool uploads_here(const struct tl_recorder *recorder)
{
    return recorder->pool->sender != NULL && recorder->spool.forks == tl_fork_count();
}

static bool finish_upload(struct tl_recorder *recorder, struct tl_error *error)
{
    const struct tl_error *cause = &recorder->report.upload_error;
    return (tl_pool_send_rest(recorder->pool) && cause->code == TL_OK) ||
           tl_fail(error, cause->code != TL_OK ? cause->code : TL_UNAVAILABLE,
                   "the file is whole, but its upload is not, so send it with tickline push: %s",
                   cause->code != TL_OK ? cause->detail : "time ran out");
}

static bool close_alone(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_pool *pool = recorder->pool;
    tl_worker_stop(&pool->writer);
    bool ok = tl_write_round(pool, NULL, error) && tl_spool_pack(&recorder->spool, error);
    if (uploads_here(recorder))
        ok &= finish_upload(recorder, ok ? error : NULL);
    tl_pool_free(pool);
    return ok;
}

/* In a pool */

static bool check_new_match(const struct tl_pool *pool, const char *id, const struct tl_recorder_options *options,
                            struct tl_error *error)
{
    if (options->url != NULL || options->token != NULL || options->ca_file != NULL || options->manual ||
        options->flush_ms != 0 || options->close_wait_ms != 0)
        return tl_fail(error, TL_BAD_REQUEST,
                       "url, token, ca_file, manual, flush_ms and close_wait_ms are the pool's; set them there");
    return tl_check_pool_not_forked(pool, error) && tl_check_id(tl_slice_of(id != NULL ? id : ""), "match id", error);
}

static bool check_can_go_on(const struct tl_recorder *recorder, struct tl_error *error)
{
    if (recorder->stage == TL_OPEN)
        return tl_fail(error, TL_CONFLICT, "a recorder has this match open; close that, or use another id");
    if (recorder->game.state.phase == TL_POST)
        return tl_fail(error, TL_MATCH_ENDED, "the match has ended; give the next one another id");
    return recorder->stage == TL_CLOSED ||
           tl_fail(error, TL_CONFLICT, "the match was left too long ago to go on; use another id");
}

/* Gives `fresh`, or the match that the pool has under its id. */
static struct tl_recorder *join(struct tl_pool *pool, struct tl_recorder *fresh, struct tl_error *error)
{
    tl_lock(&pool->members_lock);
    struct tl_recorder *known = tl_members_find(pool, fresh->id.text);
    bool ok = known != NULL ? check_can_go_on(known, error)
                            : tl_check_folder_room(pool, 9, error) && tl_members_claim(pool, fresh->id.text, error) &&
                                  tl_members_add(pool, fresh, error);
    if (ok && known != NULL) {
        known->stage = TL_OPEN;
        known->options = fresh->options;
    }
    tl_unlock(&pool->members_lock);
    if (!ok || known != NULL)
        tl_member_release(fresh);
    return !ok ? NULL : known != NULL ? known : fresh;
}

static void leave(struct tl_recorder *recorder)
{
    struct tl_pool *pool = recorder->pool;
    tl_lock(&pool->members_lock);
    assert(recorder->stage != TL_RETIRED);
    recorder->stage = TL_CLOSED;
    recorder->closed_ms = tl_system_ms();
    tl_unlock(&pool->members_lock);
}

static struct tl_recorder *begin_in(struct tl_pool *pool, const char *id, const struct tl_recorder_options *options,
                                    struct tl_error *error)
{
    struct tl_recorder *recorder = tl_member_new(pool, id, tl_path_of_match(pool->folder, id, error), options, error);
    if (recorder == NULL)
        return NULL;
    tl_recall_match(recorder, NULL);
    /* A new id is most likely new to the service too. If it is not, `seq` finds that out. */
    recorder->uploader.in_step = true;
    recorder = join(pool, recorder, error);
    if (recorder == NULL || tl_queue_opening(recorder, error))
        return recorder;
    leave(recorder);
    return NULL;
}

struct tl_recorder *tl_pool_recorder_sized(struct tl_pool *pool, const char *id,
                                           const struct tl_recorder_options *options, size_t size,
                                           struct tl_error *error)
{
    struct tl_error unused;
    struct tl_recorder_options all;
    error = error != NULL ? error : &unused;
    if (!read_options(options, size, &all, error) || !check_new_match(pool, id, &all, error))
        return NULL;
    struct tl_recorder *recorder = begin_in(pool, id, &all, error);
    if (recorder == NULL)
        tl_note_refusal(pool, id, error);
    return recorder;
}

/* Either */

bool tl_recorder_close(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_error unused;
    if (recorder == NULL || !tl_check_not_forked(recorder, error))
        return recorder == NULL;
    if (recorder->pool->folder == NULL)
        return close_alone(recorder, error != NULL ? error : &unused);
    leave(recorder);
    return true;
}

bool tl_recorder_pump(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_error unused;
    bool ok = tl_check_not_forked(recorder, error) &&
              tl_write_round(recorder->pool, recorder, error != NULL ? error : &unused);
    if (recorder->options.manual && uploads_here(recorder))
        tl_sender_pump(recorder->pool->sender);
    return ok &&
           (!recorder->is_refused || tl_fail(error, TL_CONFLICT, "the match is not recorded; its status says why"));
}

static struct tl_report report_of(struct tl_recorder *recorder)
{
    tl_lock(&recorder->report_lock);
    struct tl_report report = recorder->report;
    report.synced = tl_timeline_copy(&report.synced);
    tl_unlock(&recorder->report_lock);
    return report;
}

/* The target is found here and not by the writer, so that the game learns at once if it is refused. */
enum tl_code tl_restore_to_synced(struct tl_recorder *recorder, const char *period, int64_t epoch, int64_t frame,
                                  const char *label)
{
    struct tl_refusals *dropped = &recorder->game.dropped;
    char mended[TL_MAX_LABEL + 1];
    tl_mend_text(period != NULL ? period : "", mended, sizeof mended);
    struct tl_timeline timeline = report_of(recorder).synced;
    struct tl_match_time to;
    bool found = period != NULL ? tl_match_time_of_period(&timeline, mended, &to, &dropped->latest)
                                : tl_match_time_of_frame(&timeline, epoch, frame, &to, &dropped->latest);
    tl_timeline_release(&timeline);
    dropped->events += !found;
    return found ? tl_queue_restore(recorder, to, label, period != NULL ? mended : NULL) : dropped->latest.code;
}

static enum tl_code restore_to(struct tl_recorder *recorder, const char *period, int64_t epoch, int64_t frame,
                               const char *label)
{
    struct tl_refusals *dropped = &recorder->game.dropped;
    if (!tl_check_not_forked(recorder, &dropped->latest)) {
        dropped->events++;
        return dropped->latest.code;
    }
    tl_write_round(recorder->pool, recorder, &(struct tl_error){0});
    return tl_restore_to_synced(recorder, period, epoch, frame, label);
}

enum tl_code tl_recorder_restore_to_frame(struct tl_recorder *recorder, int64_t epoch, int64_t frame, const char *label)
{
    return restore_to(recorder, NULL, epoch, frame, label);
}

enum tl_code tl_recorder_restore_to_period(struct tl_recorder *recorder, const char *period, const char *label)
{
    return restore_to(recorder, period != NULL ? period : "", 0, 0, label);
}

void tl_recorder_status_sized(struct tl_recorder *recorder, struct tl_recorder_status *status, size_t size)
{
    const struct tl_refusals *dropped = &recorder->game.dropped;
    struct tl_report report = {tl_timeline_empty()};
    struct tl_summary synced;
    bool is_ours = tl_check_not_forked(recorder, &report.disk_error);
    if (is_ours)
        report = report_of(recorder);
    tl_summary_of(&report.synced, &synced);
    tl_timeline_release(&report.synced);

    struct tl_recorder_status all = {
        .recovered = recorder->recovered,
        .epoch = recorder->game.epoch,
        .synced = synced.stored,
        .uploaded = report.uploaded,
        .dropped_frames = dropped->frames + report.refused.frames,
        .dropped_events = dropped->events + report.refused.events,
        .upload = report.upload,
        .disk_error = report.disk_error,
        .upload_error = report.upload_error,
        .mended_labels = recorder->game.mended_labels,
        .drop_error = report.refused.latest.code != TL_OK ? report.refused.latest : dropped->latest,
    };
    all.disk = is_ours ? tl_disk_state_of(recorder->pool, &all.disk_error) : TL_DISK_FAILING;
    tl_copy_sized(status, size, &all, sizeof all);
}
