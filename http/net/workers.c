#include "http/net/workers.h"

#include <utlist.h>

#include "base/error.h"

void tl_workers_add(struct tl_workers *workers, struct tl_work *work)
{
    pthread_mutex_lock(&workers->lock);
    struct tl_work **line = work->is_long ? &workers->long_line : &workers->new_line;
    DL_APPEND(*line, work);
    pthread_cond_signal(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);
}

/* NULL if there is no work that may be taken now. */
static struct tl_work **line_to_serve(struct tl_workers *workers)
{
    if (workers->long_line != NULL && workers->long_places > 0)
        return &workers->long_line;
    return workers->new_line != NULL ? &workers->new_line : NULL;
}

/* Call it with the lock, which it lets go of meanwhile. The work may be gone once it has run. */
static void run_slice(struct tl_workers *workers, struct tl_work **line)
{
    struct tl_work *work = *line;
    bool is_long = work->is_long;
    DL_DELETE(*line, work);
    workers->long_places -= is_long;
    if (line_to_serve(workers) != NULL)
        pthread_cond_signal(&workers->has_work);
    pthread_mutex_unlock(&workers->lock);
    bool is_done = work->run(work->context);
    pthread_mutex_lock(&workers->lock);
    workers->long_places += is_long;
    if (!is_done) {
        work->is_long = true;
        DL_APPEND(workers->long_line, work);
    }
}

static void *run(void *context)
{
    struct tl_workers *workers = context;
    pthread_mutex_lock(&workers->lock);
    for (struct tl_work **line; (line = line_to_serve(workers)) != NULL || !workers->stopping;) {
        if (line != NULL)
            run_slice(workers, line);
        else
            pthread_cond_wait(&workers->has_work, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

bool tl_workers_start(struct tl_workers *workers, size_t threads, int long_places, struct tl_error *error)
{
    *workers = (struct tl_workers){
        .lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER, .long_places = long_places};
    for (; workers->thread_count < threads; workers->thread_count++) {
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
