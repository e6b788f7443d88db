/* A recorder's upload. It has a thread of its own, so that a slow network never delays the disk. In a build without
 * libcurl, no_upload.c stands in, and refuses to make one.
 */
#pragma once

#include "tickline/recorder.h"

struct tl_live_upload *tl_live_upload_new(const struct tl_recorder_options *options, struct tl_error *error);
/* Either start its thread, or pump it. */
bool tl_live_upload_start(struct tl_live_upload *upload, struct tl_error *error);
void tl_live_upload_pump(struct tl_live_upload *upload);

/* Says what is synced, and may now go up. */
void tl_live_upload_offer(struct tl_live_upload *upload, const struct tl_timeline *synced);
void tl_live_upload_status(struct tl_live_upload *upload, struct tl_recorder_status *status);

/* Tries for up to `wait_ms` to send the rest. */
bool tl_live_upload_finish(struct tl_live_upload *upload, int64_t wait_ms, struct tl_error *error);
/* Takes NULL too. */
void tl_live_upload_free(struct tl_live_upload *upload);
