/* Keeps a TLS handshake that waits for its client from using the processor.
 *
 * libmicrohttpd learns that a socket has run dry from its own reads, and in a handshake GnuTLS does the reading. So it
 * takes the connection for ready, and tries it again without rest. Such a connection is parked here instead: suspended
 * until its socket has something. All of this belongs to one loop's thread.
 */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>

/* A TLS connection that has not yet begun a request. Zeroed, it is any other. */
struct tl_handshake {
    struct MHD_Connection *connection;
    int socket;
    struct tl_handshake *prev, *next;
};

struct tl_handshakes {
    int poller; /* An epoll of the parked sockets. */
    struct tl_handshake *running, *parked;
    int64_t all_woken_us;
};

void tl_handshake_begin(struct tl_handshakes *handshakes, struct tl_handshake *handshake,
                        struct MHD_Connection *connection, int socket);
/* Does nothing the second time. */
void tl_handshake_end(struct tl_handshakes *handshakes, struct tl_handshake *handshake);

/* Call these between the daemon's runs. Both of the last give whether they woke any. */
void tl_handshakes_park(struct tl_handshakes *handshakes);
bool tl_handshakes_wake(struct tl_handshakes *handshakes);
bool tl_handshakes_wake_all(struct tl_handshakes *handshakes);
