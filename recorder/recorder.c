#include <stdlib.h>
#include <string.h>

#include "base/sized.h"
#include "base/utf8.h"
#include "recorder/live_upload.h"
#include "recorder/state.h"
#include "system/clocks.h"
#include "timeline/ingest/restore.h"
#include "timeline/ingest/rules.h"

enum { USUAL_FLUSH_MS = 250, USUAL_CLOSE_WAIT_MS = 5000, STALLED_AFTER_MS = 1000 };

/* `error` is never NULL here. */
static bool write_queue(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_report *report = &recorder->report;
    tl_lock(&recorder->spool_lock);
    tl_lock(&recorder->report_lock);
    report->writing_since_ms = tl_system_ms();
    tl_unlock(&recorder->report_lock);

    bool ok = tl_spool_write(&recorder->spool, &recorder->queue, error);
    struct tl_summary summary;
    tl_summary_of(&recorder->spool.timeline, &summary);
    if (recorder->upload != NULL)
        tl_live_upload_offer(recorder->upload, &recorder->spool.timeline);

    tl_lock(&recorder->report_lock);
    *report = (struct tl_report){summary.stored, recorder->spool.refused, ok ? (struct tl_error){0} : *error, 0};
    tl_unlock(&recorder->report_lock);
    tl_unlock(&recorder->spool_lock);
    return ok;
}

static int64_t run_writer(void *context)
{
    struct tl_recorder *recorder = context;
    struct tl_error error;
    int64_t began_ms = tl_system_ms();
    write_queue(recorder, &error);
    return recorder->options.flush_ms - (tl_system_ms() - began_ms);
}

bool tl_recorder_pump(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_error unused;
    bool ok = tl_check_not_forked(recorder, error) && write_queue(recorder, error != NULL ? error : &unused);
    /* A forked child that has not taken the file over leaves the upload to its parent too. */
    if (recorder->options.manual && recorder->upload != NULL && recorder->spool.forks == tl_fork_count())
        tl_live_upload_pump(recorder->upload);
    return ok;
}

/* Finds a restore's target: by period if that is not NULL, and otherwise by frame. It is done here and not by the
 * writer, so that the game learns at once if the target is refused.
 */
static enum tl_code restore_to(struct tl_recorder *recorder, const char *period, int64_t epoch, int64_t frame,
                               const char *label)
{
    struct tl_refusals *dropped = &recorder->game.dropped;
    const struct tl_timeline *timeline = &recorder->spool.timeline;
    struct tl_match_time to;
    bool found = tl_check_not_forked(recorder, &dropped->latest);
    if (found) {
        write_queue(recorder, &(struct tl_error){0});
        tl_lock(&recorder->spool_lock);
        found = period != NULL ? tl_match_time_of_period(timeline, period, &to, &dropped->latest)
                               : tl_match_time_of_frame(timeline, epoch, frame, &to, &dropped->latest);
        tl_unlock(&recorder->spool_lock);
    }
    dropped->events += !found;
    return found ? tl_queue_restore(recorder, to, label, period) : dropped->latest.code;
}

enum tl_code tl_recorder_restore_to_frame(struct tl_recorder *recorder, int64_t epoch, int64_t frame, const char *label)
{
    return restore_to(recorder, NULL, epoch, frame, label);
}

enum tl_code tl_recorder_restore_to_period(struct tl_recorder *recorder, const char *period, const char *label)
{
    char mended[TL_MAX_LABEL + 1];
    tl_mend_text(period != NULL ? period : "", mended, sizeof mended);
    return restore_to(recorder, mended, 0, 0, label);
}

static void free_recorder(struct tl_recorder *recorder)
{
    tl_worker_stop(&recorder->writer);
    tl_live_upload_free(recorder->upload);
    tl_spool_release(&recorder->spool);
    free(recorder);
}

