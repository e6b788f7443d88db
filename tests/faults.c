#include "tests/faults.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/types.h>

long syscall(long number, ...);
int usleep(unsigned us);

_Atomic bool writes_stall;
void (*_Atomic on_sync)(int file);

static struct {
    atomic_int kind;
    atomic_long left;
    atomic_bool lasting, met;
} plan = {.kind = FAULT_KINDS};

void arm_fault(enum fault kind, long nth, bool lasting)
{
    plan.left = nth;
    plan.lasting = lasting;
    plan.met = false;
    plan.kind = (int)kind;
}

bool disarm_fault(void)
{
    plan.kind = FAULT_KINDS;
    return plan.met;
}

static bool fails(enum fault kind, int reason)
{
    if (plan.kind != (int)kind)
        return false;
    long left = --plan.left;
    if (left > 0 || (left < 0 && !plan.lasting))
        return false;
    plan.met = true;
    errno = reason;
    return true;
}

bool allocation_fails(void)
{
    return fails(FAIL_ALLOCATION, ENOMEM);
}

long for_every_fault(bool (*attempt)(enum fault kind, long nth, bool lasting), int kinds)
{
    static const char *const NAMES[] = {"allocation", "write", "sync"};
    long met = 0;
    for (int round = 0; round < 2 * kinds; round++) {
        long nth = 1;
        while (attempt((enum fault)(round / 2), nth, round % 2))
            nth++;
        if (nth == 1) {
            fprintf(stderr, "there was no %s to fail\n", NAMES[round / 2]);
            abort();
        }
        met += nth - 1;
    }
    return met;
}

/* The linker sends our own code's calls here (--wrap). */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

/* These take the place of the C library's, for shared libraries too. */
ssize_t pwrite64(int file, const void *bytes, size_t length, off_t offset);
int fdatasync(int file);
int fsync(int file);

/* A failing write gets half-way first, as on a disk that fills. */
ssize_t pwrite64(int file, const void *bytes, size_t length, off_t offset)
{
    while (writes_stall)
        usleep(1000);
    bool failing = fails(FAIL_WRITE, ENOSPC);
    ssize_t put = syscall(SYS_pwrite64, file, bytes, failing ? length / 2 : length, offset);
    return failing ? -1 : put;
}

/* The real disk never loses power during a test, so it need not be synced. */
int fdatasync(int file)
{
    void (*observer)(int file) = on_sync;
    if (fails(FAIL_SYNC, EIO))
        return -1;
    if (observer != NULL)
        observer(file);
    return 0;
}

int fsync(int file)
{
    return fdatasync(file);
}
