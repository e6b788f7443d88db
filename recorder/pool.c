#include "recorder/pool.h"

#include <inttypes.h>

#include "base/sized.h"
#include "recorder/keeper.h"
#include "recorder/members.h"
#include "recorder/sender.h"
#include "recorder/writer.h"
#include "system/clocks.h"

enum {
    USUAL_FLUSH_MS = 250,
    USUAL_CLOSE_WAIT_MS = 5000,
    USUAL_RESUME_WITHIN_MS = 600000,
    STALLED_AFTER_MS = 1000,
    KEEP_EVERY_MS = 250,
    CLOSING_POLL_MS = 10,
};

static bool fill_in_options(struct tl_pool_options *options, struct tl_error *error)
{
    if (options->flush_ms < 0 || options->close_wait_ms < 0)
        return tl_fail(error, TL_BAD_REQUEST,
                       "flush_ms or close_wait_ms is negative; give milliseconds, or 0 for the default");
    if (options->most_bytes < 0 || options->resume_within_ms < 0)
        return tl_fail(error, TL_BAD_REQUEST, "most_bytes or resume_within_ms is negative; give 0 for the default");
    options->flush_ms = options->flush_ms > 0 ? options->flush_ms : USUAL_FLUSH_MS;
    options->close_wait_ms = options->close_wait_ms > 0 ? options->close_wait_ms : USUAL_CLOSE_WAIT_MS;
    options->resume_within_ms = options->resume_within_ms > 0 ? options->resume_within_ms : USUAL_RESUME_WITHIN_MS;
    return true;
}

