#include "recorder/keeper.h"

#include "recorder/members.h"
#include "recorder/redo.h"
#include "system/clocks.h"
#include "timeline/ingest/append.h"
#include "timeline/model/stretches.h"

enum {
    MOST_LOG_BYTES = 8 << 20,
    LOG_SHARE_OF_BOUND = 32,
    LONGEST_LOG_MS = 60000,
    COUNT_EVERY_MS = 10000, /* Others may remove files too. */
    MOST_OWED_IN_MEMORY = 128,
    LEAST_FREE_BYTES = 8 * MOST_LOG_BYTES,
};

static bool put_off(struct tl_pool *pool, struct tl_id id, struct tl_error *error)
{
    bool ok = TL_PUSH(pool->waiting, id) || tl_no_memory(error);
    pool->waiting_count = (int64_t)pool->waiting.count;
    return ok;
}

/* A file that cannot be read is left as it is, and named in the status. */
static bool load(struct tl_pool *pool, struct tl_id id, bool was_put_off, struct tl_error *error)
{
    struct tl_error cause;
    struct tl_recorder *recorder = tl_member_load(pool, id.text, &cause);
    if (recorder == NULL) {
        tl_note_late_refusal(pool, id.text, &cause);
        return true;
    }
    if (was_put_off)
        recorder->stage = TL_RETIRED;
    if (was_put_off || recorder->stage == TL_CLOSED)
        return tl_members_admit(pool, recorder, error);
    bool is_owed = pool->sender != NULL || !recorder->spool.is_packed;
    tl_member_release(recorder);
    return !is_owed || put_off(pool, id, error);
}

bool tl_keeper_begin(struct tl_pool *pool, struct tl_error *error)
{
    struct tl_folder_contents contents = {0};
    pool->log_number = 1;
    pool->log_began_ms = pool->counted_ms = tl_system_ms();
    bool ok = tl_disk_make_folder(pool->folder, error) &&
              tl_take_folder(pool->folder, &pool->folder_lock, &contents, error) &&
              tl_members_know(pool, &contents, error) &&
              tl_redo_create(pool->folder, pool->log_number, &pool->log, error);
    for (size_t i = 0; ok && i < contents.unsent.count; i++)
        ok = load(pool, contents.unsent.items[i], false, error);
    pool->bytes = contents.bytes;
    pool->sent_bytes = contents.sent_bytes;
    tl_folder_contents_release(&contents);
    return ok;
}

static bool pack(struct tl_recorder *recorder, struct tl_error *error)
{
    int64_t before = recorder->spool.out.size;
    bool ok = tl_spool_pack(&recorder->spool, error);
    recorder->pool->bytes += recorder->spool.out.size - before;
    recorder->is_behind = !ok && recorder->is_behind;
    return ok;
}

static bool catch_up(struct tl_recorder *recorder, struct tl_error *error)
{
    tl_lock(&recorder->pool->write_lock);
    bool ok = pack(recorder, error);
    tl_unlock(&recorder->pool->write_lock);
    return ok;
}

static bool retire(struct tl_pool *pool, struct tl_recorder *recorder, bool is_closing)
{
    tl_lock(&pool->members_lock);
    if (recorder->stage == TL_CLOSED && (recorder->is_refused || tl_queue_is_empty(&recorder->queue)) &&
        (is_closing || recorder->is_refused || recorder->game.state.phase == TL_POST ||
         tl_system_ms() - recorder->closed_ms >= pool->options.resume_within_ms))
        recorder->stage = TL_RETIRED;
    bool is_retired = recorder->stage == TL_RETIRED;
    tl_unlock(&pool->members_lock);
    return is_retired;
}

static enum tl_upload_state upload_state(struct tl_recorder *recorder)
{
    tl_lock(&recorder->report_lock);
    enum tl_upload_state state = recorder->report.upload;
    tl_unlock(&recorder->report_lock);
    return state;
}

