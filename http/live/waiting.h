/* Requests that wait for a change to any match. They stay suspended, and hold no thread.
 *
 * The hub's thread looks at the store's pulse a few times a second, and hands back to the listers each request that has
 * not seen that pulse, or whose time is up. Its route then runs again. So a change through another node is seen too. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "http/request/request.h"

struct tl_waiting {
    pthread_mutex_t lock;  /* Over `works` and `is_closed`. */
    struct tl_work *works; /* Those of the requests, the longest waiting first. */
    bool is_closed;
    atomic_size_t count;
    _Atomic int64_t pulse; /* As it was last seen. A route notes it before it reads. */
};

/* For the lister that has the request. That may be gone when this returns. */
void tl_waiting_add(struct tl_waiting *waiting, struct tl_request *request);
void tl_waiting_look(struct tl_waiting *waiting, struct tl_store *store);
/* Hands all back, and lets none wait again. */
void tl_waiting_close(struct tl_waiting *waiting);
