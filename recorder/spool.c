#include "recorder/spool.h"

#include <stdlib.h>
#include <string.h>

#include "system/children.h"
#include "timeline/ingest/append.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/block.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/file_write.h"

/* After a failed sync the system may have forgotten the data, so it is written afresh and never just synced again. */
bool tl_grow(struct tl_growing_file *out, tl_bytes bytes, bool syncs, struct tl_error *error)
{
    if (bytes.count == 0)
        return true;
    if (out->torn && !tl_disk_truncate(out->file, out->size, error))
        return false;
    out->torn = !tl_disk_write(out->file, out->size, bytes.items, bytes.count, error) ||
                (syncs && !tl_disk_sync(out->file, error));
    out->size += out->torn ? 0 : (int64_t)bytes.count;
    return !out->torn;
}

static bool put_header(struct tl_spool *spool, bool syncs, struct tl_error *error)
{
    return spool->out.size > 0 ||
           tl_grow(&spool->out, (tl_bytes){.items = (uint8_t *)TL_FILE_HEADER, .count = TL_FILE_HEADER_BYTES}, syncs,
                   error);
}

struct tl_spool tl_spool_at(char *path)
{
    return (struct tl_spool){.path = path, .out.file = TL_NO_FILE, .timeline = tl_timeline_empty()};
}

static bool check_not_ended(enum tl_outcome outcome, struct tl_error *error)
{
    return outcome == TL_NO_OUTCOME ||
           tl_fail(error, TL_MATCH_ENDED, "its match has ended; record the next one in a new file");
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
    tl_bytes start = {0};
    bool ok = tl_disk_read(spool->out.file, 0, TL_FILE_HEADER_BYTES + 1, &start, error) &&
              /* What a killed recorder wrote but did not sync must be safe before it is built on or uploaded. */
              (is_unborn(start) ||
               (tl_scan_file(&scan, spool->out.file, &spool->timeline, error) && tl_disk_sync(spool->out.file, error)));
    TL_RELEASE(start);
    spool->out.size = scan.offset;
    spool->out.torn = scan.cut_bytes > 0;
    spool->is_packed = scan.closed && scan.cut_bytes == 0;
    return ok;
}

static bool take_file(struct tl_spool *spool, struct tl_error *error)
{
    return tl_disk_lock_path(spool->path, &spool->path_lock, error) &&
           tl_disk_open(spool->path, TL_READ_WRITE_CREATE, &spool->out.file, error) &&
           tl_disk_lock(spool->out.file, error);
}

/* A forked child has lost the file. It may go on with it once the parent has left it just as it was, as in daemon(). */
bool tl_spool_keep_hold(struct tl_spool *spool, struct tl_error *error)
{
    int64_t size = 0;
    if (spool->forks == tl_fork_count())
        return true;
    tl_disk_close(&spool->out.file);
    tl_disk_unlock_path(&spool->path_lock);
    if (take_file(spool, error) && tl_disk_size(spool->out.file, &size, error) &&
        (size == spool->out.size || tl_fail(error, TL_CONFLICT, "it has changed; open a new recorder on it"))) {
        spool->forks = tl_fork_count();
        return true;
    }
    tl_disk_close(&spool->out.file);
    tl_disk_unlock_path(&spool->path_lock);
    return tl_fail_within(error, "%s was opened before a fork", spool->path);
}

bool tl_spool_hold(struct tl_spool *spool, struct tl_error *error)
{
    bool ok = take_file(spool, error) && recover(spool, error) && check_not_ended(spool->timeline.outcome, error) &&
              put_header(spool, true, error) && tl_disk_sync_folder_of(spool->path, error);
    spool->forks = tl_fork_count();
    return ok;
}

bool tl_spool_create(struct tl_spool *spool, struct tl_error *error)
{
    int64_t size;
    bool ok = tl_disk_open(spool->path, TL_READ_WRITE_CREATE, &spool->out.file, error) &&
              tl_disk_size(spool->out.file, &size, error) &&
              (size == 0 || tl_fail(error, TL_CONFLICT, "an earlier match has this id; give each match its own"));
    tl_disk_close(&spool->out.file);
    return ok;
}

