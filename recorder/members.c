#include "recorder/members.h"

#include <assert.h>
#include <stdlib.h>

#include "base/hash.h"
#include "system/clocks.h"

enum { EVENTS_ALONE = 1024, FRAMES_IN_POOL = 1024, EVENTS_IN_POOL = 64 };

struct tl_recorder *tl_member_new(struct tl_pool *pool, const char *id, char *path,
                                  const struct tl_recorder_options *options, struct tl_error *error)
{
    struct tl_recorder *recorder = path != NULL ? calloc(1, sizeof *recorder) : NULL;
    if (recorder == NULL) {
        if (path != NULL)
            tl_no_memory(error);
        free(path);
        return NULL;
    }
    recorder->options = *options;
    recorder->pool = pool;
    recorder->forks = tl_fork_count();
    recorder->users = 1;
    snprintf(recorder->id.text, sizeof recorder->id.text, "%s", id);
    recorder->spool = tl_spool_at(path);
    recorder->upload_id = recorder->id;
    recorder->uploader.id = pool->folder != NULL ? recorder->upload_id.text : NULL;
    recorder->uploader.jitter = tl_hash_bytes((uint64_t)tl_calendar_us(), path, strlen(path));
    recorder->report.synced = tl_timeline_empty();
    recorder->report.upload = pool->sender != NULL ? TL_UPLOAD_OK : TL_UPLOAD_OFF;
    tl_lock_init(&recorder->report_lock);

    int frames = options->queue_frames > 0 ? options->queue_frames
                 : pool->folder != NULL    ? FRAMES_IN_POOL
                                           : TL_QUEUED_FRAMES;
    int events = options->queue_events > 0 ? options->queue_events
                 : pool->folder != NULL    ? EVENTS_IN_POOL
                                           : EVENTS_ALONE;
    if (tl_queue_init(&recorder->queue, (size_t)frames, (size_t)events) || tl_no_memory(error))
        return recorder;
    tl_member_release(recorder);
    return NULL;
}

void tl_member_release(struct tl_recorder *recorder)
{
    if (recorder == NULL || atomic_fetch_sub(&recorder->users, 1) > 1)
        return;
    tl_queue_free(&recorder->queue);
    tl_spool_release(&recorder->spool);
    tl_timeline_release(&recorder->report.synced);
    TL_RELEASE(recorder->uploader.batch.body);
    free(recorder);
}

void tl_member_publish(struct tl_recorder *recorder)
{
    struct tl_timeline copy = tl_timeline_copy(&recorder->spool.timeline);
    tl_lock(&recorder->report_lock);
    tl_timeline_adopt(&recorder->report.synced, &copy, true);
    recorder->report.writes++;
    recorder->report.refused = recorder->spool.refused;
    tl_unlock(&recorder->report_lock);
}

struct tl_recorder *tl_member_load(struct tl_pool *pool, const char *id, struct tl_error *error)
{
    struct tl_recorder *recorder =
        tl_member_new(pool, id, tl_path_of_match(pool->folder, id, error), &(struct tl_recorder_options){0}, error);
    if (recorder == NULL || !tl_spool_load(&recorder->spool, error) || !tl_recall_match(recorder, error)) {
        tl_member_release(recorder);
        return NULL;
    }
    recorder->has_file = true;
    recorder->stage = recorder->spool.timeline.outcome == TL_NO_OUTCOME ? TL_CLOSED : TL_RETIRED;
    recorder->closed_ms = tl_system_ms();
    tl_member_publish(recorder);
    return recorder;
}

