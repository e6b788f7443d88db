/* Live clocks for broadcast tools: the service's time, and a match's stream of snapshots. */
#include "base/error.h"
#include "http/live/hub.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "system/clocks.h"

static const char *const UNCACHED[] = {"Cache-Control", "no-store", "X-Accel-Buffering", "no", NULL};

bool tl_get_time(struct tl_request *request, struct tl_error *error)
{
    int64_t held_us = tl_monotonic_us() - request->began_us;
    int64_t sent_us = tl_calendar_us();
    request->reply.headers = UNCACHED;
    return tl_reply_json(request,
                         json_pack("{si sI sI}", "epoch", 0, "received_us", (json_int_t)(sent_us - held_us), "sent_us",
                                   (json_int_t)sent_us),
                         error);
}

bool tl_get_live(struct tl_request *request, struct tl_error *error)
{
    int64_t delay_us = 0;
    /* A recorder uploads each second. If it has vanished, its timer should not run on for days. */
    int64_t idle_after_us = 60 * TL_SECOND_US;
    if (request->version != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "a stream follows the latest version; leave version out");
    if (!tl_length_argument(request, "delay", &delay_us, error) ||
        !tl_length_argument(request, "idle_after", &idle_after_us, error))
        return false;
    request->reply.headers = UNCACHED;
    return tl_hub_subscribe(request, delay_us, idle_after_us, error);
}
