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
    bool is_long; /* It is known to take long, or has needed more than one slice. */
    struct tl_work *prev, *next;
};

enum { TL_MOST_WORKERS = 48 };

/* Zeroed, it has not been started. */
struct tl_workers {
    pthread_mutex_t lock; /* Over the lines, `long_places` and `stopping`. */
    pthread_cond_t has_work;
    /* Most work is done in its first slice. So long work may take only a few of the threads, and new work finds one
     * free. */
    struct tl_work *new_line, *long_line;
    int long_places; /* How many more threads may take long work now. */
    bool stopping;
    pthread_t threads[TL_MOST_WORKERS];
    size_t thread_count;
};

/* Stop them even if this fails. */
bool tl_workers_start(struct tl_workers *workers, size_t threads, int long_places, struct tl_error *error);
void tl_workers_add(struct tl_workers *workers, struct tl_work *work);
/* Finishes the work that waits. */
void tl_workers_stop(struct tl_workers *workers);