/* The file has the event before the sender sees it. */
static bool abandon(struct tl_recorder *recorder, struct tl_error *error)
{
    struct tl_timeline *timeline = &recorder->spool.timeline;
    struct tl_timeline before = tl_timeline_copy(timeline);
    struct tl_record event = {.event = TL_ABANDON, .label = "not resumed"};
    bool ok = tl_batch_add_here(&(struct tl_batch){.draft = timeline}, &event, error) &&
              tl_update_stretches(timeline, error) && pack(recorder, error);
    tl_timeline_adopt(timeline, &before, !ok);
    if (ok)
        tl_member_publish(recorder);
    return ok;
}

/* One that only the pool's closing cut short stays as it is, for the next pool to go on with. */
static bool let_go(struct tl_pool *pool, struct tl_recorder *recorder, struct tl_error *error)
{
    const struct tl_spool *spool = &recorder->spool;
    bool is_void = tl_is_empty(&spool->timeline);
    bool is_whole = upload_state(recorder) == TL_UPLOAD_OK && spool->timeline.outcome != TL_NO_OUTCOME;
    bool removes = pool->options.remove_sent || is_void;
    if (!recorder->is_refused && (is_whole || is_void)) {
        if (!tl_folder_mark_sent(pool->folder, recorder->id.text, removes, error))
            return false;
        pool->bytes -= spool->out.size;
        pool->sent_bytes += removes ? 0 : spool->out.size;
    }
    tl_members_remove(pool, recorder);
    return true;
}

/* `owed` counts the retired matches that stay in memory. */
static bool finish(struct tl_pool *pool, struct tl_recorder *recorder, bool is_closing, size_t *owed,
                   struct tl_error *error)
{
    const struct tl_timeline *timeline = &recorder->spool.timeline;
    if (!tl_is_empty(timeline) && timeline->outcome == TL_NO_OUTCOME && !is_closing && !abandon(recorder, error))
        return false;
    if (!tl_is_empty(timeline) && !recorder->spool.is_packed && !pack(recorder, error))
        return false;
    if (tl_is_settled(recorder))
        return let_go(pool, recorder, error);
    if (++*owed <= MOST_OWED_IN_MEMORY || is_closing || upload_state(recorder) != TL_UPLOAD_RETRYING)
        return true;
    if (!put_off(pool, recorder->id, error))
        return false;
    tl_members_remove(pool, recorder);
    return true;
}

static bool tend_members(struct tl_pool *pool, bool is_closing, struct tl_error *error)
{
    tl_members members;
    size_t owed = 0;
    bool ok = tl_members_copy(pool, &members, error);
    for (size_t i = 0; i < members.count; i++) {
        struct tl_recorder *recorder = members.items[i].recorder;
        if (retire(pool, recorder, is_closing))
            ok &= finish(pool, recorder, is_closing, &owed, error);
        else if (recorder->is_behind)
            ok &= catch_up(recorder, error);
    }
    tl_members_release(&members);
    for (; owed < MOST_OWED_IN_MEMORY && pool->waiting.count > 0; owed++) {
        ok &= load(pool, pool->waiting.items[--pool->waiting.count], true, error);
        pool->waiting_count = (int64_t)pool->waiting.count;
    }
    return ok;
}

/* A round whose sync failed may be in the old log all the same, so that must be written over first. */
static bool begin_new_log(struct tl_pool *pool, struct tl_error *error)
{
    int64_t bound = pool->options.most_bytes;
    int64_t most = bound > 0 ? tl_min(MOST_LOG_BYTES, bound / LOG_SHARE_OF_BOUND) : MOST_LOG_BYTES;
    tl_lock(&pool->write_lock);
    struct tl_growing_file old = pool->log;
    bool is_due =
        !old.torn && old.size > 0 && (old.size >= most || tl_system_ms() - pool->log_began_ms >= LONGEST_LOG_MS);
    struct tl_growing_file new = {TL_NO_FILE};
    if (is_due && tl_redo_create(pool->folder, pool->log_number + 1, &new, error)) {
        pool->old_log_bytes = old.size;
        pool->log = new;
        pool->log_number++;
        pool->log_began_ms = tl_system_ms();
    }
    tl_unlock(&pool->write_lock);
    tl_disk_close(pool->old_log_bytes > 0 ? &old.file : &new.file);
    return pool->old_log_bytes > 0 || !is_due;
}