bool tl_spool_load(struct tl_spool *spool, struct tl_error *error)
{
    bool ok = tl_disk_open(spool->path, TL_READ_WRITE, &spool->out.file, error) && recover(spool, error);
    tl_disk_close(&spool->out.file);
    return ok;
}

bool tl_sync_path(const char *path, struct tl_error *error)
{
    int file;
    bool ok = tl_disk_open(path, TL_READ_WRITE, &file, error) && tl_disk_sync(file, error);
    tl_disk_close(&file);
    return ok;
}

static bool take_records(struct tl_timeline *draft, struct tl_queue_reader *reader, const struct tl_error *no_room,
                         struct tl_refusals *refused, struct tl_error *error)
{
    struct tl_batch batch = {.draft = draft};
    struct tl_tag tag;
    for (struct tl_record record; tl_queue_next(reader, &record, &tag);) {
        if (no_room != NULL && tl_has(&record, TL_HAS_FRAME))
            refused->latest = *no_room;
        else if (tag.name != NULL ? tl_set_tag(&draft->tags, tag, &refused->latest)
                                  : tl_batch_add(&batch, &record, &refused->latest))
            continue;
        if (refused->latest.code == TL_UNAVAILABLE)
            return tl_no_memory(error);
        /* A match that has run into its limit on time can still be closed, at its latest record. */
        if (record.event != TL_END && record.event != TL_ABANDON)
            ++*(record.has & TL_HAS_FRAME ? &refused->frames : &refused->events);
        else if (!tl_batch_add_here(&batch, &(struct tl_record){.event = record.event, .label = record.label}, error))
            return false;
    }
    return tl_update_stretches(draft, error);
}

bool tl_spool_stage(const struct tl_spool *spool, struct tl_record_queue *queue, const struct tl_error *no_room,
                    struct tl_staged *staged, struct tl_error *error)
{
    *staged = (struct tl_staged){tl_queue_read(queue), tl_timeline_copy(&spool->timeline), spool->refused};
    if (!take_records(&staged->draft, &staged->reader, no_room, &staged->refused, error))
        return false;
    struct tl_walk walk;
    tl_walk_begin(&walk, &staged->draft, tl_cursor_at_end(&spool->timeline), error);
    bool ok = tl_write_records(&walk, TL_ALL_THAT_IS_LEFT, &staged->blocks[1], error);
    tl_walk_end(&walk);
    return ok && (staged->draft.tags.items == spool->timeline.tags.items ||
                  tl_put_block(&staged->blocks[0], TL_BLOCK_TAGS, staged->draft.tags) || tl_no_memory(error));
}

void tl_spool_conclude(struct tl_spool *spool, struct tl_staged *staged, bool is_safe)
{
    if (tl_timeline_adopt(&spool->timeline, &staged->draft, is_safe))
        spool->refused = staged->refused;
    TL_RELEASE(staged->blocks[0]);
    TL_RELEASE(staged->blocks[1]);
}

/* One block for each sync. With two, a power cut could keep the second and not the first, which reads as damage. */
bool tl_spool_write_synced(struct tl_spool *spool, const struct tl_staged *staged, struct tl_error *error)
{
    return tl_grow(&spool->out, staged->blocks[0], true, error) && tl_grow(&spool->out, staged->blocks[1], true, error);
}

bool tl_spool_write(struct tl_spool *spool, const tl_bytes *blocks, size_t count, struct tl_error *error)
{
    bool ok = tl_disk_open(spool->path, TL_READ_WRITE, &spool->out.file, error) && put_header(spool, false, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = tl_grow(&spool->out, blocks[i], false, error);
    tl_disk_close(&spool->out.file);
    spool->is_packed = false;
    return ok;
}

bool tl_spool_pack(struct tl_spool *spool, struct tl_error *error)
{
    tl_disk_close(&spool->out.file);
    spool->is_packed = tl_timeline_save(&spool->timeline, spool->path, error) &&
                       tl_disk_open(spool->path, TL_READ, &spool->out.file, error) &&
                       tl_disk_size(spool->out.file, &spool->out.size, error);
    spool->out.torn = false;
    tl_disk_close(&spool->out.file);
    return spool->is_packed;
}

void tl_spool_release(struct tl_spool *spool)
{
    tl_disk_close(&spool->out.file);
    tl_disk_unlock_path(&spool->path_lock);
    tl_timeline_release(&spool->timeline);
    free(spool->path);
}
