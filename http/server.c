#include <stdio.h>
#include <unistd.h>

#include "http/exchange.h"

enum {
    /* libmicrohttpd leaves connections beyond its limit waiting, so it gets room for those that we refuse. */
    REFUSING_ROOM = 512,
    LEAST_THREADS = 2,
    LEAST_WAITING_THREADS = 8, /* Where every read waits for the network. */
    MOST_THREADS = 32,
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
    server->metrics = tl_metrics_new();
    if (!tl_bind(options->listen, &server->listener, error) || !tl_check_exposure(server, error) ||
        (server->metrics == NULL && !tl_no_memory(error))) {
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

static struct MHD_Daemon *start_daemon(struct tl_server *server)
{
    const struct tl_server_options *options = server->options;
    bool secure = options->tls_cert != NULL;
    struct MHD_OptionItem tls[] = {
        {secure ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)options->tls_cert},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    int64_t least = tl_store_is_shared(server->store) ? LEAST_WAITING_THREADS : LEAST_THREADS;
    unsigned threads = (unsigned)tl_min(tl_max(sysconf(_SC_NPROCESSORS_ONLN), least), MOST_THREADS);
    return MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (secure ? MHD_USE_TLS : 0), 0,
                            NULL, NULL, tl_on_request, server, MHD_OPTION_LISTEN_SOCKET, server->listener.socket,
                            MHD_OPTION_THREAD_POOL_SIZE, threads, MHD_OPTION_CONNECTION_LIMIT,
                            options->max_connections + REFUSING_ROOM, MHD_OPTION_NOTIFY_CONNECTION, tl_on_connection,
                            server, MHD_OPTION_URI_LOG_CALLBACK, tl_on_target, server, MHD_OPTION_NOTIFY_COMPLETED,
                            tl_on_completed, server, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
}

bool tl_server_start(struct tl_server *server, struct tl_store *store, struct tl_error *error)
{
    server->store = store;
    server->watchdog.tick = tick;
    server->watchdog.context = server;
    server->hub = tl_hub_start(store, error);
    if (server->hub == NULL || !tl_listen(&server->listener, error) || !tl_watchdog_start(&server->watchdog, error))
        return false;
    server->daemon = start_daemon(server);
    server->listener.socket = -1; /* libmicrohttpd has it now. */
    return server->daemon != NULL || tl_fail(error, TL_UNAVAILABLE, "the HTTP server did not start; %s",
                                             server->options->tls_cert != NULL
                                                 ? "check that the certificate and the key are PEM, and belong together"
                                                 : "check the limits on threads and open files");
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
    for (int waited_ms = 0; server->unanswered > 0 && waited_ms < LAST_REPLIES_MS; waited_ms++)
        poll(NULL, 0, 1);
    if (server->daemon != NULL)
        MHD_stop_daemon(server->daemon);
    if (server->listener.socket >= 0)
        close(server->listener.socket);
    tl_watchdog_stop(&server->watchdog);
    tl_hub_free(server->hub);
    tl_log_close(&server->log);
    free(server->metrics);
    free(server);
}
