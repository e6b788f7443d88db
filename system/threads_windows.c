/* threads.h for Windows 8 and later. */
#include <windows.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "system/threads.h"

_Static_assert(sizeof(SRWLOCK) == sizeof(struct tl_lock), "a slim lock is one pointer");

void tl_lock_init(struct tl_lock *lock)
{
    InitializeSRWLock((SRWLOCK *)lock);
}

void tl_lock(struct tl_lock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void tl_unlock(struct tl_lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

static DWORD WINAPI run(void *context)
{
    struct tl_worker *worker = context;
    while (WaitForSingleObject(worker->stop, (DWORD)tl_max(worker->step(worker->context), 0)) == WAIT_TIMEOUT)
        continue;
    return 0;
}

bool tl_worker_start(struct tl_worker *worker, int64_t (*step)(void *context), void *context, struct tl_error *error)
{
    *worker = (struct tl_worker){.step = step, .context = context, .stop = CreateEventW(NULL, TRUE, FALSE, NULL)};
    worker->thread = worker->stop != NULL ? CreateThread(NULL, 0, run, worker, 0, NULL) : NULL;
    worker->running = worker->thread != NULL;
    if (!worker->running && worker->stop != NULL)
        CloseHandle(worker->stop);
    return worker->running || tl_fail(error, TL_UNAVAILABLE, TL_NO_WORKER);
}

void tl_worker_stop(struct tl_worker *worker)
{
    if (!worker->running)
        return;
    SetEvent(worker->stop);
    WaitForSingleObject(worker->thread, INFINITE);
    CloseHandle(worker->thread);
    CloseHandle(worker->stop);
    worker->running = false;
}
