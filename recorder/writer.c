#include "recorder/writer.h"

#include <inttypes.h>

#include "recorder/members.h"
#include "recorder/redo.h"
#include "system/clocks.h"

struct write {
    struct tl_recorder *recorder;
    struct tl_staged staged;
};

struct round {
    struct tl_pool *pool;
    TL_ARRAY(struct write) writes;
    tl_bytes redo;
    const char *new_path;           /* One of the files that it has created, if any. */
    const struct tl_error *no_room; /* Why frames are dropped, or NULL. */
    struct tl_error *error;         /* That of a match that failed. */
    bool ok;
};

bool tl_check_folder_room(const struct tl_pool *pool, int tenths, struct tl_error *error)
{
    int64_t most = pool->options.most_bytes;
    return most == 0 || pool->bytes < most / 10 * tenths ||
           tl_fail(error, TL_TOO_LARGE,
                   "what the pool has not sent takes %" PRId64 " of the %" PRId64
                   " bytes that it may; bring the service back, or raise most_bytes",
                   (int64_t)pool->bytes, most);
}

static void report(struct round *round, struct tl_recorder *recorder, const struct tl_error *failure)
{
    tl_lock(&recorder->report_lock);
    recorder->report.disk_error = failure != NULL ? *failure : (struct tl_error){TL_OK};
    if (failure != NULL) {
        tl_error_prefix(&recorder->report.disk_error, "%s", recorder->spool.path);
        *round->error = recorder->report.disk_error;
        round->ok = false;
    }
    tl_unlock(&recorder->report_lock);
}

static bool create_file(struct round *round, struct tl_recorder *recorder, struct tl_error *error)
{
    if (tl_spool_create(&recorder->spool, error)) {
        round->new_path = recorder->spool.path;
        return true;
    }
    if (error->code != TL_UNAVAILABLE) {
        recorder->is_refused = true;
        tl_note_late_refusal(round->pool, recorder->id.text, error);
    }
    return false;
}

static bool stage(struct round *round, struct tl_recorder *recorder, struct tl_error *error)
{
    bool in_folder = round->pool->folder != NULL;
    if (in_folder ? !recorder->has_file && !create_file(round, recorder, error)
                  : !tl_spool_keep_hold(&recorder->spool, error))
        return false;
    if (recorder->is_behind)
        return tl_fail(error, TL_UNAVAILABLE,
                       "a write to it failed, and it cannot be written afresh yet; check the disk");
    if (!TL_APPEND(round->writes, NULL, 1))
        return tl_no_memory(error);
    struct write *write = TL_LAST(round->writes);
    write->recorder = recorder;
    if (tl_spool_stage(&recorder->spool, &recorder->queue, round->no_room, &write->staged, error) &&
        (!in_folder || tl_redo_add(&round->redo, recorder->id.text, &recorder->spool.timeline, &write->staged) ||
         tl_no_memory(error)))
        return true;
    tl_spool_conclude(&recorder->spool, &write->staged, false);
    round->writes.count--;
    return false;
}

static bool make_durable(struct round *round, struct tl_error *error)
{
    struct tl_pool *pool = round->pool;
    if (pool->folder == NULL)
        return round->writes.count == 0 ||
               tl_spool_write_synced(&round->writes.items->recorder->spool, &round->writes.items->staged, error);
    int64_t before = pool->log.size;
    bool ok = (round->new_path == NULL || tl_disk_sync_folder_of(round->new_path, error)) &&
              tl_redo_commit(&pool->log, round->redo, error);
    pool->bytes += pool->log.size - before;
    return ok;
}

/* The queue is released last. Whoever sees it empty then knows that the spool is at rest. */
static void conclude(struct round *round, struct write *write, const struct tl_error *failure)
{
    struct tl_recorder *recorder = write->recorder;
    struct tl_error error;
    if (failure == NULL && round->pool->folder != NULL) {
        int64_t before = recorder->spool.out.size;
        recorder->has_file = true;
        recorder->is_behind |=
            !tl_spool_write(&recorder->spool, write->staged.blocks, TL_COUNT(write->staged.blocks), &error);
        round->pool->bytes += recorder->spool.out.size - before;
    }
    tl_spool_conclude(&recorder->spool, &write->staged, failure == NULL);
    report(round, recorder, failure);
    if (failure == NULL) {
        tl_member_publish(recorder);
        tl_queue_release(&write->staged.reader);
    }
}

static void write_members(struct round *round, tl_members members, const struct tl_recorder *only)
{
    struct tl_error error;
    for (size_t i = 0; i < members.count; i++) {
        struct tl_recorder *recorder = members.items[i].recorder;
        bool is_forked = recorder->forks != tl_fork_count();
        bool is_due = is_forked || (!tl_queue_is_empty(&recorder->queue) && !recorder->is_refused);
        if (is_due && (only == NULL || only == recorder) && !stage(round, recorder, &error))
            report(round, recorder, &error);
    }
    bool is_durable = make_durable(round, &error);
    for (size_t i = 0; i < round->writes.count; i++)
        conclude(round, &round->writes.items[i], is_durable ? NULL : &error);
}

bool tl_write_round(struct tl_pool *pool, struct tl_recorder *only, struct tl_error *error)
{
    struct tl_error no_room;
    struct round round = {pool, .no_room = tl_check_folder_room(pool, 10, &no_room) ? NULL : &no_room, .error = error};
    tl_members members;
    tl_lock(&pool->write_lock);
    pool->writing_since_ms = tl_system_ms();
    round.ok = tl_members_copy(pool, &members, error);
    write_members(&round, members, only);
    pool->writing_since_ms = 0;
    tl_unlock(&pool->write_lock);

    if (only == NULL && pool->folder != NULL)
        tl_note_trouble(pool, &pool->status.disk_error, round.ok ? round.no_room : error);
    tl_members_release(&members);
    TL_RELEASE(round.writes);
    TL_RELEASE(round.redo);
    return round.ok;
}
