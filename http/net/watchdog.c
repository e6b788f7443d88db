#include "http/net/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "system/clocks.h"

enum { TICK_MS = 50 };
static const int64_t LINGER_US = 10 * TL_SECOND_US;

unsigned tl_watch(struct tl_watchdog *watchdog, struct tl_watched *watched)
{
    pthread_mutex_lock(&watchdog->lock);
    DL_APPEND(watchdog->watched, watched);
    pthread_mutex_unlock(&watchdog->lock);
    return ++watchdog->connections;
}

void tl_unwatch(struct tl_watchdog *watchdog, struct tl_watched *watched)
{
    pthread_mutex_lock(&watchdog->lock);
    DL_DELETE(watchdog->watched, watched);
    pthread_mutex_unlock(&watchdog->lock);
    watchdog->connections--;
}

void tl_linger(struct tl_watchdog *watchdog, int socket)
{
    pthread_mutex_lock(&watchdog->lock);
    size_t slot = watchdog->lingering_count;
    int copy = slot < TL_MOST_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy >= 0) {
        watchdog->lingering[slot] = (struct pollfd){.fd = copy, .events = POLLIN};
        watchdog->linger_until_us[slot] = tl_monotonic_us() + LINGER_US;
        watchdog->lingering_count++;
    }
    pthread_mutex_unlock(&watchdog->lock);
}

/* False once the client has closed its side. MSG_TRUNC discards without copying. */
static bool discard_input(int socket)
{
    ssize_t got = recv(socket, NULL, 1 << 24, MSG_DONTWAIT | MSG_TRUNC);
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

static void tend_lingering(struct tl_watchdog *watchdog, int64_t now_us)
{
    for (size_t i = watchdog->lingering_count; i-- > 0;) {
        if (now_us < watchdog->linger_until_us[i] && discard_input(watchdog->lingering[i].fd))
            continue;
        close(watchdog->lingering[i].fd);
        size_t last = --watchdog->lingering_count;
        watchdog->lingering[i] = watchdog->lingering[last];
        watchdog->linger_until_us[i] = watchdog->linger_until_us[last];
    }
}

/* libmicrohttpd then sees the connection end, and cleans up as usual. */
static void cut_overdue(const struct tl_watchdog *watchdog, int64_t now_us)
{
    for (struct tl_watched *watched = watchdog->watched; watched != NULL; watched = watched->next) {
        int64_t deadline_us = watched->deadline_us;
        if (deadline_us != 0 && now_us > deadline_us)
            shutdown(watched->socket, SHUT_RDWR);
    }
}

static void *run(void *context)
{
    struct tl_watchdog *watchdog = context;
    for (int64_t next_tick_us = 0; watchdog->running;) {
        int64_t now_us = tl_monotonic_us();
        bool ticks = now_us >= next_tick_us;
        pthread_mutex_lock(&watchdog->lock);
        tend_lingering(watchdog, now_us);
        if (ticks)
            cut_overdue(watchdog, now_us);
        size_t lingering = watchdog->lingering_count;
        pthread_mutex_unlock(&watchdog->lock);
        if (ticks) {
            watchdog->tick(watchdog->context);
            next_tick_us = now_us + INT64_C(1000) * TICK_MS;
        }
        poll(watchdog->lingering, lingering, TICK_MS);
    }
    return NULL;
}

bool tl_watchdog_start(struct tl_watchdog *watchdog, struct tl_error *error)
{
    pthread_mutex_init(&watchdog->lock, NULL);
    watchdog->running = true;
    if (pthread_create(&watchdog->thread, NULL, run, watchdog) != 0)
        watchdog->running = false;
    return watchdog->running || tl_no_thread(error);
}

void tl_watchdog_stop(struct tl_watchdog *watchdog)
{
    if (atomic_exchange(&watchdog->running, false))
        pthread_join(watchdog->thread, NULL);
    tend_lingering(watchdog, INT64_MAX);
}
