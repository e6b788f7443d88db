/* Keeps descriptors from processes that are forked without an exec. A child that held a copy of a locked file would
 * keep it locked after its parent had gone, and one that held a socket would keep the connection open.
 *
 * In the child each becomes /dev/null, so its number stays taken, and its owner can still close it.
 */
#pragma once

#include <stdbool.h>

#ifdef _WIN32
static inline unsigned tl_fork_count(void)
{
    return 0;
}
#else
/* False if memory runs out. */
bool tl_keep_from_children(int descriptor);
/* Closes any descriptor, whether it was kept or not. */
int tl_close_descriptor(int descriptor);

extern unsigned tl_forks;

/* How many forks lie between this process and the one that first kept a descriptor. */
static inline unsigned tl_fork_count(void)
{
    return tl_forks;
}
#endif
