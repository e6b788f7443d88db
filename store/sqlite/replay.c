#include "store/sqlite/replay.h"

#include "base/error.h"
#include "store/matches/load.h"
#include "store/matches/row.h"
#include "store/sqlite/backlog.h"
#include "store/sqlite/journal_batch.h"
#include "store/sqlite/schema.h"
#include "timeline/model/stored.h"

struct replay {
    struct tl_store *store;
    struct tl_error *error;
    bool ok;
    int64_t lost_serial;       /* That of the last row which cannot be read. It may have held any match's batches. */
    TL_ARRAY(int64_t) damaged; /* Incarnations. */
};

static bool redo(struct tl_store *store, struct tl_change *change, const struct tl_journal_batch *batch,
                 struct tl_error *error)
{
    struct tl_match *match = change->after = tl_match_copy(change->before);
    if (match == NULL)
        return tl_no_memory(error);
    match->revision = batch->revision;
    match->next_seq = batch->next_seq;
    match->last_body = batch->last_body;
    match->arrival = batch->arrival;
    if (!tl_load_growth(&match->timeline, batch->growth, error) || !tl_change_prepare(change, error))
        return false;
    if (!tl_backlog_stage_batch(store->backlog, tl_backlog_find(store->backlog, match->id), change, batch->serial))
        return tl_no_memory(error);
    tl_backlog_conclude(store->backlog, true);
    tl_cache_replace(&store->cache, match->id, strlen(match->id), &match->cached);
    return true;
}

static void forget(struct tl_store *store, const char *id)
{
    struct tl_backlog_item *item = tl_backlog_find(store->backlog, id);
    if (item != NULL) {
        tl_backlog_stage_fold(store->backlog, item);
        tl_backlog_conclude(store->backlog, true);
    }
    tl_cache_replace(&store->cache, id, strlen(id), NULL);
}

/* A row stays until all its batches are folded, so some may have been, and their matches even deleted. A match that
 * cannot take its batch is left out of the backlog.
 */
static bool redo_unless_folded(struct tl_store *store, const struct tl_journal_batch *batch, struct tl_error *error)
{
    const char *id = batch->id;
    const struct tl_backlog_item *item = tl_backlog_find(store->backlog, id);
    int64_t revision = item != NULL ? item->now.match->revision : INT64_MAX;
    if (item == NULL && !tl_read_revision(store, id, batch->incarnation, &revision, error))
        return false;
    if (batch->revision <= revision)
        return true;
    struct tl_change change = {TL_WRITE, tl_store_find(store, id, false, error)};
    bool ok = change.before != NULL && (batch->revision - 1 == revision || tl_fail_as_damaged(error)) &&
              redo(store, &change, batch, error);
    tl_change_release(&change);
    if (!ok && error->code == TL_BAD_FILE)
        forget(store, id);
    return ok || error->code == TL_BAD_FILE;
}

static bool replay_batch(struct tl_store *store, struct tl_wire *batches, struct tl_error *error)
{
    struct tl_journal_batch batch = tl_get_journal_batch(batches);
    return batches->bad || redo_unless_folded(store, &batch, error);
}

static bool replay_row(void *context, const struct tl_value *row)
{
    struct replay *replay = context;
    int64_t serial = row[2].integer;
    struct tl_wire batches = tl_wire_over(row[0].bytes, row[0].length);
    batches.bad = !tl_blob_is_true((uint64_t)serial, row);
    while (replay->ok && !batches.bad && batches.left > 0)
        replay->ok = replay_batch(replay->store, &batches, replay->error);
    replay->lost_serial = batches.bad ? serial : replay->lost_serial;
    return true;
}

/* `row` is a match that is known to have batches in the journal. It is whole only if they all were replayed, and the
 * last came after any row that is lost.
 */
static bool check_replayed(void *context, const struct tl_value *row)
{
    struct replay *replay = context;
    const struct tl_backlog_item *item = tl_backlog_find(replay->store->backlog, row[0].bytes);
    if (item != NULL && item->now.serial > replay->lost_serial)
        return true;
    forget(replay->store, row[0].bytes);
    return TL_PUSH(replay->damaged, row[1].integer);
}

/* Marks the matches that lost acknowledged batches, so that their rows are not served as if they were complete. */
static bool mark_damaged(struct replay *replay)
{
    struct tl_database *database = &replay->store->database;
    struct tl_connection *connection = tl_database_writer(database, replay->error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, connection->driver->begin_write);
    for (size_t i = 0; i < replay->damaged.count; i++) {
        struct tl_value incarnation = tl_sql_integer(replay->damaged.items[i]);
        tl_sql_send(connection,
                    "UPDATE matches SET checksum = " TL_NO_CHECKSUM ", listed_checksum = " TL_NO_CHECKSUM
                    " WHERE id = (SELECT id FROM changes WHERE incarnation = $1)",
                    TL_PARAMETERS(incarnation));
        tl_sql_send(connection, "UPDATE changes SET stamp = (" TL_LAST_JOURNALED_SERIAL ") + 1 WHERE incarnation = $1",
                    TL_PARAMETERS(incarnation));
    }
    tl_sql_send(connection, "COMMIT");
    bool ok = tl_sql_wait(connection, replay->error);
    tl_database_finish_writing(database);
    return ok;
}

bool tl_journal_replay(struct tl_store *store, struct tl_error *error)
{
    struct replay replay = {store, error, true};
    bool ok = tl_database_read(&store->database, error, "SELECT batches, checksum, stamp FROM journal ORDER BY stamp",
                               .on_row = replay_row, &replay);
    if (!ok || !replay.ok)
        return false;
    /* The serial 0 marks each match that had batches in the journal, so any that lost some can be found. */
    ok = tl_database_read(&store->database, error, "SELECT id, incarnation FROM changes WHERE stamp = 0",
                          .on_row = check_replayed, &replay);
    if (ok && replay.damaged.count > 0)
        ok = mark_damaged(&replay);
    TL_RELEASE(replay.damaged);
    return ok;
}
