#include "http/server/server.h"

#include <fcntl.h>
#include <unistd.h>

#include <stdio.h>

#include "base/error.h"
#include "http/live/hub.h"
#include "http/net/loop.h"
#include "http/request/access.h"
#include "http/request/metrics.h"
#include "http/routes/table.h"
#include "http/server/exchange.h"
#include "store/store.h"

enum {
    /* libmicrohttpd leaves connections beyond its limit waiting, so it gets room for those that we refuse. */
    REFUSING_ROOM = 512,
    LEAST_THREADS = 2,
    LEAST_WAITING_THREADS = 8, /* Where every read waits for the network. */
    MOST_THREADS = 32,
    LONG_READS = 4,
    LISTERS = 5, /* Each holds a connection to the database. */
    LONG_LISTS = 3,
    LAST_REPLIES_MS = 5000,
};

struct tl_server *tl_server_new(const struct tl_server_options *options, struct tl_error *error)
{
    struct tl_server *server = calloc(1, sizeof *server);
    if (server == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    server->options = options;
    server->log = (struct tl_log){.file = options->log_file, .lock = PTHREAD_MUTEX_INITIALIZER};
    server->admitting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    server->routes = TL_ROUTES;
    server->route_count = TL_ROUTE_COUNT;
    server->metrics = tl_metrics_new(TL_ROUTE_COUNT);
    bool ok = tl_bind(options->listen, &server->listener, error) && tl_check_exposure(server, error) &&
              (server->metrics != NULL || tl_no_memory(error));
    if (!ok) {
        tl_server_free(server);
        return NULL;
    }
    snprintf(server->url, sizeof server->url, "%s://%s", options->tls_cert != NULL ? "https" : "http",
             server->listener.address);
    return server;
}

static void tick(void *context)
{
    struct tl_server *server = context;
    tl_log_flush(&server->log);
}

/* `connections` is the loop's share of them. */
static bool start_loop(struct tl_server *server, struct tl_loop *loop, unsigned connections, struct tl_error *error)
{
    /* A daemon closes its listening socket when it stops, so each gets a duplicate. */
    int listener = tl_loop_open(loop, server) ? fcntl(server->listener.socket, F_DUPFD_CLOEXEC, 0) : -1;
    loop->daemon = listener >= 0 ? tl_start_daemon(loop, listener, connections) : NULL;
    if (loop->daemon == NULL)
        return tl_fail(error, TL_UNAVAILABLE, "the HTTP server did not start; %s",
                       server->options->tls_cert != NULL
                           ? "check that the certificate and the key are PEM, and belong together"
                           : "check the limit on open files");
    return tl_loop_start(loop) || tl_no_thread(error);
}

static bool start_loops(struct tl_server *server, struct tl_error *error)
{
    int64_t least = tl_store_is_shared(server->store) ? LEAST_WAITING_THREADS : LEAST_THREADS;
    unsigned count = (unsigned)tl_min(tl_max(sysconf(_SC_NPROCESSORS_ONLN), least), MOST_THREADS);
    unsigned share = (server->options->max_connections + REFUSING_ROOM) / count;
    server->loops = calloc(count, sizeof *server->loops);
    bool ok = server->loops != NULL || tl_no_memory(error);
    while (ok && server->loop_count < count)
        ok = start_loop(server, &server->loops[server->loop_count++], share, error);
    return ok;
}

bool tl_server_start(struct tl_server *server, struct tl_store *store, struct tl_error *error)
{
    server->store = store;
    server->watchdog.tick = tick;
    server->watchdog.context = server;
    server->hub = tl_hub_start(store, error);
    if (server->hub == NULL)
        return false;
    if (!tl_listen(&server->listener, error))
        return false;
    if (!tl_watchdog_start(&server->watchdog, error))
        return false;
    if (!tl_workers_start(&server->readers, TL_MOST_WORKERS, LONG_READS, error))
        return false;
    if (!tl_workers_start(&server->listers, LISTERS, LONG_LISTS, error))
        return false;
    return start_loops(server, error);
}

const char *tl_server_url(const struct tl_server *server)
{
    return server->url;
}

void tl_server_free(struct tl_server *server)
{
    if (server == NULL)
        return;
    server->stopping = true;
    /* libmicrohttpd aborts if it is stopped with a connection suspended. */
    tl_hub_stop(server->hub);
    while (server->suspended > 0)
        poll(NULL, 0, 1);
    tl_workers_stop(&server->readers);
    tl_workers_stop(&server->listers);
    for (int waited_ms = 0; server->unanswered > 0 && waited_ms < LAST_REPLIES_MS; waited_ms++)
        poll(NULL, 0, 1);
    for (size_t i = 0; i < server->loop_count; i++)
        tl_loop_stop(&server->loops[i]);
    free(server->loops);
    if (server->listener.socket >= 0)
        close(server->listener.socket);
    tl_watchdog_stop(&server->watchdog);
    tl_hub_free(server->hub);
    tl_log_close(&server->log);
    free(server->metrics);
    free(server);
}
