#include "http/server/exchange.h"

#include <netdb.h>
#include <stdio.h>

#include "http/net/loop.h"
#include "http/request/access.h"
#include "http/request/body.h"
#include "http/request/metrics.h"
#include "http/request/reply.h"
#include "http/request/suspend.h"
#include "http/request/target.h"
#include "http/server/dispatch.h"
#include "http/server/send.h"
#include "system/clocks.h"

/* What is kept for a connection, across its requests. */
struct connection {
    struct tl_watched watched;
    struct tl_handshake handshake;
};

static void start_timer(const struct tl_server *server, struct tl_watched *watched, int64_t now_us)
{
    watched->deadline_us = now_us + server->options->timeout_s * TL_SECOND_US;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode change)
{
    struct tl_loop *loop = context;
    struct tl_server *server = loop->context;
    struct connection *link = *state;
    if (change == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (link != NULL) {
            tl_unwatch(&server->watchdog, &link->watched);
            tl_handshake_end(&loop->handshakes, &link->handshake);
        }
        free(link);
        return;
    }
    link = calloc(1, sizeof *link);
    if (link == NULL)
        return;
    struct tl_watched *watched = &link->watched;
    watched->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const struct sockaddr *peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(peer, peer->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in),
                watched->peer, sizeof watched->peer, NULL, 0, NI_NUMERICHOST);
    start_timer(server, watched, tl_monotonic_us());
    watched->over_cap = tl_watch(&server->watchdog, watched) > server->options->max_connections;
    /* A connection beyond the limit is kept only long enough to send a request and be refused. */
    if (watched->over_cap)
        watched->deadline_us = tl_monotonic_us() + TL_SECOND_US;
    if (server->options->tls_cert != NULL)
        tl_handshake_begin(&loop->handshakes, &link->handshake, connection, watched->socket);
    *state = link;
}

static void *on_target(void *context, const char *target, struct MHD_Connection *connection)
{
    struct connection *link = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    const char *scheme = target != NULL && *target != '/' ? strstr(target, "://") : NULL;
    if (scheme != NULL)
        target = scheme + 3 + strcspn(scheme + 3, "/");
    size_t size = target == NULL ? 0 : strlen(target) + 1;
    struct tl_request *request = link != NULL && size > 0 ? calloc(1, sizeof *request + 2 * size) : NULL;
    if (request == NULL)
        return NULL;
    request->loop = context;
    request->server = request->loop->context;
    request->connection = connection;
    request->watched = &link->watched;
    tl_handshake_end(&request->loop->handshakes, &link->handshake);
    request->began_us = tl_monotonic_us();
    request->decoded = request->target + size;
    memcpy(request->target, target, size);
    return request;
}

/* Escapes are left to target.c. From version 1.0 on, libmicrohttpd would answer a bad one with a page of its own. */
static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strlen(text);
}

static bool is_preflight(const struct tl_request *request, const struct tl_error *error)
{
    return error->code == TL_BAD_METHOD && strcmp(request->method, MHD_HTTP_METHOD_OPTIONS) == 0 &&
           tl_admitted_origin(request) != NULL;
}

/* All that can be judged from the headers. */
static bool admit(struct tl_request *request, bool has_body, struct tl_error *error)
{
    if (request->server->stopping)
        return tl_refuse_as_stopping(error);
    if (request->watched->over_cap)
        return tl_fail(error, TL_UNAVAILABLE, "the service has all the connections that it allows; retry shortly");
    if (!tl_find_route(request, error))
        return !has_body && is_preflight(request, error);
    /* A mistyped query could quote the game's token, so its error says no more than what the route takes. */
    if (request->route->is_for_game && !tl_read_arguments(request, error))
        return tl_fail(error, TL_BAD_REQUEST, "the URL is malformed; end it in /log?zone=ZONE&token=TOKEN");
    if (!tl_check_access(request, error) || (!request->route->is_for_game && !tl_read_arguments(request, error)))
        return false;
    if (!tl_check_scope(request, error))
        return false;
    return !has_body || tl_expect_body(request, error);
}

static enum MHD_Result send_reply(struct tl_request *request)
{
    request->stage = TL_ANSWERED;
    if (!request->keeps_body)
        tl_drop_body(request);
    start_timer(request->server, request->watched, tl_monotonic_us());
    return tl_send_reply(request);
}

