/* The file that a recorder writes, and the timeline of what is safely in it. For one thread at a time.
 *
 * A recorder on its own holds its file open and locked, and syncs each write. In a pool's folder a file is open only
 * while it is written, and the redo log (redo.h) makes the writes durable. */
#pragma once

#include "recorder/queue.h"
#include "system/disk.h"
#include "timeline/model/model.h"

/* A file that only grows. */
struct tl_growing_file {
    int file;
    int64_t size; /* Of its whole blocks. */
    bool torn;    /* Something may follow them. */
};

bool tl_grow(struct tl_growing_file *out, tl_bytes bytes, bool syncs, struct tl_error *error);

struct tl_refusals {
    int64_t frames, events;
    struct tl_error latest;
};

struct tl_spool {
    char *path;
    struct tl_path_lock path_lock;
    struct tl_growing_file out;
    unsigned forks; /* tl_fork_count when those two were opened. */
    bool is_packed;
    struct tl_timeline timeline;
    struct tl_refusals refused; /* For being past a limit. */
};

/* A write that is worked out, and not yet safe. */
struct tl_staged {
    struct tl_queue_reader reader;
    struct tl_timeline draft;
    struct tl_refusals refused;
    tl_bytes blocks[2]; /* The tags, if they have changed, and the records. */
};

/* It takes over `path`, which is absolute, and touches no disk. */
struct tl_spool tl_spool_at(char *path);
void tl_spool_release(struct tl_spool *spool);

/* Takes what the queue has. If `no_room` is not NULL, frames are dropped for that reason. Conclude it whatever the
 * result. */
bool tl_spool_stage(const struct tl_spool *spool, struct tl_record_queue *queue, const struct tl_error *no_room,
                    struct tl_staged *staged, struct tl_error *error);
/* If it is not safe, its records stay queued. Otherwise the caller then releases `staged->reader`. */
void tl_spool_conclude(struct tl_spool *spool, struct tl_staged *staged, bool is_safe);
/* Replaces the file's many small blocks with a closed file, durably. */
bool tl_spool_pack(struct tl_spool *spool, struct tl_error *error);

/* For a recorder on its own. The first creates or reads the file, and the second takes it back after a fork. */
bool tl_spool_hold(struct tl_spool *spool, struct tl_error *error);
bool tl_spool_keep_hold(struct tl_spool *spool, struct tl_error *error);
bool tl_spool_write_synced(struct tl_spool *spool, const struct tl_staged *staged, struct tl_error *error);

/* For a pool's folder. Creating fails with TL_CONFLICT if the file has something. */
bool tl_spool_create(struct tl_spool *spool, struct tl_error *error);
bool tl_spool_load(struct tl_spool *spool, struct tl_error *error);
bool tl_spool_write(struct tl_spool *spool, const tl_bytes *blocks, size_t count, struct tl_error *error);
/* Syncs a file that is not open. Any thread may. */
bool tl_sync_path(const char *path, struct tl_error *error);
