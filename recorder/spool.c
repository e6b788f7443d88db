#include "recorder/spool.h"

#include <stdlib.h>
#include <string.h>

#include "system/children.h"
#include "timeline/ingest/append.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/file_write.h"

/* After a failed sync the system may have forgotten the data, so it is written afresh and never just synced again. */
static bool append(struct tl_spool *spool, const void *bytes, size_t length, struct tl_error *error)
{
    if (spool->torn && !tl_disk_truncate(spool->file, spool->size, error))
        return false;
    spool->torn = !tl_disk_write(spool->file, spool->size, bytes, length, error) || !tl_disk_sync(spool->file, error);
    spool->size += spool->torn ? 0 : (int64_t)length;
    return !spool->torn;
}

/* A crash as the file was created leaves a part of the header, or zeros in its place. */
static bool is_unborn(tl_bytes start)
{
    static const uint8_t ZEROS[TL_FILE_HEADER_BYTES];
    return start.count <= TL_FILE_HEADER_BYTES &&
           (memcmp(start.items, TL_FILE_HEADER, start.count) == 0 || memcmp(start.items, ZEROS, start.count) == 0);
}

static bool recover(struct tl_spool *spool, struct tl_error *error)
{
    struct tl_scan scan = {0};
    if (!tl_scan_file(&scan, spool->file, &spool->timeline, error))
        return false;
    if (spool->timeline.outcome != TL_NO_OUTCOME)
        return tl_fail(error, TL_MATCH_ENDED, "its match has ended; record the next one in a new file");
    spool->size = scan.offset;
    spool->torn = scan.cut_bytes > 0;
    /* What a killed recorder wrote but did not sync must be safe before it is built on or uploaded. */
    return tl_disk_sync(spool->file, error);
}

static bool take_file(struct tl_spool *spool, struct tl_error *error)
{
    return tl_disk_lock_path(spool->path, &spool->path_lock, error) &&
           tl_disk_open(spool->path, TL_READ_WRITE_CREATE, &spool->file, error) && tl_disk_lock(spool->file, error);
}

/* A forked child has lost the file. It may go on with it once the parent has left it just as it was, as in daemon(). */
static bool keep_file(struct tl_spool *spool, struct tl_error *error)
{
    int64_t size = 0;
    if (spool->forks == tl_fork_count())
        return true;
    tl_disk_close(&spool->file);
    tl_disk_unlock_path(&spool->path_lock);
    if (take_file(spool, error) && tl_disk_size(spool->file, &size, error) &&
        (size == spool->size || tl_fail(error, TL_CONFLICT, "it has changed; open a new recorder on it"))) {
        spool->forks = tl_fork_count();
        return true;
    }
    tl_disk_close(&spool->file);
    tl_disk_unlock_path(&spool->path_lock);
    return tl_fail_within(error, "%s was opened before a fork", spool->path);
}

bool tl_spool_open(struct tl_spool *spool, const char *path, struct tl_error *error)
{
    *spool =
        (struct tl_spool){.path = tl_disk_absolute(path, error), .file = TL_NO_FILE, .timeline = tl_timeline_empty()};
    tl_bytes start = {0};
    bool ok = spool->path != NULL && take_file(spool, error) &&
              tl_disk_read(spool->file, 0, TL_FILE_HEADER_BYTES + 1, &start, error) &&
              (is_unborn(start) ? append(spool, TL_FILE_HEADER, TL_FILE_HEADER_BYTES, error) : recover(spool, error)) &&
              tl_disk_sync_folder_of(path, error);
    TL_RELEASE(start);
    spool->forks = tl_fork_count();
    return ok || tl_fail_within(error, "%s", path);
}

static bool take_records(struct tl_timeline *draft, struct tl_queue_reader *reader, struct tl_refusals *refused,
                         struct tl_error *error)
{
    struct tl_batch batch = {.draft = draft};
    for (struct tl_record record; tl_queue_next(reader, &record);) {
        if (tl_batch_add(&batch, &record, &refused->latest))
            continue;
        if (refused->latest.code == TL_UNAVAILABLE)
            return tl_no_memory(error);
        /* A match that has run into its limit on time can still be closed, at its latest record. */
        if (record.event != TL_END && record.event != TL_ABANDON)
            ++*(record.has & TL_HAS_FRAME ? &refused->frames : &refused->events);
        else if (!tl_batch_add(&batch, &(struct tl_record){.event = record.event, .label = record.label}, error))
            return false;
    }
    return tl_update_stretches(draft, error);
}

/* One block for each sync. With two, a power cut could keep the second and not the first, which reads as damage. */
static bool write_block(struct tl_spool *spool, const struct tl_timeline *draft, struct tl_error *error)
{
    struct tl_walk walk;
    tl_bytes block = {0};
    tl_walk_begin(&walk, draft, tl_cursor_at_end(&spool->timeline), error);
    bool ok =
        tl_write_records(&walk, TL_ALL_THAT_IS_LEFT, &block, error) && append(spool, block.items, block.count, error);
    tl_walk_end(&walk);
    TL_RELEASE(block);
    return ok;
}

bool tl_spool_write(struct tl_spool *spool, struct tl_record_queue *queue, struct tl_error *error)
{
    struct tl_queue_reader reader = tl_queue_read(queue);
    if (!keep_file(spool, error))
        return false;
    if (reader.at.frames == reader.end.frames && reader.at.events == reader.end.events)
        return true;
    struct tl_timeline draft = tl_timeline_copy(&spool->timeline);
    struct tl_refusals refused = spool->refused;
    bool ok = take_records(&draft, &reader, &refused, error) && write_block(spool, &draft, error);
    if (!tl_timeline_adopt(&spool->timeline, &draft, ok))
        return tl_fail_within(error, "%s", spool->path);
    spool->refused = refused;
    tl_queue_release(&reader);
    return true;
}

bool tl_spool_pack(struct tl_spool *spool, struct tl_error *error)
{
    tl_disk_close(&spool->file);
    return tl_timeline_save(&spool->timeline, spool->path, error);
}

void tl_spool_release(struct tl_spool *spool)
{
    tl_disk_close(&spool->file);
    tl_disk_unlock_path(&spool->path_lock);
    tl_timeline_release(&spool->timeline);
    free(spool->path);
}
