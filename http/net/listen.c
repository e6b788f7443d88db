#include "http/net/listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { MOST_HOST_BYTES = 256 };

/* Gives the port, which is "" if there is none, or NULL if the text is malformed. */
static const char *split(const char *address, char *host)
{
    bool bracketed = address[0] == '[';
    size_t length = strcspn(address + bracketed, bracketed ? "]" : ":");
    const char *rest = address + bracketed + length;
    if (length == 0 || length >= MOST_HOST_BYTES || (bracketed && *rest++ != ']') || (*rest != '\0' && *rest++ != ':'))
        return NULL;
    snprintf(host, MOST_HOST_BYTES, "%.*s", (int)length, address + bracketed);
    return strspn(rest, "0123456789") == strlen(rest) && strtoul(rest, NULL, 10) <= UINT16_MAX ? rest : NULL;
}

static bool is_loopback_address(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    return (inet_pton(AF_INET, host, &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, host, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

bool tl_is_loopback_host(const char *host)
{
    char name[MOST_HOST_BYTES];
    return split(host, name) != NULL && (strcasecmp(name, "localhost") == 0 || is_loopback_address(name));
}

static bool cannot_listen(const char *address, const char *reason, struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "cannot listen on %s: %s; choose another address with --listen", address,
                   reason);
}

static bool bind_to(const struct addrinfo *found, struct tl_listener *listener)
{
    struct sockaddr_storage bound;
    socklen_t length = sizeof bound;
    char host[64];
    char port[8];
    listener->socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->socket < 0 || setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener->socket, found->ai_addr, found->ai_addrlen) != 0 ||
        getsockname(listener->socket, (struct sockaddr *)&bound, &length) != 0 ||
        getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    listener->is_loopback = is_loopback_address(host);
    snprintf(listener->address, sizeof listener->address, found->ai_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
             port);
    return true;
}

bool tl_bind(const char *address, struct tl_listener *listener, struct tl_error *error)
{
    char host[MOST_HOST_BYTES];
    const char *port = split(address, host);
    listener->socket = -1;
    if (port == NULL || *port == '\0')
        return tl_fail(error, TL_BAD_REQUEST, "\"%s\" is not an address; write HOST:PORT, like 127.0.0.1:8420",
                       address);
    struct addrinfo *found;
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code != 0)
        return cannot_listen(address, gai_strerror(code), error);
    bool ok = bind_to(found, listener) || cannot_listen(address, strerror(errno), error);
    freeaddrinfo(found);
    return ok;
}

bool tl_listen(const struct tl_listener *listener, struct tl_error *error)
{
    return listen(listener->socket, SOMAXCONN) == 0 || cannot_listen(listener->address, strerror(errno), error);
}
