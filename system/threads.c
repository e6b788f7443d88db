#include "system/threads.h"

#include <signal.h>
#include <time.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "system/clocks.h"

static struct timespec timespec_of(int64_t us)
{
    return (struct timespec){.tv_sec = us / TL_SECOND_US, .tv_nsec = us % TL_SECOND_US * 1000};
}

void tl_lock_init(struct tl_lock *lock)
{
    pthread_mutex_init(&lock->mutex, NULL);
}

void tl_lock(struct tl_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

void tl_unlock(struct tl_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

/* False once the worker is to stop. */
static bool rest(struct tl_worker *worker, int64_t ms)
{
    struct timespec until = timespec_of(tl_monotonic_us() + tl_max(ms, 0) * 1000);
    pthread_mutex_lock(&worker->mutex);
    while (!worker->stopping && pthread_cond_timedwait(&worker->wake, &worker->mutex, &until) == 0)
        continue;
    bool goes_on = !worker->stopping;
    pthread_mutex_unlock(&worker->mutex);
    return goes_on;
}

static void *run(void *context)
{
    struct tl_worker *worker = context;
    while (rest(worker, worker->step(worker->context)))
        continue;
    return NULL;
}

bool tl_worker_start(struct tl_worker *worker, int64_t (*step)(void *context), void *context, struct tl_error *error)
{
    pthread_condattr_t attributes;
    *worker = (struct tl_worker){.step = step, .context = context, .mutex = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&worker->wake, &attributes);

    /* The game's signals are not ours to take, and a broken pipe or a file-size limit of ours must not end the game. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    worker->running = pthread_create(&worker->thread, NULL, run, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return worker->running || tl_fail(error, TL_UNAVAILABLE, TL_NO_WORKER);
}

void tl_worker_stop(struct tl_worker *worker)
{
    if (!worker->running)
        return;
    pthread_mutex_lock(&worker->mutex);
    worker->stopping = true;
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->mutex);
    pthread_join(worker->thread, NULL);
    worker->running = false;
}
