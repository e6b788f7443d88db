#include "store/backlog.h"

void tl_backlog_init(struct tl_backlog *backlog, uint64_t seed)
{
    *backlog = (struct tl_backlog){.lock = PTHREAD_MUTEX_INITIALIZER, .seed = seed, .staged_after = INT64_MAX};
}

void tl_backlog_destroy(struct tl_backlog *backlog)
{
    for (struct tl_lag *lag = backlog->lags; lag != NULL; lag = lag->hh.next)
        tl_backlog_stage(backlog, lag, (struct tl_pending){0});
    tl_backlog_conclude(backlog, true);
}

struct tl_lag *tl_backlog_find(const struct tl_backlog *backlog, const char *id)
{
    struct tl_lag *lag;
    size_t length = strlen(id);
    HASH_FIND_BYHASHVALUE(hh, backlog->lags, id, (unsigned)length, tl_seeded_hash(backlog->seed, id, length), lag);
    return lag;
}

struct tl_lag *tl_backlog_add(struct tl_backlog *backlog, const char *id)
{
    size_t length = strlen(id);
    unsigned hash = tl_seeded_hash(backlog->seed, id, length);
    struct tl_lag *lag = calloc(1, sizeof *lag + length + 1);
    if (lag == NULL)
        return NULL;
    memcpy(lag->id, id, length + 1);
    pthread_mutex_lock(&backlog->lock);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, backlog->lags, lag->id, (unsigned)length, hash, lag);
    pthread_mutex_unlock(&backlog->lock);
    if (TL_WAS_ADDED(lag))
        return lag;
    free(lag);
    return NULL;
}

void tl_backlog_stage(struct tl_backlog *backlog, struct tl_lag *lag, struct tl_pending next)
{
    tl_match_share(next.match);
    lag->next = next;
    lag->is_staged = true;
    LL_PREPEND2(backlog->staged, lag, next_staged);
}

void tl_backlog_seal(struct tl_backlog *backlog, int64_t last_stamp)
{
    pthread_mutex_lock(&backlog->lock);
    backlog->staged_after = last_stamp;
    pthread_mutex_unlock(&backlog->lock);
}

static size_t weight_of(const struct tl_match *match)
{
    return match != NULL ? match->cached.weight : 0;
}

void tl_backlog_conclude(struct tl_backlog *backlog, bool committed)
{
    pthread_mutex_lock(&backlog->lock);
    for (struct tl_lag *lag; (lag = backlog->staged) != NULL;) {
        struct tl_pending kept = committed ? lag->next : lag->now;
        backlog->staged = lag->next_staged;
        backlog->weight += weight_of(kept.match) - weight_of(lag->now.match);
        tl_match_release(committed ? lag->now.match : lag->next.match);
        lag->now = kept;
        lag->is_staged = false;
        if (kept.match == NULL) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it cannot tell that each is in the table. */
            HASH_DELETE(hh, backlog->lags, lag);
            free(lag);
        }
    }
    backlog->staged_after = INT64_MAX;
    pthread_mutex_unlock(&backlog->lock);
}

struct tl_match *tl_backlog_get(struct tl_backlog *backlog, const char *id)
{
    pthread_mutex_lock(&backlog->lock);
    const struct tl_lag *lag = tl_backlog_find(backlog, id);
    struct tl_match *match = lag != NULL ? tl_match_share(lag->now.match) : NULL;
    pthread_mutex_unlock(&backlog->lock);
    return match;
}

/* Under the lock, the snapshot is either the one that was last concluded or the one that is staged. */
int64_t tl_backlog_view(struct tl_backlog *backlog, struct tl_connection *connection, tl_keep_pending *keep,
                        void *context)
{
    int64_t last_stamp = 0;
    pthread_mutex_lock(&backlog->lock);
    tl_sql_send(connection, TL_LAST_JOURNALED_STAMP, .on_row = tl_sql_keep_integer, &last_stamp);
    bool has_staged = last_stamp > backlog->staged_after;
    for (const struct tl_lag *lag = backlog->lags; lag != NULL; lag = lag->hh.next) {
        const struct tl_pending *pending = has_staged && lag->is_staged ? &lag->next : &lag->now;
        if (pending->match != NULL && !keep(context, pending))
            tl_sql_no_memory(connection);
    }
    pthread_mutex_unlock(&backlog->lock);
    return last_stamp;
}