/* A reply at this stage closes the connection, so it is given now only to spare reading a body. */
static enum MHD_Result begin(struct tl_request *request, const char *method)
{
    bool has_body = tl_has_body(request);
    snprintf(request->method, sizeof request->method, "%s", method);
    request->stage = TL_RECEIVING;
    request->refused = !admit(request, has_body, &request->job.error);
    if (!has_body)
        return MHD_YES;
    start_timer(request->server, request->watched, tl_monotonic_us());
    if (!request->refused)
        return MHD_YES;
    tl_linger(&request->server->watchdog, request->watched->socket);
    return send_reply(request);
}

/* No reply can be given in mid-upload, so a refused body is read to its end, within reason. */
static enum MHD_Result receive(struct tl_request *request, const char *bytes, size_t length)
{
    request->received += length;
    tl_note_progress(request, length);
    if (!request->refused && !tl_receive_body(request, bytes, length, &request->job.error)) {
        request->refused = true;
        tl_drop_body(request);
    }
    return request->received <= (size_t)4 * TL_MAX_BODY ? MHD_YES : MHD_NO;
}

/* A client that sleeps between replies must be woken by the kernel for each, and that is a third of the cost of a seek
 * that misses the cache. So a reply that was slow to make is held back. libmicrohttpd then serves the other connections
 * that are ready and asks again, and the slow replies go out together.
 */
static bool should_hold_back(const struct tl_request *request)
{
    enum { SLOW_US = 12 };
    /* Only a read of a match: a reply with the time in it must not wait. */
    return request->route->on_loop_with_match != NULL && tl_monotonic_us() - request->began_us >= SLOW_US;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *bytes, size_t *length,
                                  void **state)
{
    (void)context, (void)connection, (void)path, (void)version;
    struct tl_request *request = *state;
    if (request == NULL)
        return MHD_NO;
    if (request->stage == TL_NEW)
        return begin(request, method);
    if (*length > 0) {
        size_t taken = *length;
        *length = 0;
        return receive(request, bytes, taken);
    }
    if (request->stage == TL_RECEIVING && !request->refused && request->route != NULL) {
        request->stage = TL_WAITING;
        if (!tl_dispatch(request) || should_hold_back(request))
            return MHD_YES;
    }
    return send_reply(request);
}

/* A query is logged only if its route checked and took it, since a token may have strayed into any other. */
static void log_request(struct tl_request *request, int64_t took_us)
{
    unsigned status = request->reply.status;
    bool is_clean = request->route != NULL && request->route->need != TL_ANYONE && request->argument_count > 0 &&
                    status < MHD_HTTP_BAD_REQUEST && !request->route->is_for_game;
    struct tl_log_line line = {
        .peer = request->watched->peer,
        .method = request->method,
        .target = request->target,
        .target_length = strcspn(request->target, is_clean ? "" : TL_PATH_ENDS),
        .status = status,
        .took_us = took_us,
        .holder = request->grant.holder,
        .fault = status >= MHD_HTTP_INTERNAL_SERVER_ERROR ? request->job.error.detail : NULL,
    };
    tl_log_request(&request->server->log, &line);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode how)
{
    (void)connection, (void)how;
    struct tl_server *server = context;
    struct tl_request *request = *state;
    if (request == NULL)
        return;
    int64_t now_us = tl_monotonic_us();
    if (request->stage == TL_ANSWERED) {
        log_request(request, now_us - request->began_us);
        tl_count_request(request, now_us - request->began_us);
    }
    start_timer(server, request->watched, now_us);
    tl_drop_body(request);
    tl_release_reply(&request->reply);
    tl_match_release(request->match);
    TL_RELEASE(request->prepared.annotations.packed);
    json_decref(request->prepared.ignored);
    server->changes -= request->has_job;
    server->unanswered -= request->was_handed_over;
    free(request);
    *state = NULL;
}

struct MHD_Daemon *tl_start_daemon(struct tl_loop *loop, int listener, unsigned connections)
{
    struct tl_server *server = loop->context;
    const struct tl_server_options *options = server->options;
    /* For a request's line and headers. Cookies take their size twice, since the library parses them into a copy. */
    static const size_t HEADER_ROOM = 64 << 10;
    bool secure = options->tls_cert != NULL;
    struct MHD_OptionItem tls[] = {
        {secure ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)options->tls_cert},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME | (secure ? MHD_USE_TLS : 0), 0,
                            NULL, NULL, on_request, NULL, MHD_OPTION_LISTEN_SOCKET, listener,
                            MHD_OPTION_CONNECTION_LIMIT, connections, MHD_OPTION_NOTIFY_CONNECTION, on_connection, loop,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_ROOM, MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes,
                            NULL, MHD_OPTION_URI_LOG_CALLBACK, on_target, loop, MHD_OPTION_NOTIFY_COMPLETED,
                            on_completed, server, MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_ARRAY, tls,
                            MHD_OPTION_END);
}