static bool has_writes(struct tl_recorder *recorder)
{
    tl_lock(&recorder->report_lock);
    bool has = recorder->report.writes > 0;
    tl_unlock(&recorder->report_lock);
    return has;
}

/* A sync that failed is never tried again. The file is written afresh instead. */
static bool sync_file(struct tl_recorder *recorder, struct tl_error *error)
{
    int64_t number = recorder->pool->log_number;
    if (recorder->synced_in_log == number || !has_writes(recorder))
        return true;
    if (recorder->is_behind || !tl_sync_path(recorder->spool.path, error)) {
        recorder->is_behind = true;
        if (!catch_up(recorder, error))
            return false;
    }
    recorder->synced_in_log = number;
    return true;
}

/* Matches that have left the pool were packed, and so are durable already. */
static bool remove_old_log(struct tl_pool *pool, struct tl_error *error)
{
    tl_members members;
    bool ok = tl_members_copy(pool, &members, error);
    for (size_t i = 0; i < members.count; i++)
        ok &= sync_file(members.items[i].recorder, error);
    tl_members_release(&members);
    if (!ok || !tl_redo_remove(pool->folder, pool->log_number - 1, error))
        return false;
    pool->bytes -= pool->old_log_bytes;
    pool->old_log_bytes = 0;
    return true;
}

static bool count_bytes(struct tl_pool *pool, struct tl_error *error)
{
    struct tl_folder_contents contents;
    int64_t before = pool->bytes;
    bool ok = tl_folder_read(pool->folder, &contents, error);
    pool->bytes += ok ? contents.bytes - before : 0;
    pool->sent_bytes = ok ? contents.sent_bytes : pool->sent_bytes;
    pool->counted_ms = tl_system_ms();
    tl_folder_contents_release(&contents);
    return ok;
}

/* A quota does not show in the free space, so a write that fails counts as a full disk too. */
static bool is_short_of_room(struct tl_pool *pool)
{
    tl_lock(&pool->members_lock);
    bool is_failing = pool->status.disk_error.code == TL_UNAVAILABLE || pool->keeper_error.code == TL_UNAVAILABLE;
    tl_unlock(&pool->members_lock);
    return is_failing || tl_disk_free_bytes(pool->folder) < LEAST_FREE_BYTES;
}

/* Files that the service has give way to those that it lacks. More go than must, since each time lists the folder. */
static bool make_way(struct tl_pool *pool, struct tl_error *error)
{
    int64_t most = pool->options.most_bytes;
    int64_t all = pool->bytes + pool->sent_bytes;
    int64_t wanted = pool->sent_bytes == 0             ? 0
                     : is_short_of_room(pool)          ? INT64_MAX
                     : most > 0 && all > most / 10 * 8 ? all - most / 2
                                                       : 0;
    int64_t left = wanted;
    bool ok = wanted == 0 || tl_folder_make_way(pool->folder, &left, error);
    pool->sent_bytes = ok && left > 0 ? 0 : tl_max(0, pool->sent_bytes - (wanted - left));
    return ok;
}

bool tl_keep(struct tl_pool *pool, bool is_closing, struct tl_error *error)
{
    tl_lock(&pool->keep_lock);
    bool ok = make_way(pool, error);
    ok &= tend_members(pool, is_closing, error);
    ok &= (pool->old_log_bytes > 0 || begin_new_log(pool, error)) &&
          (pool->old_log_bytes == 0 || remove_old_log(pool, error));
    if (pool->options.most_bytes > 0 && tl_system_ms() - pool->counted_ms >= COUNT_EVERY_MS)
        ok &= count_bytes(pool, error);
    tl_unlock(&pool->keep_lock);
    return ok;
}

bool tl_keeper_end(struct tl_pool *pool, struct tl_error *error)
{
    tl_disk_close(&pool->log.file);
    return tl_redo_remove(pool->folder, pool->log_number, error);
}
