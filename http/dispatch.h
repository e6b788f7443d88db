/* Runs a request's route, on the thread that the route asks for. */
#pragma once

#include "http/request.h"

/* Call it once the whole request has come. True if the reply or the refusal is ready. If not, the connection is
 * suspended until it is.
 */
bool tl_dispatch(struct tl_request *request);

static inline bool tl_refuse_as_stopping(struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "the service is stopping; retry with the same seq");
}
