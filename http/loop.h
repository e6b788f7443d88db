/* A thread that serves connections, with a libmicrohttpd daemon of its own.
 *
 * The library's own threads are not used. When exactly 128 sockets become ready at once, those of version 0.9.75 wait
 * for more, and answer none meanwhile.
 */
#pragma once

#include "http/handshakes.h"
#include "http/request.h"

struct tl_loop {
    struct tl_server *server;
    struct MHD_Daemon *daemon;
    pthread_t thread;
    struct tl_handshakes handshakes;
    int bell;
    atomic_bool running, rung;
};

/* `connections` is its share of them. Stop it even if this fails. */
bool tl_loop_start(struct tl_loop *loop, struct tl_server *server, unsigned connections, struct tl_error *error);
/* None of its connections may be suspended. */
void tl_loop_stop(struct tl_loop *loop);

/* Lets a suspended request go on. Any thread may call it, and the request may be gone when it returns. */
void tl_resume(struct tl_request *request);
