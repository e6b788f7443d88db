/* Parks a request's connection while another thread works on the request. */
#pragma once

#include "base/error.h"
#include "http/request/request.h"

/* For the loop's thread. It fails if the service is stopping. */
bool tl_suspend(struct tl_request *request);
/* For the thread that did the work. The request may be gone when it returns. */
void tl_resume(struct tl_request *request, bool ok);

static inline bool tl_refuse_as_stopping(struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "the service is stopping; send the same request again");
}
