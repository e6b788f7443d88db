/* A thread that serves connections, with a libmicrohttpd daemon of its own.
 *
 * The library's own threads are not used. When exactly 128 sockets become ready at once, those of version 0.9.75 wait
 * for more, and answer none meanwhile.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "http/net/handshakes.h"

struct tl_loop {
    void *context; /* For the daemon's callbacks. */
    struct MHD_Daemon *daemon;
    pthread_t thread;
    struct tl_handshakes handshakes;
    int bell; /* An eventfd, with which other threads wake this one. */
    atomic_bool running, rung;
};

/* Open it, set its `daemon`, and start it. Stop it even if one of those fails. */
bool tl_loop_open(struct tl_loop *loop, void *context);
bool tl_loop_start(struct tl_loop *loop);
/* None of its connections may be suspended. */
void tl_loop_stop(struct tl_loop *loop);

/* Lets a suspended connection go on. Any thread may call it, and the connection may be gone when it returns. */
void tl_loop_resume(struct tl_loop *loop, struct MHD_Connection *connection);
