#include "http/net/handshakes.h"

#include <poll.h>
#include <sys/epoll.h>
#include <utlist.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "system/clocks.h"

void tl_handshake_begin(struct tl_handshakes *handshakes, struct tl_handshake *handshake,
                        struct MHD_Connection *connection, int socket)
{
    *handshake = (struct tl_handshake){.connection = connection, .socket = socket};
    DL_APPEND(handshakes->running, handshake);
}

/* The handshake is always in `running`: the daemon makes no callback for a parked connection, which is suspended. */
void tl_handshake_end(struct tl_handshakes *handshakes, struct tl_handshake *handshake)
{
    if (handshake->connection != NULL)
        DL_DELETE(handshakes->running, handshake);
    handshake->connection = NULL;
}

void tl_handshakes_park(struct tl_handshakes *handshakes)
{
    for (struct tl_handshake *next, *handshake = handshakes->running; handshake != NULL; handshake = next) {
        next = handshake->next;
        if (poll(&(struct pollfd){.fd = handshake->socket, .events = POLLIN}, 1, 0) != 0 ||
            epoll_ctl(handshakes->poller, EPOLL_CTL_ADD, handshake->socket,
                      &(struct epoll_event){EPOLLIN, {.ptr = handshake}}) != 0)
            continue;
        MHD_suspend_connection(handshake->connection);
        DL_DELETE(handshakes->running, handshake);
        DL_APPEND(handshakes->parked, handshake);
    }
}

static void wake(struct tl_handshakes *handshakes, struct tl_handshake *handshake)
{
    epoll_ctl(handshakes->poller, EPOLL_CTL_DEL, handshake->socket, NULL);
    DL_DELETE(handshakes->parked, handshake);
    DL_APPEND(handshakes->running, handshake);
    MHD_resume_connection(handshake->connection);
}

bool tl_handshakes_wake_all(struct tl_handshakes *handshakes)
{
    bool any = handshakes->parked != NULL;
    while (handshakes->parked != NULL)
        wake(handshakes, handshakes->parked);
    handshakes->all_woken_us = tl_monotonic_us();
    return any;
}

/* A few wait to write and not to read, such as one whose first line was refused. So each gets a turn every second. */
bool tl_handshakes_wake(struct tl_handshakes *handshakes)
{
    if (handshakes->parked == NULL)
        return false;
    if (tl_monotonic_us() - handshakes->all_woken_us > TL_SECOND_US)
        return tl_handshakes_wake_all(handshakes);
    struct epoll_event ready[64];
    int count = epoll_wait(handshakes->poller, ready, TL_COUNT(ready), 0);
    for (int i = 0; i < count; i++)
        wake(handshakes, ready[i].data.ptr);
    return count > 0;
}
