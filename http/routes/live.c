/* Live clocks for broadcast tools: the service's time, and a match's stream of snapshots. */
#include "base/error.h"
#include "formats/answers/question.h"
#include "formats/text/fields.h"
#include "http/live/hub.h"
#include "http/request/reply.h"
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

/* Leaves `delay_us` alone if there is no such argument, in any of a time's spellings. */
static bool read_delay(const struct tl_request *request, int64_t *delay_us, struct tl_error *error)
{
    const struct tl_argument *delay = request->arguments;
    int form;
    if (request->argument_count == 0 || !tl_is_time_name(tl_slice_of(delay->name), "delay", &form))
        return true;
    return tl_read_argument(delay->name, tl_slice_of(delay->value), form, delay_us, error) &&
           ((request->argument_count == 1 && *delay_us >= 0) ||
            tl_fail(error, TL_BAD_REQUEST, "delay is negative or given twice; give one length, like 2:00"));
}

bool tl_get_live(struct tl_request *request, struct tl_error *error)
{
    int64_t delay_us = 0;
    if (!read_delay(request, &delay_us, error))
        return false;
    request->reply.headers = UNCACHED;
    return tl_hub_subscribe(request, delay_us, error);
}