static int by_hash(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

bool tl_members_know(struct tl_pool *pool, const struct tl_folder_contents *contents, struct tl_error *error)
{
    if (contents->used.count > 0 && !TL_APPEND(pool->used, contents->used.items, contents->used.count))
        return tl_no_memory(error);
    TL_SORT(pool->used, by_hash);
    return true;
}

bool tl_members_claim(struct tl_pool *pool, const char *id, struct tl_error *error)
{
    uint64_t hash = tl_hash_of_id(id);
    size_t count = pool->used.count;
    if (count > 0 && bsearch(&hash, pool->used.items, count, sizeof hash, by_hash) != NULL)
        return tl_fail(error, TL_CONFLICT,
                       "an earlier match has this id; give each match its own, as by adding a count or the time");
    if (!TL_PUSH(pool->used, hash))
        return tl_no_memory(error);
    for (; count > 0 && pool->used.items[count - 1] > hash; count--)
        pool->used.items[count] = pool->used.items[count - 1];
    pool->used.items[count] = hash;
    return true;
}

bool tl_members_add(struct tl_pool *pool, struct tl_recorder *recorder, struct tl_error *error)
{
    return TL_PUSH(pool->members, (struct tl_member){tl_hash_of_id(recorder->id.text), recorder}) ||
           tl_no_memory(error);
}

bool tl_members_admit(struct tl_pool *pool, struct tl_recorder *recorder, struct tl_error *error)
{
    tl_lock(&pool->members_lock);
    bool ok = tl_members_add(pool, recorder, error);
    tl_unlock(&pool->members_lock);
    if (!ok)
        tl_member_release(recorder);
    return ok;
}

/* A thousand hashes are searched in a microsecond. */
struct tl_recorder *tl_members_find(const struct tl_pool *pool, const char *id)
{
    uint64_t hash = tl_hash_of_id(id);
    for (size_t i = 0; i < pool->members.count; i++) {
        const struct tl_member *member = &pool->members.items[i];
        if (member->id_hash == hash && strcmp(member->recorder->id.text, id) == 0)
            return member->recorder;
    }
    return NULL;
}

void tl_members_remove(struct tl_pool *pool, struct tl_recorder *recorder)
{
    tl_lock(&pool->members_lock);
    assert(recorder->stage == TL_RETIRED);
    struct tl_member *member = pool->members.items;
    while (member->recorder != recorder)
        member++;
    *member = pool->members.items[--pool->members.count];
    tl_unlock(&pool->members_lock);
    tl_member_release(recorder);
}

bool tl_members_copy(struct tl_pool *pool, tl_members *copy, struct tl_error *error)
{
    *copy = (tl_members){0};
    tl_lock(&pool->members_lock);
    bool ok = pool->members.count == 0 || TL_APPEND(*copy, pool->members.items, pool->members.count);
    for (size_t i = 0; i < copy->count; i++)
        copy->items[i].recorder->users++;
    tl_unlock(&pool->members_lock);
    return ok || tl_no_memory(error);
}

void tl_members_release(tl_members *members)
{
    for (size_t i = 0; i < members->count; i++)
        tl_member_release(members->items[i].recorder);
    TL_RELEASE(*members);
}

bool tl_is_settled(struct tl_recorder *recorder)
{
    const struct tl_report *report = &recorder->report;
    tl_lock(&recorder->report_lock);
    bool is_settled =
        report->upload == TL_UPLOAD_OFF || report->upload == TL_UPLOAD_STOPPED || report->sent_writes == report->writes;
    tl_unlock(&recorder->report_lock);
    return is_settled;
}

static void note_refusal(struct tl_pool *pool, const char *id, const struct tl_error *cause, bool is_late)
{
    struct tl_error refusal = *cause;
    tl_error_prefix(&refusal, "%s", id);
    tl_lock(&pool->members_lock);
    pool->status.refused++;
    pool->status.refusal = refusal;
    if (is_late)
        pool->late_refusal = refusal;
    tl_unlock(&pool->members_lock);
}

void tl_note_refusal(struct tl_pool *pool, const char *id, const struct tl_error *cause)
{
    note_refusal(pool, id, cause, false);
}

void tl_note_late_refusal(struct tl_pool *pool, const char *id, const struct tl_error *cause)
{
    note_refusal(pool, id, cause, true);
}

void tl_note_trouble(struct tl_pool *pool, struct tl_error *which, const struct tl_error *cause)
{
    tl_lock(&pool->members_lock);
    *which = cause != NULL ? *cause : (struct tl_error){TL_OK};
    tl_unlock(&pool->members_lock);
}
