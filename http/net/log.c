#include "http/net/log.h"

#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/time_text.h"
#include "system/clocks.h"

enum { MOST_BUFFERED = 4 << 20, MOST_METHOD = 16, MOST_TARGET = 512, MOST_FAULT = 2048 };

/* Request text stays one word of printable ASCII, so it can forge neither a field nor a line. */
static char *put_escaped(char *out, const char *text, size_t length, size_t size)
{
    size_t at = 0;
    for (size_t i = 0; i < length && at + sizeof "%00" <= size; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte > ' ' && byte < 0x7F && byte != '"' && byte != '\\')
            out[at++] = (char)byte;
        else
            at += (size_t)snprintf(out + at, size - at, "%%%02X", byte);
    }
    return out + at;
}

void tl_log_request(struct tl_log *log, const struct tl_log_line *line)
{
    if (log->file < 0)
        return;
    char text[PIPE_BUF];
    char *end = tl_put_text(text, tl_format_utc((struct tl_utc){tl_calendar_us()}).text);
    end = tl_put_text(tl_put_text(end, " "), line->peer);
    end = put_escaped(tl_put_text(end, " "), line->method, strlen(line->method), MOST_METHOD);
    end = put_escaped(tl_put_text(end, " "), line->target, line->target_length, MOST_TARGET);
    end = tl_put_integer(tl_put_text(end, " "), line->status);
    end = tl_put_text(tl_put_integer(tl_put_text(end, " "), line->took_us), "us");
    if (*line->holder != '\0')
        end = put_escaped(tl_put_text(end, " sub="), line->holder, strlen(line->holder), MOST_TARGET);
    if (line->fault != NULL)
        end += snprintf(end, MOST_FAULT + 2, " %.*s", MOST_FAULT, line->fault);
    *end++ = '\n';
    pthread_mutex_lock(&log->lock);
    if (log->filling.count > MOST_BUFFERED || !TL_APPEND(log->filling, text, (size_t)(end - text)))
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
