/* The file that a recorder writes, and the timeline of what is safely in it. For one thread at a time. */
#pragma once

#include "recorder/queue.h"
#include "system/disk.h"
#include "timeline/model/model.h"

struct tl_refusals {
    int64_t frames, events;
    struct tl_error latest;
};

struct tl_spool {
    char *path;
    struct tl_path_lock path_lock;
    int file;
    unsigned forks; /* tl_fork_count when those two were opened. */
    int64_t size;   /* Of its whole blocks. */
    bool torn;      /* Something may follow them. */
    struct tl_timeline timeline;
    struct tl_refusals refused; /* For being past one of the match's limits. */
};

/* Reads what the file has, and refuses it if its match has ended. Release the spool whatever the result. */
bool tl_spool_open(struct tl_spool *spool, const char *path, struct tl_error *error);
/* Writes and syncs what the queue has. If that fails, the records stay queued. */
bool tl_spool_write(struct tl_spool *spool, struct tl_record_queue *queue, struct tl_error *error);
/* Replaces the file's many small blocks with a closed file. */
bool tl_spool_pack(struct tl_spool *spool, struct tl_error *error);
void tl_spool_release(struct tl_spool *spool);
