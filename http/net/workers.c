#include "http/net/workers.h"

#include <utlist.h>

#include "base/error.h"

void tl_workers_add(struct tl_workers *workers, struct tl_work *work)
{
    pthread_mutex_lock(&workers->lock);
    DL_APPEND(workers->waiting, work);
    pthread_cond_signal(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);
}

/* NULL once they are to stop. */
static struct tl_work *next_work(struct tl_workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    while (workers->waiting == NULL && !workers->stopping)
        pthread_cond_wait(&workers->has_work, &workers->lock);
    struct tl_work *work = workers->waiting;
    if (work != NULL)
        DL_DELETE(workers->waiting, work);
    pthread_mutex_unlock(&workers->lock);
    return work;
}

static void *run(void *workers)
{
    for (struct tl_work *work; (work = next_work(workers)) != NULL;) {
        if (!work->run(work->context))
            tl_workers_add(workers, work);
    }
    return NULL;
}

bool tl_workers_start(struct tl_workers *workers, struct tl_error *error)
{
    *workers = (struct tl_workers){.lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER};
    for (; workers->thread_count < TL_WORKER_THREADS; workers->thread_count++) {
        if (pthread_create(&workers->threads[workers->thread_count], NULL, run, workers) != 0)
            return tl_no_thread(error);
    }
    return true;
}

void tl_workers_stop(struct tl_workers *workers)
{
    if (workers->thread_count == 0)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);
    for (; workers->thread_count > 0; workers->thread_count--)
        pthread_join(workers->threads[workers->thread_count - 1], NULL);
}
