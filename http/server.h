/* The HTTP service. */
#pragma once

#include "store/store.h"

struct tl_server_options {
    const char *listen;                                     /* HOST:PORT */
    const char *write_tokens, *read_tokens, *append_tokens; /* Comma-separated, or NULL. */
    const char *const *cors_origins;
    size_t cors_origin_count;
    const char *tls_cert, *tls_key; /* PEM text, or NULL. */
    unsigned max_connections;
    unsigned timeout_s;
    int log_file; /* For the access log, or -1. */
};

struct tl_server;

/* Takes the address, and answers nothing yet. The options must outlive the server. */
struct tl_server *tl_server_new(const struct tl_server_options *options, struct tl_error *error);
bool tl_server_start(struct tl_server *server, struct tl_store *store, struct tl_error *error);
const char *tl_server_url(const struct tl_server *server);
/* Refuses new requests, answers the changes that it has accepted, and stops. */
void tl_server_free(struct tl_server *server);
