#include "http/net/loop.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/array.h"

static void ring(struct tl_loop *loop)
{
    if (!atomic_exchange(&loop->rung, true))
        eventfd_write(loop->bell, 1);
}

void tl_loop_resume(struct tl_loop *loop, struct MHD_Connection *connection)
{
    MHD_resume_connection(connection);
    ring(loop);
}

static void wait_for_work(struct tl_loop *loop)
{
    /* A daemon that was at its limit begins to accept again only on its next run. */
    enum { LONGEST_WAIT_MS = 250 };
    MHD_UNSIGNED_LONG_LONG wait_ms;
    if (tl_handshakes_wake(&loop->handshakes) || (MHD_get_timeout(loop->daemon, &wait_ms) == MHD_YES && wait_ms == 0))
        return;
    struct pollfd sources[] = {{loop->bell, POLLIN},
                               {loop->handshakes.parked != NULL ? loop->handshakes.poller : -1, POLLIN},
                               {MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN}};
    if (poll(sources, TL_COUNT(sources), LONGEST_WAIT_MS) > 0 && sources[0].revents != 0) {
        eventfd_read(loop->bell, &(eventfd_t){0});
        loop->rung = false;
    }
}

static void *run(void *context)
{
    struct tl_loop *loop = context;
    while (loop->running) {
        MHD_run(loop->daemon);
        tl_handshakes_park(&loop->handshakes);
        wait_for_work(loop);
    }
    if (tl_handshakes_wake_all(&loop->handshakes))
        MHD_run(loop->daemon);
    return NULL;
}

bool tl_loop_open(struct tl_loop *loop, void *context)
{
    *loop = (struct tl_loop){
        .context = context, .bell = eventfd(0, EFD_CLOEXEC), .handshakes.poller = epoll_create1(EPOLL_CLOEXEC)};
    return loop->bell >= 0 && loop->handshakes.poller >= 0;
}

bool tl_loop_start(struct tl_loop *loop)
{
    loop->running = true;
    if (pthread_create(&loop->thread, NULL, run, loop) != 0)
        loop->running = false;
    return loop->running;
}

void tl_loop_stop(struct tl_loop *loop)
{
    if (atomic_exchange(&loop->running, false)) {
        eventfd_write(loop->bell, 1);
        pthread_join(loop->thread, NULL);
    }
    if (loop->daemon != NULL)
        MHD_stop_daemon(loop->daemon);
    if (loop->bell >= 0)
        close(loop->bell);
    if (loop->handshakes.poller >= 0)
        close(loop->handshakes.poller);
}
