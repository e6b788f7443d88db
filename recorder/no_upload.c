/* A recorder without libcurl. No upload is ever made, so only the first and the last of these are ever called. */
#include "base/error.h"
#include "recorder/live_upload.h"
#include "tickline/recorder.h"
#include "timeline/model/model.h"

struct tl_live_upload *tl_live_upload_new(const struct tl_recorder_options *options, struct tl_error *error)
{
    (void)options;
    tl_error_set(error, TL_BAD_REQUEST, "this build cannot upload; build with -Dupload=enabled, or leave out `url`");
    return NULL;
}

bool tl_live_upload_start(struct tl_live_upload *upload, struct tl_error *error)
{
    (void)upload, (void)error;
    return false;
}

void tl_live_upload_pump(struct tl_live_upload *upload)
{
    (void)upload;
}

void tl_live_upload_offer(struct tl_live_upload *upload, const struct tl_timeline *synced)
{
    (void)upload, (void)synced;
}

void tl_live_upload_status(struct tl_live_upload *upload, struct tl_recorder_status *status)
{
    (void)upload, (void)status;
}

bool tl_live_upload_finish(struct tl_live_upload *upload, int64_t wait_ms, struct tl_error *error)
{
    (void)upload, (void)wait_ms, (void)error;
    return false;
}

void tl_live_upload_free(struct tl_live_upload *upload)
{
    (void)upload;
}