struct tl_pool *tl_pool_new(const char *folder, struct tl_pool_options options, struct tl_error *error)
{
    struct tl_pool *pool = calloc(1, sizeof *pool);
    if (pool == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    pool->options = options;
    pool->forks = tl_fork_count();
    pool->log.file = TL_NO_FILE;
    tl_lock_init(&pool->members_lock);
    tl_lock_init(&pool->write_lock);
    tl_lock_init(&pool->keep_lock);
    if (fill_in_options(&pool->options, error) &&
        (folder == NULL || (pool->folder = tl_disk_absolute(folder, error)) != NULL) &&
        (options.url == NULL || (pool->sender = tl_sender_new(pool, error)) != NULL))
        return pool;
    tl_pool_free(pool);
    return NULL;
}

void tl_pool_free(struct tl_pool *pool)
{
    tl_worker_stop(&pool->writer);
    tl_worker_stop(&pool->keeper);
    tl_sender_free(pool->sender);
    tl_members_release(&pool->members);
    TL_RELEASE(pool->waiting);
    TL_RELEASE(pool->used);
    tl_disk_close(&pool->log.file);
    tl_disk_unlock_path(&pool->folder_lock);
    free(pool->folder);
    free(pool);
}

static int64_t run_writer(void *context)
{
    struct tl_pool *pool = context;
    int64_t began_ms = tl_system_ms();
    tl_write_round(pool, NULL, &(struct tl_error){0});
    return pool->options.flush_ms - (tl_system_ms() - began_ms);
}

static int64_t run_keeper(void *context)
{
    struct tl_pool *pool = context;
    struct tl_error error;
    tl_note_trouble(pool, &pool->keeper_error, tl_keep(pool, false, &error) ? NULL : &error);
    return KEEP_EVERY_MS;
}

bool tl_pool_start(struct tl_pool *pool, struct tl_error *error)
{
    return pool->options.manual || (tl_worker_start(&pool->writer, run_writer, pool, error) &&
                                    (pool->folder == NULL || tl_worker_start(&pool->keeper, run_keeper, pool, error)) &&
                                    (pool->sender == NULL || tl_sender_start(pool->sender, error)));
}

struct tl_pool *tl_pool_open_sized(const char *folder, const struct tl_pool_options *options, size_t size,
                                   struct tl_error *error)
{
    struct tl_error unused;
    struct tl_pool_options all = {0};
    error = error != NULL ? error : &unused;
    if (options != NULL)
        tl_copy_sized(&all, sizeof all, options, size);
    struct tl_pool *pool = tl_pool_new(folder, all, error);
    if (pool == NULL ||
        ((tl_keeper_begin(pool, error) || tl_fail_within(error, "%s", folder)) && tl_pool_start(pool, error)))
        return pool;
    tl_pool_free(pool);
    return NULL;
}

bool tl_pool_pump(struct tl_pool *pool, struct tl_error *error)
{
    struct tl_error unused;
    if (!tl_check_pool_not_forked(pool, error))
        return false;
    bool ok = tl_write_round(pool, NULL, error != NULL ? error : &unused);
    if (pool->options.manual && pool->sender != NULL)
        tl_sender_pump(pool->sender);
    if (pool->options.manual)
        run_keeper(pool);
    return ok;
}

enum tl_disk_state tl_disk_state_of(const struct tl_pool *pool, struct tl_error *error)
{
    int64_t since_ms = pool->writing_since_ms;
    if (since_ms == 0 || tl_system_ms() - since_ms <= STALLED_AFTER_MS)
        return error->code == TL_OK ? TL_DISK_OK : TL_DISK_FAILING;
    tl_error_set(error, TL_UNAVAILABLE, "a write has taken over a second; check the disk");
    return TL_DISK_STALLED;
}

static struct tl_pool_status status_of(struct tl_pool *pool)
{
    tl_lock(&pool->members_lock);
    struct tl_pool_status status = pool->status;
    if (status.disk_error.code == TL_OK)
        status.disk_error = pool->keeper_error;
    for (size_t i = 0; i < pool->members.count; i++) {
        struct tl_recorder *recorder = pool->members.items[i].recorder;
        bool is_unwritten = !recorder->is_refused && !tl_queue_is_empty(&recorder->queue);
        status.open += recorder->stage == TL_OPEN;
        status.owed += recorder->stage != TL_OPEN && (is_unwritten || !tl_is_settled(recorder));
    }
    tl_unlock(&pool->members_lock);
    status.owed += pool->waiting_count;
    status.bytes = pool->bytes + pool->sent_bytes;
    status.disk = tl_disk_state_of(pool, &status.disk_error);
    status.upload = pool->sender == NULL                ? TL_UPLOAD_OFF
                    : status.upload_error.code == TL_OK ? TL_UPLOAD_OK
                                                        : TL_UPLOAD_RETRYING;
    return status;
}

void tl_pool_status_sized(struct tl_pool *pool, struct tl_pool_status *status, size_t size)
{
    struct tl_pool_status all = {.disk = TL_DISK_FAILING};
    if (tl_check_pool_not_forked(pool, &all.disk_error))
        all = status_of(pool);
    tl_copy_sized(status, size, &all, sizeof all);
}

static bool is_settled(const struct tl_pool *pool)
{
    bool all = pool->waiting.count == 0;
    for (size_t i = 0; i < pool->members.count; i++)
        all &= tl_is_settled(pool->members.items[i].recorder);
    return all;
}

bool tl_pool_send_rest(struct tl_pool *pool)
{
    int64_t deadline_ms = tl_system_ms() + pool->options.close_wait_ms;
    if (pool->sender != NULL)
        tl_sender_hurry(pool->sender, deadline_ms);
    while (!is_settled(pool)) {
        int64_t wait_ms = pool->sender != NULL ? tl_sender_pump(pool->sender) : 0;
        if (pool->folder != NULL)
            tl_keep(pool, true, &(struct tl_error){0});
        if (tl_system_ms() >= deadline_ms)
            break;
        tl_sleep_ms(tl_max(0, tl_min(wait_ms, CLOSING_POLL_MS)));
    }
    return is_settled(pool);
}

static bool finish(struct tl_pool *pool, struct tl_error *error)
{
    tl_worker_stop(&pool->writer);
    tl_worker_stop(&pool->keeper);
    tl_lock(&pool->members_lock);
    for (size_t i = 0; i < pool->members.count; i++) {
        struct tl_recorder *recorder = pool->members.items[i].recorder;
        recorder->stage = recorder->stage == TL_OPEN ? TL_CLOSED : recorder->stage;
    }
    tl_unlock(&pool->members_lock);

    /* A file that is behind takes no writes until the keeper has been there. */
    tl_keep(pool, true, error);
    bool is_written = tl_write_round(pool, NULL, error);
    tl_keep(pool, true, &(struct tl_error){0});
    bool is_sent = tl_pool_send_rest(pool);
    if (!tl_keep(pool, true, is_written ? error : &(struct tl_error){0}) || !is_written || !tl_keeper_end(pool, error))
        return false;
    struct tl_pool_status status = status_of(pool);
    if (!is_sent)
        return tl_fail(error, TL_UNAVAILABLE,
                       "the files are whole, but %" PRId64
                       " of them are not all uploaded; the folder's next pool sends them, or tickline push: %s",
                       status.owed, status.upload_error.code != TL_OK ? status.upload_error.detail : "time ran out");
    return pool->late_refusal.code == TL_OK || tl_fail(error, pool->late_refusal.code, "%s", pool->late_refusal.detail);
}

bool tl_pool_close(struct tl_pool *pool, struct tl_error *error)
{
    struct tl_error unused;
    if (pool == NULL || !tl_check_pool_not_forked(pool, error))
        return pool == NULL;
    bool ok = finish(pool, error != NULL ? error : &unused);
    tl_pool_free(pool);
    return ok;
}
