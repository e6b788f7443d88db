/* Takes a request from its first line to the end of its reply, in the callbacks that libmicrohttpd makes. */
#pragma once

#include "http/net/loop.h"

/* A daemon with those callbacks, for a loop whose context is the server. NULL if it does not start. */
struct MHD_Daemon *tl_start_daemon(struct tl_loop *loop, int listener, unsigned connections);
