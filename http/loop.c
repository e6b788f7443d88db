#include "http/loop.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "http/exchange.h"

static void ring(struct tl_loop *loop)
{
    if (!atomic_exchange(&loop->rung, true))
        eventfd_write(loop->bell, 1);
}

void tl_resume(struct tl_request *request)
{
    struct tl_loop *loop = request->loop;
    MHD_resume_connection(request->connection);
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

static struct MHD_Daemon *start_daemon(struct tl_loop *loop, int listener, unsigned connections)
{
    const struct tl_server_options *options = loop->server->options;
    /* For a request's line and headers. Cookies take their size twice, since the library parses them into a copy. */
    static const size_t HEADER_ROOM = 64 << 10;
    bool secure = options->tls_cert != NULL;
    struct MHD_OptionItem tls[] = {
        {secure ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)options->tls_cert},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (secure ? MHD_USE_TLS : 0), 0, NULL, NULL, tl_on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, connections, MHD_OPTION_NOTIFY_CONNECTION,
        tl_on_connection, loop, MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_ROOM, MHD_OPTION_UNESCAPE_CALLBACK,
        tl_keep_escapes, NULL, MHD_OPTION_URI_LOG_CALLBACK, tl_on_target, loop, MHD_OPTION_NOTIFY_COMPLETED,
        tl_on_completed, loop->server, MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
}

bool tl_loop_start(struct tl_loop *loop, struct tl_server *server, unsigned connections, struct tl_error *error)
{
    *loop = (struct tl_loop){
        .server = server, .bell = eventfd(0, EFD_CLOEXEC), .handshakes.poller = epoll_create1(EPOLL_CLOEXEC)};
    /* Each daemon closes its own. */
    int listener =
        loop->bell >= 0 && loop->handshakes.poller >= 0 ? fcntl(server->listener.socket, F_DUPFD_CLOEXEC, 0) : -1;
    loop->daemon = listener >= 0 ? start_daemon(loop, listener, connections) : NULL;
    if (loop->daemon == NULL)
        return tl_fail(error, TL_UNAVAILABLE, "the HTTP server did not start; %s",
                       server->options->tls_cert != NULL
                           ? "check that the certificate and the key are PEM, and belong together"
                           : "check the limit on open files");
    loop->running = true;
    if (pthread_create(&loop->thread, NULL, run, loop) != 0)
        loop->running = false;
    return loop->running || tl_no_thread(error);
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
