/* The HTTP service. */
#pragma once

#include "http/request/service.h"

struct tl_server;

/* Takes the address, and answers nothing yet. The options must outlive the server. */
struct tl_server *tl_server_new(const struct tl_server_options *options, struct tl_error *error);
bool tl_server_start(struct tl_server *server, struct tl_store *store, struct tl_error *error);
const char *tl_server_url(const struct tl_server *server);
/* Refuses new requests, answers the changes that it has accepted, and stops. */
void tl_server_free(struct tl_server *server);
