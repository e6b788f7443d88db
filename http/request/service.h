/* What all requests share. The fields are set before the first request and then only read, except for the atomic
 * ones and those that have a lock of their own inside.
 */
#pragma once

#include "http/net/listen.h"
#include "http/net/log.h"
#include "http/net/loop.h"
#include "http/net/watchdog.h"
#include "http/net/workers.h"
#include "http/request/route.h"
#include "store/matches/state.h"

struct tl_server_options {
    const char *listen;                                     /* HOST:PORT */
    const char *write_tokens, *read_tokens, *append_tokens; /* Comma-separated, or NULL. */
    const char *signing_keys;                               /* The same. */
    bool has_public_reads; /* Reading matches needs no token, though there are tokens. */
    const char *const *cors_origins;
    size_t cors_origin_count;
    const char *tls_cert, *tls_key; /* PEM text, or NULL. */
    unsigned max_connections;
    unsigned timeout_s;
    int log_file; /* For the access log, or -1. */
};

struct tl_server {
    const struct tl_server_options *options;
    const struct tl_route *routes;
    size_t route_count;
    struct tl_store *store;
    struct tl_listener listener;
    struct tl_loop *loops;
    size_t loop_count;
    struct tl_workers readers, listers; /* For slow reads of one match, and of many. Neither kind holds up the other. */
    struct tl_watchdog watchdog;
    struct tl_log log;
    struct tl_metrics *metrics;
    struct tl_hub *hub;
    pthread_mutex_t admitting; /* Held while a request of many batches is judged by the load, and adds to it. */
    atomic_size_t body_bytes;  /* Held by all requests together. */
    atomic_bool stopping;
    atomic_uint suspended;  /* Requests that wait for another thread. */
    atomic_uint unanswered; /* Those that were handed to one, until their reply is sent. A stop waits for them. */
    atomic_uint changes;    /* Those of the unanswered that have a job for the store. */
    char url[352];
};
