#include "http/live/waiting.h"

#include <utlist.h>

#include "http/request/service.h"
#include "store/queries/feed.h"
#include "system/clocks.h"

/* Live matches move the pulse all the time. With this bound, any number of followers leave the listers time for lists.
 */
enum { MOST_WOKEN_BY_PULSE = 200 };

static void hand_back(struct tl_request *request)
{
    tl_workers_add(&request->server->listers, &request->work);
}

void tl_waiting_add(struct tl_waiting *waiting, struct tl_request *request)
{
    pthread_mutex_lock(&waiting->lock);
    bool is_closed = waiting->is_closed;
    if (!is_closed) {
        DL_APPEND(waiting->works, &request->work);
        waiting->count++;
    }
    pthread_mutex_unlock(&waiting->lock);
    if (is_closed)
        hand_back(request);
}

static void wake(struct tl_waiting *waiting)
{
    int64_t now_us = tl_monotonic_us();
    int room = MOST_WOKEN_BY_PULSE;
    pthread_mutex_lock(&waiting->lock);
    for (struct tl_work *work = waiting->works, *next; work != NULL; work = next) {
        struct tl_request *request = work->context;
        next = work->next;
        if (waiting->is_closed || now_us >= request->wait.until_us ||
            (request->wait.pulse != waiting->pulse && room-- > 0)) {
            DL_DELETE(waiting->works, work);
            waiting->count--;
            hand_back(request);
        }
    }
    pthread_mutex_unlock(&waiting->lock);
}

/* While the store is away, requests wait out their time. */
void tl_waiting_look(struct tl_waiting *waiting, struct tl_store *store)
{
    int64_t pulse;
    if (waiting->count > 0 && tl_store_pulse(store, &pulse, &(struct tl_error){0}))
        waiting->pulse = pulse;
    wake(waiting);
}

void tl_waiting_close(struct tl_waiting *waiting)
{
    pthread_mutex_lock(&waiting->lock);
    waiting->is_closed = true;
    pthread_mutex_unlock(&waiting->lock);
    wake(waiting);
}
