/* system.h for Windows 8 and later. */
#include <windows.h>

#include "recorder/system.h"
#include "timeline/arithmetic.h"
#include "timeline/error.h"

_Static_assert(sizeof(SRWLOCK) == sizeof(struct tl_lock), "a slim lock is one pointer");

struct tl_session_time tl_system_session_clock(void *unused)
{
    (void)unused;
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (struct tl_session_time){tl_scale_down(count.QuadPart, TL_SECOND_US, rate.QuadPart)};
}

struct tl_utc tl_system_utc_clock(void *unused)
{
    (void)unused;
    enum { DAYS_FROM_1601_TO_1970 = 134774, UNITS_IN_US = 10 };
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    int64_t units = (int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime;
    return (struct tl_utc){units / UNITS_IN_US - DAYS_FROM_1601_TO_1970 * TL_DAY_US};
}

void tl_sleep_ms(int64_t ms)
{
    Sleep((DWORD)tl_max(ms, 0));
}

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
