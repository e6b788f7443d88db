#include "system/children.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/array.h"

/* A process has one table of descriptors, so it has one of these. The lock is held across each fork. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TL_ARRAY(int) kept;

/* It changes only in a new child, which has one thread. */
unsigned tl_forks;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void in_child(void)
{
    int nothing = kept.count > 0 ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    for (size_t i = 0; nothing >= 0 && i < kept.count; i++)
        dup3(nothing, kept.items[i], O_CLOEXEC);
    if (nothing >= 0)
        close(nothing);
    kept.count = 0;
    tl_forks++;
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

bool tl_keep_from_children(int descriptor)
{
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    pthread_once(&watching, watch_forks);
    pthread_mutex_lock(&lock);
    bool ok = TL_PUSH(kept, descriptor);
    pthread_mutex_unlock(&lock);
    return ok;
}

int tl_close_descriptor(int descriptor)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < kept.count; i++) {
        if (kept.items[i] == descriptor)
            kept.items[i] = kept.items[--kept.count];
    }
    pthread_mutex_unlock(&lock);
    return close(descriptor);
}
