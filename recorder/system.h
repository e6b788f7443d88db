/* The recorder's only calls to the system, besides those on files: clocks, locks and threads. */
#pragma once

#ifndef _WIN32
#include <pthread.h>
#endif

#include "tickline/timeline.h"

/* It runs on while the machine sleeps, so a suspend is a long frame and not a lost one. */
struct tl_session_time tl_system_session_clock(void *unused);
struct tl_utc tl_system_utc_clock(void *unused);

static inline int64_t tl_system_ms(void)
{
    return tl_system_session_clock(NULL).us / 1000;
}

void tl_sleep_ms(int64_t ms);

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
