#include "http/net/log.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "system/clocks.h"

enum { MOST_BUFFERED = 4 << 20, MOST_METHOD = 16, MOST_TARGET = 512 };

/* Request text stays one word of printable ASCII, so it can forge neither a field nor a line. */
static void escape(const char *text, size_t length, char *out, size_t size)
{
    size_t at = 0;
    for (size_t i = 0; i < length && at + sizeof "%00" <= size; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte > ' ' && byte < 0x7F && byte != '"' && byte != '\\')
            out[at++] = (char)byte;
        else
            at += (size_t)snprintf(out + at, size - at, "%%%02X", byte);
    }
    out[at] = '\0';
}

void tl_log_request(struct tl_log *log, const struct tl_log_line *line)
{
    if (log->file < 0)
        return;
    char method[MOST_METHOD];
    char target[MOST_TARGET];
    char holder[MOST_TARGET];
    char text[PIPE_BUF];
    escape(line->holder, strlen(line->holder), holder, sizeof holder);
    escape(line->method, strlen(line->method), method, sizeof method);
    escape(line->target, line->target_length, target, sizeof target);
    int length = snprintf(text, sizeof text, "%s %s %s %s %u %" PRId64 "us%s%s%s%s\n",
                          tl_format_utc((struct tl_utc){tl_calendar_us()}).text, line->peer, method, target,
                          line->status, line->took_us, *holder != '\0' ? " sub=" : "", holder,
                          line->fault != NULL ? " " : "", line->fault != NULL ? line->fault : "");
    pthread_mutex_lock(&log->lock);
    if (log->filling.count > MOST_BUFFERED || !TL_APPEND(log->filling, text, (size_t)length))
        log->dropped++;
    pthread_mutex_unlock(&log->lock);
}

/* A pipe that has room takes PIPE_BUF bytes without blocking. */
static bool drain(struct tl_log *log)
{
    while (log->drained < log->draining.count) {
        if (poll(&(struct pollfd){.fd = log->file, .events = POLLOUT}, 1, 0) != 1)
            return false;
        size_t length = (size_t)tl_min((int64_t)(log->draining.count - log->drained), PIPE_BUF);
        ssize_t put = write(log->file, log->draining.items + log->drained, length);
        if (put <= 0)
            return false;
        log->drained += (size_t)put;
    }
    return true;
}

void tl_log_flush(struct tl_log *log)
{
    if (!drain(log))
        return;
    tl_bytes empty = log->draining;
    empty.count = 0;
    pthread_mutex_lock(&log->lock);
    log->draining = log->filling;
    log->filling = empty;
    pthread_mutex_unlock(&log->lock);
    log->drained = 0;
    drain(log);
}

void tl_log_close(struct tl_log *log)
{
    tl_log_flush(log);
    TL_RELEASE(log->filling);
    TL_RELEASE(log->draining);
}
