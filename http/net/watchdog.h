/* A thread that looks after connections where libmicrohttpd does not: it times out those that are slow rather than
 * idle, and lets those that were refused finish sending.
 */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#include "tickline/timeline.h"

struct tl_watched {
    int socket;
    _Atomic int64_t deadline_us; /* Monotonic, or 0 for none. */
    bool over_cap;
    char peer[48];
    struct tl_watched *prev, *next;
};

enum { TL_MOST_LINGERING = 256 };

struct tl_watchdog {
    /* Set before it starts. `tick` runs about every 50 ms. */
    void (*tick)(void *context);
    void *context;

    pthread_mutex_t lock;
    pthread_t thread;
    atomic_bool running;
    struct tl_watched *watched;
    atomic_uint connections;
    struct pollfd lingering[TL_MOST_LINGERING];
    int64_t linger_until_us[TL_MOST_LINGERING];
    size_t lingering_count;
};

bool tl_watchdog_start(struct tl_watchdog *watchdog, struct tl_error *error);
void tl_watchdog_stop(struct tl_watchdog *watchdog);

/* Returns how many connections there now are. */
unsigned tl_watch(struct tl_watchdog *watchdog, struct tl_watched *watched);
void tl_unwatch(struct tl_watchdog *watchdog, struct tl_watched *watched);

/* Closing a socket with unread data resets it, and the client loses the reply. This keeps it open for a while after
 * libmicrohttpd has closed it, and throws away what arrives.
 */
void tl_linger(struct tl_watchdog *watchdog, int socket);
