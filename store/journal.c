/* The journal, for a database that one process has to itself (docs/architecture.md).
 *
 * A live batch brings a hundred bytes, and its match's rows lie in three pages. So the batches of a commit that only
 * add to their tails go into one row here, and the backlog has those matches until they are folded into their own rows.
 */
#include "store/internal.h"
#include "timeline/stored.h"

enum {
    /* A match is folded when it seals a chunk, every 16 s at 64 Hz. These bound the journal for those that do not. */
    MOST_BATCHES_A_MATCH = 24,
    LONGEST_LAG_US = 60 * TL_SECOND_US,
    MOST_OVERDUE_FOLDS = 256, /* In one commit, beyond one for each of its changes. */
};

struct writing {
    struct tl_store *store;
    struct tl_connection *connection;
    int64_t stamp; /* The latest that is given out. */
    size_t weight; /* The backlog's, with the matches that join it now. */
    tl_bytes batches;
    tl_bytes growth; /* Room for one batch's. */
};

/* A batch is its match's id and a NUL, these as varints, and what it adds to the head after its length. */
enum { INCARNATION, REVISION, STAMP, NEXT_SEQ, LAST_BODY, AT_US, LATEST_US, NUMBERS };

static bool put_batch(struct writing *writing, const struct tl_change *change)
{
    const struct tl_match *match = change->after;
    tl_bytes *growth = &writing->growth;
    growth->count = 0;
    if (!tl_put_head(&match->timeline, change->before->timeline.tail.count, growth))
        return false;
    const int64_t numbers[NUMBERS] = {match->incarnation,      match->revision,           writing->stamp,
                                      match->next_seq,         (int64_t)match->last_body, match->arrival.at_us,
                                      match->arrival.latest_us};
    uint8_t bytes[TL_MAX_ID + 1 + (NUMBERS + 1) * TL_VARINT_MAX];
    uint8_t *end = mempcpy(bytes, match->id, strlen(match->id) + 1);
    for (size_t i = 0; i < NUMBERS; i++)
        end = tl_put_varint(end, (uint64_t)numbers[i]);
    end = tl_put_varint(end, growth->count);
    return TL_APPEND(writing->batches, bytes, (size_t)(end - bytes)) &&
           TL_APPEND(writing->batches, growth->items, growth->count);
}

/* The batch that begins a lag writes its day itself, so that the row is there. */
static bool stage_batch(struct tl_backlog *backlog, struct tl_lag *lag, struct tl_change *change, int64_t stamp)
{
    struct tl_pending next = {change->after, change->after->incarnation, stamp, {.day = TL_UNKNOWN}};
    if (lag != NULL) {
        next.part = lag->now.part;
        if (change->days.count > 0)
            tl_day_part_add(&next.part, change->days.items);
    } else if ((lag = tl_backlog_add(backlog, change->after->id)) != NULL) {
        lag->row_revision = change->before->revision;
        lag->first_stamp = stamp;
        lag->first_us = change->after->arrival.at_us;
        next.part.day = change->days.count > 0 ? change->days.items->day : TL_UNKNOWN;
    } else {
        return false;
    }
    tl_match_weighed(change->after);
    tl_backlog_stage(backlog, lag, next);
    change->is_journaled = true;
    change->applied = 1;
    return true;
}

static void send_stamp(struct tl_connection *connection, int64_t incarnation, int64_t stamp)
{
    tl_sql_send(connection, "UPDATE changes SET stamp = $2 WHERE incarnation = $1",
                TL_PARAMETERS(tl_sql_integer(incarnation), tl_sql_integer(stamp)));
}

static void journal(struct writing *writing, struct tl_lag *lag, struct tl_change *change)
{
    int64_t incarnation = change->after->incarnation;
    if (lag == NULL) {
        send_stamp(writing->connection, incarnation, 0);
        if (change->days.count > 0)
            tl_send_day_part(writing->connection, incarnation, change->days.items);
        writing->weight += change->before->cached.weight;
    }
    writing->stamp++;
    if (!put_batch(writing, change) || !stage_batch(&writing->store->backlog, lag, change, writing->stamp))
        tl_sql_no_memory(writing->connection);
}

/* Its row in `matches` is left to the caller. */
static void fold(struct writing *writing, struct tl_lag *lag)
{
    const struct tl_pending *pending = &lag->now;
    tl_backlog_stage(&writing->store->backlog, lag, (struct tl_pending){0});
    send_stamp(writing->connection, pending->incarnation, pending->stamp);
    if (!tl_day_is_empty(&pending->part))
        tl_send_day_part(writing->connection, pending->incarnation, &pending->part);
}

