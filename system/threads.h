/* Locks and threads for the recorder and the command line, the same on Linux and on Windows. */
#pragma once

#ifndef _WIN32
#include <pthread.h>
#endif

#include "tickline/timeline.h"

struct tl_lock {
#ifdef _WIN32
    void *slim_lock;
#else
    pthread_mutex_t mutex;
#endif
};

void tl_lock_init(struct tl_lock *lock);
void tl_lock(struct tl_lock *lock);
void tl_unlock(struct tl_lock *lock);

/* A thread that calls `step` again and again, and in between waits for as many milliseconds as it returns. */
struct tl_worker {
    int64_t (*step)(void *context);
    void *context;
    bool running;
#ifdef _WIN32
    void *thread, *stop;
#else
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    bool stopping;
#endif
};

#define TL_NO_WORKER "cannot start a thread; set `manual`, and pump by hand"

bool tl_worker_start(struct tl_worker *worker, int64_t (*step)(void *context), void *context, struct tl_error *error);
/* Waits for a step that is under way. Does nothing for a zeroed worker. */
void tl_worker_stop(struct tl_worker *worker);
