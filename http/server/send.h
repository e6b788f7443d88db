/* Hands a finished reply to libmicrohttpd, with its status and headers. */
#pragma once

#include "http/request/request.h"

/* Queues the reply, or the problem in the request's error if it was refused. */
enum MHD_Result tl_send_reply(struct tl_request *request);
