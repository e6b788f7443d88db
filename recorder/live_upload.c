#include "recorder/live_upload.h"

#include <stdlib.h>

#include "base/error.h"
#include "client/uploader.h"
#include "system/clocks.h"
#include "system/threads.h"

enum { INTERVAL_MS = 1000 };

struct tl_live_upload {
    struct tl_uploader uploader;
    struct tl_worker worker;
    int64_t due_ms;

    struct tl_lock lock; /* Over what follows. Nobody holds it during I/O. */
    struct tl_timeline synced;
    enum tl_upload_state state;
    int64_t uploaded;
    struct tl_error error;
};

struct tl_live_upload *tl_live_upload_new(const struct tl_recorder_options *options, struct tl_error *error)
{
    struct tl_live_upload *upload = calloc(1, sizeof *upload);
    if (upload == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    tl_lock_init(&upload->lock);
    upload->synced = tl_timeline_empty();
    upload->state = TL_UPLOAD_OK;
    if (tl_uploader_open(&upload->uploader, options->url, (struct tl_credentials){options->token, options->ca_file},
                         error))
        return upload;
    tl_live_upload_free(upload);
    return NULL;
}

static enum tl_progress step(struct tl_live_upload *upload)
{
    if (upload->state == TL_UPLOAD_STOPPED)
        return TL_GAVE_UP;
    struct tl_error error = {0};
    tl_lock(&upload->lock);
    struct tl_timeline synced = tl_timeline_copy(&upload->synced);
    tl_unlock(&upload->lock);
    enum tl_progress progress = tl_uploader_step(&upload->uploader, &synced, &error);
    tl_timeline_release(&synced);

    tl_lock(&upload->lock);
    upload->state = progress == TL_GAVE_UP  ? TL_UPLOAD_STOPPED
                    : progress == TL_FAILED ? TL_UPLOAD_RETRYING
                                            : TL_UPLOAD_OK;
    upload->uploaded = upload->uploader.held.stored;
    upload->error = error;
    tl_unlock(&upload->lock);
    return progress;
}

static int64_t run(void *context)
{
    struct tl_live_upload *upload = context;
    enum tl_progress progress = step(upload);
    return progress == TL_MORE_TO_SEND ? 0
           : progress == TL_FAILED     ? tl_uploader_backoff_ms(&upload->uploader)
                                       : INTERVAL_MS;
}

bool tl_live_upload_start(struct tl_live_upload *upload, struct tl_error *error)
{
    return tl_worker_start(&upload->worker, run, upload, error);
}

void tl_live_upload_pump(struct tl_live_upload *upload)
{
    if (tl_system_ms() >= upload->due_ms) {
        int64_t wait_ms = run(upload);
        upload->due_ms = tl_system_ms() + wait_ms;
    }
}

void tl_live_upload_offer(struct tl_live_upload *upload, const struct tl_timeline *synced)
{
    struct tl_timeline copy = tl_timeline_copy(synced);
    tl_lock(&upload->lock);
    tl_timeline_adopt(&upload->synced, &copy, true);
    tl_unlock(&upload->lock);
}

void tl_live_upload_status(struct tl_live_upload *upload, struct tl_recorder_status *status)
{
    tl_lock(&upload->lock);
    status->upload = upload->state;
    status->uploaded = upload->uploaded;
    status->upload_error = upload->error;
    tl_unlock(&upload->lock);
}

bool tl_live_upload_finish(struct tl_live_upload *upload, int64_t wait_ms, struct tl_error *error)
{
    int64_t deadline_ms = tl_system_ms() + wait_ms;
    upload->uploader.client.deadline_ms = deadline_ms;
    tl_worker_stop(&upload->worker);
    upload->uploader.failures = 0;
    enum tl_progress progress;
    while ((progress = step(upload)) == TL_MORE_TO_SEND || progress == TL_FAILED) {
        int64_t backoff_ms = progress == TL_FAILED ? tl_uploader_backoff_ms(&upload->uploader) : 0;
        if (tl_system_ms() + backoff_ms >= deadline_ms)
            break;
        tl_sleep_ms(backoff_ms);
    }
    if (progress == TL_MORE_TO_SEND)
        tl_error_set(&upload->error, TL_UNAVAILABLE, "time ran out");
    return progress == TL_CAUGHT_UP ||
           tl_fail(error, upload->error.code,
                   "the file is whole, but its upload is not, so send it with tickline push: %s", upload->error.detail);
}

void tl_live_upload_free(struct tl_live_upload *upload)
{
    if (upload == NULL)
        return;
    tl_worker_stop(&upload->worker);
    tl_uploader_close(&upload->uploader);
    tl_timeline_release(&upload->synced);
    free(upload);
}
