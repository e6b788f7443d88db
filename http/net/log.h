/* The access log. Lines are buffered and written by another thread, so a reader that stalls never stalls a request. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/array.h"

struct tl_log {
    int file; /* -1 for none. */
    pthread_mutex_t lock;
    tl_bytes filling, draining;
    size_t drained;
    atomic_uint_fast64_t dropped;
};

struct tl_log_line {
    const char *peer, *method, *target;
    size_t target_length;
    unsigned status;
    int64_t took_us;
    const char *holder; /* The token's, or "". */
    const char *fault;  /* Why the service failed, or NULL. */
};

void tl_log_request(struct tl_log *log, const struct tl_log_line *line);
/* Writes as much as the file takes without waiting. For one thread. */
void tl_log_flush(struct tl_log *log);
void tl_log_close(struct tl_log *log);
