/* Threads for reads that may take long, so that those which serve connections never wait for one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "tickline/timeline.h"

/* Part of whatever is to be worked on. */
struct tl_work {
    /* Does a slice of the work. False if there is more, which then waits behind the others. */
    bool (*run)(void *context);
    void *context;
    struct tl_work *prev, *next;
};

enum { TL_WORKER_THREADS = 4 };

/* Zeroed, it has not been started. */
struct tl_workers {
    pthread_mutex_t lock; /* Over `waiting` and `stopping`. */
    pthread_cond_t has_work;
    struct tl_work *waiting;
    bool stopping;
    pthread_t threads[TL_WORKER_THREADS];
    size_t thread_count;
};

/* Stop them even if this fails. */
bool tl_workers_start(struct tl_workers *workers, struct tl_error *error);
void tl_workers_add(struct tl_workers *workers, struct tl_work *work);
/* Finishes the work that waits. */
void tl_workers_stop(struct tl_workers *workers);
