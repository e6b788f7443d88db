/* What udp_server.c and udp_client.c share. Messages are lines of text here; a game would use its own encoding. */
#pragma once

#include <arpa/inet.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tickline_clock.h>

#define NUMBER " %" PRId64

enum { MESSAGE_BYTES = 768, MOST_NUMBERS = 12 };

static inline struct sockaddr_in loopback(const char *port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/* If a message is this word and then `count` numbers, gives what follows them. Otherwise NULL. */
static inline const char *parse(const char *message, const char *word, int64_t *numbers, int count)
{
    char *end = (char *)message + strlen(word);
    if (strncmp(message, word, strlen(word)) != 0)
        return NULL;
    for (int i = 0; i < count; i++) {
        const char *start = end;
        numbers[i] = strtoll(start, &end, 10);
        if (end == start)
            return NULL;
    }
    return end + (*end == ' ');
}

static inline struct tl_local_time local_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (struct tl_local_time){now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000};
}

/* Waits for a message, at most until `until`. */
static inline bool receive(int socket, struct tl_local_time until, char *message, struct sockaddr_in *from)
{
    int64_t wait_us = until.us - local_time().us;
    if (wait_us <= 0 || poll(&(struct pollfd){socket, POLLIN, 0}, 1, (int)((wait_us + 999) / 1000)) <= 0)
        return false;
    ssize_t length =
        recvfrom(socket, message, MESSAGE_BYTES - 1, 0, (struct sockaddr *)from, &(socklen_t){sizeof *from});
    message[length > 0 ? length : 0] = '\0';
    return true;
}
