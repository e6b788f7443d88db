/* Runs a request's route, on the thread that the route asks for. */
#pragma once

#include "http/request/request.h"

/* Call it once the whole request has come. True if the reply or the refusal is ready. If not, the connection is
 * suspended until it is.
 */
bool tl_dispatch(struct tl_request *request);

/* Suspends the connection while another thread makes the next piece of its stream. False if the service is stopping. */
bool tl_ask_for_piece(struct tl_request *request);