/* The oldest come first. */
static void fold_overdue(struct writing *writing, int64_t now_us, size_t most)
{
    struct tl_lag *lag = writing->store->backlog.lags;
    int64_t old_stamp = writing->stamp - (int64_t)MOST_BATCHES_A_MATCH * HASH_COUNT(lag);
    for (; lag != NULL && most-- > 0 && (lag->first_stamp <= old_stamp || lag->first_us < now_us - LONGEST_LAG_US);
         lag = lag->hh.next) {
        fold(writing, lag);
        tl_send_row(writing->connection, TL_UPDATE_ROW, lag->now.match, lag->row_revision, NULL);
    }
}

/* The backlog keeps its matches in memory, so it may hold as much as the cache. Mostly they hold the same ones. */
static bool can_journal(const struct writing *writing, const struct tl_lag *lag, const struct tl_change *change)
{
    if (!tl_change_only_grows(change) || change->days.count > 1)
        return false;
    if (lag == NULL)
        return writing->weight + change->before->cached.weight <= writing->store->cache.budget;
    return !lag->is_staged && (change->days.count == 0 || change->days.items->day == lag->now.part.day);
}

static void journal_or_fold(struct writing *writing, struct tl_change *change)
{
    struct tl_lag *lag = tl_backlog_find(&writing->store->backlog, change->after->id);
    /* These may be left from a commit that failed. */
    change->is_journaled = false;
    change->row_revision = change->before->revision;
    if (can_journal(writing, lag, change)) {
        journal(writing, lag, change);
    } else if (lag != NULL && !lag->is_staged) {
        fold(writing, lag);
        change->row_revision = lag->row_revision;
    }
}

static void send_journal(struct writing *writing)
{
    const struct tl_lag *oldest = writing->store->backlog.lags;
    while (oldest != NULL && oldest->is_staged && oldest->next.match == NULL)
        oldest = oldest->hh.next;
    tl_sql_send(writing->connection, "DELETE FROM journal WHERE stamp < $1",
                TL_PARAMETERS(tl_sql_integer(oldest != NULL ? oldest->first_stamp : INT64_MAX)));
    if (writing->batches.count > 0)
        tl_sql_send(writing->connection, "INSERT INTO journal (stamp, batches, checksum) VALUES ($1, $2, $3)",
                    TL_PARAMETERS(tl_sql_integer(writing->stamp),
                                  tl_sql_blob(writing->batches.items, writing->batches.count),
                                  tl_sql_integer(tl_blob_checksum((uint64_t)writing->stamp, writing->batches.items,
                                                                  writing->batches.count))));
}

void tl_journal_send(struct tl_store *store, struct tl_connection *connection, struct tl_change *const *changes,
                     size_t count)
{
    if (connection->driver->shared)
        return;
    int64_t last_stamp = 0;
    tl_sql_send(connection, TL_LAST_JOURNALED_STAMP, .on_row = tl_sql_keep_integer, &last_stamp);
    struct writing writing = {store, connection, last_stamp, store->backlog.weight};
    if (count > 0)
        fold_overdue(&writing, changes[0]->after->arrival.at_us, count + MOST_OVERDUE_FOLDS);
    else
        fold_overdue(&writing, INT64_MAX, SIZE_MAX);
    for (size_t i = 0; i < count; i++)
        journal_or_fold(&writing, changes[i]);
    send_journal(&writing);
    TL_RELEASE(writing.batches);
    TL_RELEASE(writing.growth);
    if (connection->failed)
        return;
    tl_backlog_seal(&store->backlog, last_stamp);
    store->cached_stamp = last_stamp;
}

/* Replay */

struct replay {
    struct tl_store *store;
    struct tl_error *error;
    bool ok;
    int64_t lost_stamp;        /* That of the last row which cannot be read. It may have held any match's batches. */
    TL_ARRAY(int64_t) damaged; /* Incarnations. */
};

