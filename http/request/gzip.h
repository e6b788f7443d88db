/* Compresses a reply. */
#pragma once

#include "http/request/request.h"

/* Gzips a whole reply or a stream, if that is asked for and worth it. */
bool tl_encode_reply(struct tl_request *request, struct tl_error *error);
