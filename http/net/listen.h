#pragma once

#include "tickline/timeline.h"

struct tl_listener {
    int socket;
    bool is_loopback;
    char address[320]; /* HOST:PORT, with the port that was picked. */
};

/* Binds a socket to HOST:PORT or [HOST]:PORT. Nobody can connect to it before tl_listen. */
bool tl_bind(const char *address, struct tl_listener *listener, struct tl_error *error);
bool tl_listen(const struct tl_listener *listener, struct tl_error *error);

/* Whether a Host header names this machine in a way that no DNS record can imitate. */
bool tl_is_loopback_host(const char *host);
