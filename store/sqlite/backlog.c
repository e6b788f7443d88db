#include "store/sqlite/backlog.h"

#include <assert.h>

#include "store/sql/hashing.h"
#include "store/sqlite/schema.h"

struct tl_backlog *tl_backlog_new(uint64_t seed)
{
    struct tl_backlog *backlog = malloc(sizeof *backlog);
    if (backlog != NULL)
        *backlog = (struct tl_backlog){.lock = PTHREAD_MUTEX_INITIALIZER, .seed = seed, .staged_after = INT64_MAX};
    return backlog;
}

void tl_backlog_free(struct tl_backlog *backlog)
{
    for (struct tl_backlog_item *item = backlog->items; item != NULL; item = item->hh.next)
        tl_backlog_stage_fold(backlog, item);
    tl_backlog_conclude(backlog, true);
    assert(tl_backlog_is_empty(backlog));
    free(backlog);
}

bool tl_backlog_is_empty(const struct tl_backlog *backlog)
{
    return backlog->items == NULL;
}

struct tl_backlog_item *tl_backlog_find(const struct tl_backlog *backlog, const char *id)
{
    struct tl_backlog_item *item;
    size_t length = strlen(id);
    HASH_FIND_BYHASHVALUE(hh, backlog->items, id, (unsigned)length, tl_seeded_hash(backlog->seed, id, length), item);
    return item;
}

static struct tl_backlog_item *add(struct tl_backlog *backlog, const char *id)
{
    size_t length = strlen(id);
    unsigned hash = tl_seeded_hash(backlog->seed, id, length);
    struct tl_backlog_item *item = calloc(1, sizeof *item + length + 1);
    if (item == NULL)
        return NULL;
    memcpy(item->id, id, length + 1);
    pthread_mutex_lock(&backlog->lock);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, backlog->items, item->id, (unsigned)length, hash, item);
    pthread_mutex_unlock(&backlog->lock);
    if (TL_WAS_ADDED(item))
        return item;
    free(item);
    return NULL;
}

static void stage(struct tl_backlog *backlog, struct tl_backlog_item *item, struct tl_unfolded next)
{
    assert(!item->is_staged && backlog->staged_after == INT64_MAX);
    tl_match_share(next.match);
    item->next = next;
    item->is_staged = true;
    LL_PREPEND2(backlog->staged, item, next_staged);
}

void tl_backlog_stage_fold(struct tl_backlog *backlog, struct tl_backlog_item *item)
{
    stage(backlog, item, (struct tl_unfolded){0});
}

void tl_backlog_publish(struct tl_backlog *backlog, int64_t last_serial)
{
    assert(backlog->staged_after == INT64_MAX);
    pthread_mutex_lock(&backlog->lock);
    backlog->staged_after = last_serial;
    pthread_mutex_unlock(&backlog->lock);
}

static size_t weight_of(const struct tl_match *match)
{
    return match != NULL ? match->cached.weight : 0;
}

static void pin(struct tl_match *match, bool is_pinned)
{
    if (match != NULL)
        match->cached.is_pinned = is_pinned;
}

void tl_backlog_conclude(struct tl_backlog *backlog, bool committed)
{
    pthread_mutex_lock(&backlog->lock);
    for (struct tl_backlog_item *item; (item = backlog->staged) != NULL;) {
        struct tl_unfolded kept = committed ? item->next : item->now;
        backlog->staged = item->next_staged;
        backlog->weight += weight_of(kept.match) - weight_of(item->now.match);
        pin(item->now.match, false);
        pin(kept.match, true);
        tl_match_release(committed ? item->now.match : item->next.match);
        item->now = kept;
        item->is_staged = false;
        if (kept.match == NULL) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it cannot tell that each is in the table. */
            HASH_DELETE(hh, backlog->items, item);
            free(item);
        }
    }
    backlog->staged_after = INT64_MAX;
    pthread_mutex_unlock(&backlog->lock);
}

struct tl_match *tl_backlog_get(struct tl_backlog *backlog, const char *id)
{
    pthread_mutex_lock(&backlog->lock);
    const struct tl_backlog_item *item = tl_backlog_find(backlog, id);
    struct tl_match *match = item != NULL ? tl_match_share(item->now.match) : NULL;
    pthread_mutex_unlock(&backlog->lock);
    return match;
}

/* Under the lock, the snapshot is either the one that was last concluded or the one that is staged. */
int64_t tl_backlog_view(struct tl_backlog *backlog, struct tl_connection *connection, tl_keep_unfolded *keep,
                        void *context)
{
    int64_t last_serial = 0;
    pthread_mutex_lock(&backlog->lock);
    tl_sql_send(connection, TL_LAST_JOURNALED_SERIAL, .on_row = tl_sql_keep_integer, &last_serial);
    bool has_staged = last_serial > backlog->staged_after;
    for (const struct tl_backlog_item *item = backlog->items; item != NULL; item = item->hh.next) {
        const struct tl_unfolded *unfolded = has_staged && item->is_staged ? &item->next : &item->now;
        if (unfolded->match != NULL && !keep(context, unfolded))
            tl_sql_no_memory(connection);
    }
    pthread_mutex_unlock(&backlog->lock);
    return last_serial;
}

bool tl_backlog_stage_batch(struct tl_backlog *backlog, struct tl_backlog_item *item, struct tl_change *change,
                            int64_t serial)
{
    struct tl_unfolded next = {change->after, change->after->incarnation, serial, {.day = TL_UNKNOWN}};
    if (item != NULL) {
        assert(item->now.match != NULL);
        next.part = item->now.part;
        if (change->days.count > 0)
            tl_day_part_add(&next.part, change->days.items);
    } else if ((item = add(backlog, change->after->id)) != NULL) {
        item->row_revision = change->before->revision;
        item->first_serial = serial;
        item->first_us = change->after->arrival.at_us;
        next.part.day = change->days.count > 0 ? change->days.items->day : TL_UNKNOWN;
    } else {
        return false;
    }
    stage(backlog, item, next);
    change->is_journaled = true;
    change->applied = 1;
    return true;
}