static bool fill_in_options(struct tl_recorder_options *options, struct tl_error *error)
{
    if (options->flush_ms < 0 || options->close_wait_ms < 0)
        return tl_fail(error, TL_BAD_REQUEST,
                       "flush_ms or close_wait_ms is negative; give milliseconds, or 0 for the default");
    if (options->tick_window_us < 0)
        return tl_fail(error, TL_BAD_REQUEST, "tick_window_us is negative; give a tick's length or two, or 0 for none");
    if (options->flush_ms == 0)
        options->flush_ms = USUAL_FLUSH_MS;
    if (options->close_wait_ms == 0)
        options->close_wait_ms = USUAL_CLOSE_WAIT_MS;
    if (options->session_clock == NULL)
        options->session_clock = tl_system_session_clock;
    if (options->utc_clock == NULL)
        options->utc_clock = tl_system_utc_clock;
    struct tl_record rate = {.has = TL_HAS_TICK_RATE, .tick_rate = options->tick_rate};
    return options->tick_rate == 0 || tl_check_record(&rate, error);
}

static bool begin(struct tl_recorder *recorder, const char *path, struct tl_error *error)
{
    const struct tl_recorder_options *options = &recorder->options;
    if (!fill_in_options(&recorder->options, error))
        return false;
    if (options->url != NULL) {
        recorder->upload = tl_live_upload_new(options, error);
        if (recorder->upload == NULL)
            return false;
    }
    return tl_spool_open(&recorder->spool, path, error) && tl_queue_opening(recorder, error) &&
           write_queue(recorder, error) &&
           (options->manual || (tl_worker_start(&recorder->writer, run_writer, recorder, error) &&
                                (recorder->upload == NULL || tl_live_upload_start(recorder->upload, error))));
}

struct tl_recorder *tl_recorder_open_sized(const char *path, const struct tl_recorder_options *options, size_t size,
                                           struct tl_error *error)
{
    struct tl_error unused;
    struct tl_recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    /* Touched now, so that no frame pays for a page fault. */
    memset(recorder->queue.frames, 0xFF, sizeof recorder->queue.frames);
    if (options != NULL)
        tl_copy_sized(&recorder->options, sizeof recorder->options, options, size);
    recorder->spool.file = TL_NO_FILE;
    recorder->forks = tl_fork_count();
    tl_lock_init(&recorder->spool_lock);
    tl_lock_init(&recorder->report_lock);
    if (begin(recorder, path, error != NULL ? error : &unused))
        return recorder;
    free_recorder(recorder);
    return NULL;
}

void tl_recorder_status_sized(struct tl_recorder *recorder, struct tl_recorder_status *status, size_t size)
{
    const struct tl_refusals *dropped = &recorder->game.dropped;
    struct tl_report report = {0};
    bool is_ours = tl_check_not_forked(recorder, &report.disk_error);
    if (is_ours) {
        tl_lock(&recorder->report_lock);
        report = recorder->report;
        tl_unlock(&recorder->report_lock);
    }
    struct tl_recorder_status all = {
        .recovered = recorder->recovered,
        .epoch = recorder->game.epoch,
        .synced = report.synced,
        .dropped_frames = dropped->frames + report.refused.frames,
        .dropped_events = dropped->events + report.refused.events,
        .disk = report.disk_error.code == TL_OK ? TL_DISK_OK : TL_DISK_FAILING,
        .disk_error = report.disk_error,
        .mended_labels = recorder->game.mended_labels,
        .drop_error = report.refused.latest.code != TL_OK ? report.refused.latest : dropped->latest,
    };
    if (report.writing_since_ms != 0 && tl_system_ms() - report.writing_since_ms > STALLED_AFTER_MS) {
        all.disk = TL_DISK_STALLED;
        tl_error_set(&all.disk_error, TL_UNAVAILABLE, "a write has taken over a second; check the disk");
    }
    if (is_ours && recorder->upload != NULL)
        tl_live_upload_status(recorder->upload, &all);
    tl_copy_sized(status, size, &all, sizeof all);
}

bool tl_recorder_close(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_error unused;
    if (recorder == NULL)
        return true;
    if (!tl_check_not_forked(recorder, error))
        return false;
    tl_worker_stop(&recorder->writer);
    bool ok = write_queue(recorder, error != NULL ? error : &unused) && tl_spool_pack(&recorder->spool, error);
    if (recorder->upload != NULL && recorder->spool.forks == tl_fork_count())
        ok &= tl_live_upload_finish(recorder->upload, recorder->options.close_wait_ms, ok ? error : NULL);
    free_recorder(recorder);
    return ok;
}