static bool redo(struct tl_store *store, struct tl_change *change, const int64_t *numbers, struct tl_wire growth,
                 struct tl_error *error)
{
    struct tl_match *match = change->after = tl_match_copy(change->before);
    if (match == NULL)
        return tl_no_memory(error);
    match->revision = numbers[REVISION];
    match->next_seq = numbers[NEXT_SEQ];
    match->last_body = (uint64_t)numbers[LAST_BODY];
    match->arrival = (struct tl_arrival){numbers[AT_US], numbers[LATEST_US]};
    if (!tl_load_growth(&match->timeline, growth, error) || !tl_change_prepare(change, error))
        return false;
    if (!stage_batch(&store->backlog, tl_backlog_find(&store->backlog, match->id), change, numbers[STAMP]))
        return tl_no_memory(error);
    tl_backlog_conclude(&store->backlog, true);
    tl_cache_replace(&store->cache, match->id, strlen(match->id), &match->cached);
    return true;
}

static void forget(struct tl_store *store, const char *id)
{
    struct tl_lag *lag = tl_backlog_find(&store->backlog, id);
    if (lag != NULL) {
        tl_backlog_stage(&store->backlog, lag, (struct tl_pending){0});
        tl_backlog_conclude(&store->backlog, true);
    }
    tl_cache_replace(&store->cache, id, strlen(id), NULL);
}

/* A row stays until all its batches are folded, so some may have been, and their matches even deleted. A match that
 * cannot take its batch is left out of the backlog.
 */
static bool redo_unless_folded(struct tl_store *store, const char *id, const int64_t *numbers, struct tl_wire growth,
                               struct tl_error *error)
{
    const struct tl_lag *lag = tl_backlog_find(&store->backlog, id);
    int64_t revision = lag != NULL ? lag->now.match->revision : INT64_MAX;
    if (lag == NULL && !tl_read_revision(store, id, numbers[INCARNATION], &revision, error))
        return false;
    if (numbers[REVISION] <= revision)
        return true;
    struct tl_change change = {TL_WRITE, tl_store_find(store, id, false, error)};
    bool ok = change.before != NULL && (numbers[REVISION] - 1 == revision || tl_fail_as_damaged(error)) &&
              redo(store, &change, numbers, growth, error);
    tl_change_release(&change);
    if (!ok && error->code == TL_BAD_FILE)
        forget(store, id);
    return ok || error->code == TL_BAD_FILE;
}

static bool replay_batch(struct tl_store *store, struct tl_wire *batches, struct tl_error *error)
{
    const char *id = (const char *)batches->at;
    int64_t numbers[NUMBERS];
    tl_take(batches, strnlen(id, batches->left) + 1);
    for (size_t i = 0; i < NUMBERS; i++)
        numbers[i] = (int64_t)tl_get_varint(batches);
    struct tl_wire growth = tl_take(batches, tl_get_varint(batches));
    return batches->bad || redo_unless_folded(store, id, numbers, growth, error);
}

static bool replay_row(void *context, const struct tl_value *row)
{
    struct replay *replay = context;
    int64_t stamp = row[2].integer;
    struct tl_wire batches = tl_wire_over(row[0].bytes, row[0].length);
    batches.bad = !tl_blob_is_true((uint64_t)stamp, row);
    while (replay->ok && !batches.bad && batches.left > 0)
        replay->ok = replay_batch(replay->store, &batches, replay->error);
    replay->lost_stamp = batches.bad ? stamp : replay->lost_stamp;
    return true;
}

/* `row` is a match that is known to have batches in the journal. It is whole only if they all were replayed, and the
 * last came after any row that is lost.
 */
static bool check_replayed(void *context, const struct tl_value *row)
{
    struct replay *replay = context;
    const struct tl_lag *lag = tl_backlog_find(&replay->store->backlog, row[0].bytes);
    if (lag != NULL && lag->now.stamp > replay->lost_stamp)
        return true;
    forget(replay->store, row[0].bytes);
    return TL_PUSH(replay->damaged, row[1].integer);
}

/* Their rows lack batches that were acknowledged, and must not be served as if they were all there is. */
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
                    "UPDATE matches SET checked_revision = revision, checksum = " TL_NO_CHECKSUM
                    ", listed_checksum = " TL_NO_CHECKSUM " WHERE id = (SELECT id FROM changes WHERE incarnation = $1)",
                    TL_PARAMETERS(incarnation));
        tl_sql_send(connection, "UPDATE changes SET stamp = (" TL_LAST_JOURNALED_STAMP ") + 1 WHERE incarnation = $1",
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
                               .on_row = replay_row, &replay) &&
              replay.ok &&
              tl_database_read(&store->database, error, "SELECT id, incarnation FROM changes WHERE stamp = 0",
                               .on_row = check_replayed, &replay) &&
              (replay.damaged.count == 0 || mark_damaged(&replay));
    TL_RELEASE(replay.damaged);
    return ok;
}
