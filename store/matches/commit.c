#include "store/matches/commit.h"

#include "base/error.h"
#include "store/matches/journaling.h"
#include "store/matches/load.h"
#include "store/sql/hashing.h"

/* A shared database can fail over to a copy that lacks the latest commits. With random steps, a revision that some
 * node or client remembers does not come to mean something else.
 */
static int64_t next_revision(const struct tl_store *store, int64_t revision)
{
    return revision + 1 + (store->database.driver->shared ? (int64_t)(tl_random() >> 40) : 0);
}

static enum tl_action run_edit(struct tl_store *store, struct tl_job *job, bool checked, struct tl_change *change)
{
    tl_change_release(change);
    change->before = tl_store_find(store, job->id, checked, &job->error);
    if (change->before == NULL && job->error.code == TL_NO_SUCH_MATCH)
        change->before = tl_store_blank(store, job->id, &job->error);
    else if (change->before == NULL && job->error.code == TL_BAD_FILE && job->takes_damaged)
        change->before = tl_store_remains(store, job->id, &job->error);
    if (change->before == NULL)
        return TL_REFUSE;
    change->after = tl_match_copy(change->before);
    if (change->after == NULL) {
        tl_no_memory(&job->error);
        return TL_REFUSE;
    }
    change->action = job->edit(job, change->after);
    /* A retry may find its batch stored, though the standby does not have it yet. Answering now could acknowledge what
     * a failover then loses. So it is written as an empty change: that commit waits for the standby, and for all before
     * it.
     */
    if (change->action == TL_LEAVE && change->before->revision > 0 && store->database.driver->shared)
        change->action = TL_WRITE;
    if (!tl_writes(change->action))
        return change->action;
    change->after->revision = next_revision(store, change->before->revision);
    return tl_change_prepare(change, &job->error) ? change->action : TL_REFUSE;
}

/* The cached match may be behind another node's change. A write finds that out when its condition fails. A job that
 * writes nothing would never find out, so for it the match is checked here, and the job is run again if need be.
 */
enum tl_action tl_edit_draft(struct tl_store *store, struct tl_job *job, bool checked, struct tl_change *change)
{
    enum tl_action action = run_edit(store, job, checked, change);
    bool is_current = checked || tl_writes(action) || change->before == NULL;
    if (!is_current && !tl_check_current(store, change->before, &is_current, &job->error))
        action = TL_REFUSE;
    else if (!is_current)
        action = run_edit(store, job, true, change);
    change->action = action;
    return action;
}

static enum tl_fate write_and_commit(struct tl_connection *connection, struct tl_change *const *changes, size_t count,
                                     struct tl_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!changes[i]->is_journaled)
            tl_change_send_row(connection, changes[i]);
    }
    bool ok = tl_sql_wait(connection, error);
    for (size_t i = 0; ok && i < count; i++) {
        if (changes[i]->applied && !changes[i]->is_journaled)
            tl_change_send_rest(connection, changes[i]);
    }
    if (!ok || !tl_sql_wait(connection, error))
        return connection->lost ? TL_IN_DOUBT : TL_ROLLED_BACK;
    tl_sql_send(connection, "COMMIT");
    return tl_sql_wait(connection, error) ? TL_COMMITTED : TL_IN_DOUBT;
}

static enum tl_fate counted(struct tl_store *store, enum tl_fate fate)
{
    atomic_fetch_add(fate == TL_COMMITTED ? &store->commits : &store->failed_commits, 1);
    /* A rollback by a shared database, as for a locked match, could hit any node, so this node is not failing. */
    if (fate != TL_ROLLED_BACK || !store->database.driver->shared)
        store->failing_at = fate == TL_COMMITTED ? 0 : time(NULL);
    return fate;
}

/* The cache learns the outcome before anybody is answered, so that every later read sees it. */
static void tell_cache(struct tl_store *store, const struct tl_change *change, bool committed)
{
    struct tl_match *match = change->after;
    bool exists = committed && change->applied && change->action == TL_WRITE;
    if (exists && !change->is_journaled) {
        tl_timeline_unload(&match->timeline);
        tl_match_drop_attachments(match);
        tl_match_weighed(match);
    }
    if (!committed || change->applied)
        tl_cache_replace(&store->cache, match->id, strlen(match->id), exists ? &match->cached : NULL);
}

enum tl_fate tl_commit(struct tl_store *store, struct tl_change *const *changes, size_t count, struct tl_error *error)
{
    struct tl_connection *connection = tl_database_writer(&store->database, error);
    if (connection == NULL)
        return counted(store, TL_IN_DOUBT);
    tl_sql_send(connection, connection->driver->begin_write);
    /* The era begins with the first change, and not when the store opens, since a store on a full disk must still be
     * served. A shared store begins its eras when it gives out serials. */
    bool begins_era = !store->has_era && count > 0 && !connection->driver->shared;
    if (begins_era)
        tl_sql_send(connection, connection->driver->note_era,
                    TL_PARAMETERS(tl_sql_integer((int64_t)tl_random() & TL_ERA_TAG_BITS)));
    tl_journal_write(store, connection, changes, count);
    enum tl_fate fate = write_and_commit(connection, changes, count, error);
    store->has_era |= begins_era && fate == TL_COMMITTED;
    tl_journal_conclude(store, fate == TL_COMMITTED);
    for (size_t i = 0; i < count; i++)
        tell_cache(store, changes[i], fate == TL_COMMITTED);
    store->cached_serial = INT64_MAX;
    tl_database_finish_writing(&store->database);
    return counted(store, fate);
}

bool tl_edit_under_lock(struct tl_store *store, struct tl_job *job, struct tl_change *change)
{
    struct tl_connection *connection = tl_database_borrow(&store->database, &job->error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, connection->driver->begin_write);
    tl_sql_send(connection, "UPDATE matches SET revision = revision WHERE id = $1",
                TL_PARAMETERS(tl_sql_text(job->id)));
    bool ok = tl_sql_wait(connection, &job->error);
    if (ok && tl_writes(tl_edit_draft(store, job, true, change))) {
        ok = counted(store, write_and_commit(connection, &change, 1, &job->error)) == TL_COMMITTED;
        tell_cache(store, change, ok);
    } else {
        connection->driver->roll_back(connection);
    }
    tl_database_finish(&store->database, connection, &(struct tl_error){0});
    return ok;
}

bool tl_store_fold(struct tl_store *store, struct tl_error *error)
{
    return tl_journal_is_empty(store) || tl_commit(store, NULL, 0, error) == TL_COMMITTED;
}
