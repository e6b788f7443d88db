/* A store, as its own parts see it. Callers have only the pointer (store.h). */
#pragma once

#include <time.h>

#include "store/matches/cache.h"
#include "store/sql/pool.h"

/* The first four each have a lock of their own, and the rest is atomic. */
struct tl_store {
    struct tl_database database;
    struct tl_cache cache;
    struct tl_backlog *backlog; /* The journal's, or NULL if the driver has none. */
    struct tl_job_queue *queue; /* NULL in a store that takes no jobs. */

    bool has_era; /* The writer's own: whether this process has begun its era (queries/eras.h). */

    /* A commit shows in the feed a moment before the cache learns of it. Meanwhile this is the last serial from before
     * that commit, so that the feed can hold back. Otherwise it is INT64_MAX.
     */
    _Atomic int64_t cached_serial;
    _Atomic time_t failing_at; /* When the latest commit failed, or 0 if it did not. */
    atomic_bool repairing;     /* Then the rows that days and tags are read from may be incomplete. */
    atomic_size_t waiting_jobs;
    atomic_uint_fast64_t commits, failed_commits, repairs;
};
