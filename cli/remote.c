#include "cli/remote.h"

#include "cli/progress.h"
#include "recorder/system.h"
#include "recorder/uploader.h"

/* A service that has never answered is more likely a wrong URL than an outage. */
enum { UNREACHED_PATIENCE_MS = 4000, PATIENCE_MS = 60000 };

bool cli_upload(struct tl_uploader *uploader, const struct tl_timeline *timeline, bool patient, struct tl_error *error)
{
    for (int64_t worked_ms = tl_system_ms();;) {
        enum tl_progress progress = tl_uploader_step(uploader, timeline, error);
        cli_progress_at(uploader->held.stored);
        if (progress == TL_CAUGHT_UP || progress == TL_GAVE_UP)
            return progress == TL_CAUGHT_UP;
        if (progress == TL_MORE_TO_SEND) {
            worked_ms = tl_system_ms();
            continue;
        }
        int64_t backoff_ms = tl_uploader_backoff_ms(uploader);
        int64_t patience_ms = uploader->client.has_reached ? PATIENCE_MS : UNREACHED_PATIENCE_MS;
        if (error->code == TL_UNAUTHORIZED || (!patient && tl_system_ms() + backoff_ms - worked_ms > patience_ms))
            return false;
        if (uploader->failures == 1 && (patient || uploader->client.has_reached))
            cli_note("retrying: %s", error->detail);
        tl_sleep_ms(backoff_ms);
    }
}
