#include "store/sqlite/journal.h"

#include <assert.h>

#include "store/matches/row.h"
#include "store/sqlite/backlog.h"
#include "store/sqlite/journal_batch.h"
#include "store/sqlite/schema.h"

enum {
    /* A match is folded when it seals a chunk, every 16 s at 64 Hz. These bound the journal for those that do not. */
    MOST_BATCHES_A_MATCH = 24,
    LONGEST_UNFOLDED_US = 60 * TL_SECOND_US,
    MOST_OVERDUE_FOLDS = 256, /* In one commit, beyond one for each of its changes. */
};

struct writing {
    struct tl_store *store;
    struct tl_connection *connection;
    int64_t serial; /* The latest that is given out. */
    size_t weight;  /* The backlog's, with the matches that join it now. */
    tl_bytes batches;
    tl_bytes scratch;
};

static void send_serial(struct tl_connection *connection, int64_t incarnation, int64_t serial)
{
    tl_sql_send(connection, "UPDATE changes SET stamp = $2 WHERE incarnation = $1",
                TL_PARAMETERS(tl_sql_integer(incarnation), tl_sql_integer(serial)));
}

static void journal(struct writing *writing, struct tl_backlog_item *item, struct tl_change *change)
{
    int64_t incarnation = change->after->incarnation;
    /* A match's first unfolded batch still writes its day, so that there is a row to correct later. */
    if (item == NULL) {
        send_serial(writing->connection, incarnation, 0);
        if (change->days.count > 0)
            tl_send_day_part(writing->connection, incarnation, change->days.items);
        writing->weight += change->before->cached.weight;
    }
    writing->serial++;
    if (!tl_put_journal_batch(change, writing->serial, &writing->scratch, &writing->batches) ||
        !tl_backlog_stage_batch(writing->store->backlog, item, change, writing->serial))
        tl_sql_no_memory(writing->connection);
}

/* Brings the match's rows in `changes` and `days` up to date. The caller writes its row in `matches`. */
static void fold(struct writing *writing, struct tl_backlog_item *item)
{
    const struct tl_unfolded *unfolded = &item->now;
    assert(unfolded->match != NULL);
    tl_backlog_stage_fold(writing->store->backlog, item);
    send_serial(writing->connection, unfolded->incarnation, unfolded->serial);
    if (!tl_day_is_empty(&unfolded->part))
        tl_send_day_part(writing->connection, unfolded->incarnation, &unfolded->part);
}

/* The backlog is in order of age, so this stops at the first match that is not overdue. */
static void fold_overdue(struct writing *writing, int64_t now_us, size_t most)
{
    struct tl_backlog_item *item = writing->store->backlog->items;
    int64_t old_serial = writing->serial - (int64_t)MOST_BATCHES_A_MATCH * HASH_COUNT(item);
    for (; item != NULL && most-- > 0 &&
           (item->first_serial <= old_serial || item->first_us < now_us - LONGEST_UNFOLDED_US);
         item = item->hh.next) {
        fold(writing, item);
        tl_send_row(writing->connection, TL_UPDATE_ROW, item->now.match, item->row_revision, NULL);
    }
}

/* The backlog's matches are pinned in the cache, and so count toward its budget. They leave an eighth of that to
 * others. */
static bool can_journal(const struct writing *writing, const struct tl_backlog_item *item,
                        const struct tl_change *change)
{
    size_t most_weight = writing->store->cache.budget / 8 * 7;
    if (!tl_change_only_grows(change) || change->days.count > 1)
        return false;
    if (item == NULL)
        return writing->weight + change->before->cached.weight <= most_weight;
    return !item->is_staged && writing->weight <= most_weight &&
           (change->days.count == 0 || change->days.items->day == item->now.part.day);
}

static void journal_or_fold(struct writing *writing, struct tl_change *change)
{
    struct tl_backlog_item *item = tl_backlog_find(writing->store->backlog, change->after->id);
    /* A change may be tried again after a failed commit, so undo what that attempt noted in it. */
    change->is_journaled = false;
    change->row_revision = change->before->revision;
    if (can_journal(writing, item, change)) {
        journal(writing, item, change);
    } else if (item != NULL && !item->is_staged) {
        fold(writing, item);
        change->row_revision = item->row_revision;
    }
}

static void send_journal(struct writing *writing)
{
    const struct tl_backlog_item *oldest = writing->store->backlog->items;
    while (oldest != NULL && oldest->is_staged && oldest->next.match == NULL)
        oldest = oldest->hh.next;
    tl_sql_send(writing->connection, "DELETE FROM journal WHERE stamp < $1",
                TL_PARAMETERS(tl_sql_integer(oldest != NULL ? oldest->first_serial : INT64_MAX)));
    if (writing->batches.count > 0)
        tl_sql_send(writing->connection, "INSERT INTO journal (stamp, batches, checksum) VALUES ($1, $2, $3)",
                    TL_PARAMETERS(tl_sql_integer(writing->serial),
                                  tl_sql_blob(writing->batches.items, writing->batches.count),
                                  tl_sql_integer(tl_blob_checksum((uint64_t)writing->serial, writing->batches.items,
                                                                  writing->batches.count))));
}

void tl_write_journal(struct tl_store *store, struct tl_connection *connection, struct tl_change *const *changes,
                      size_t count)
{
    assert(store->backlog->staged == NULL);
    int64_t last_serial = 0;
    tl_sql_send(connection, TL_LAST_JOURNALED_SERIAL, .on_row = tl_sql_keep_integer, &last_serial);
    struct writing writing = {store, connection, last_serial, store->backlog->weight};
    if (count > 0)
        fold_overdue(&writing, changes[0]->after->arrival.at_us, count + MOST_OVERDUE_FOLDS);
    else
        fold_overdue(&writing, INT64_MAX, SIZE_MAX);
    for (size_t i = 0; i < count; i++)
        journal_or_fold(&writing, changes[i]);
    send_journal(&writing);
    TL_RELEASE(writing.batches);
    TL_RELEASE(writing.scratch);
    if (connection->failed)
        return;
    tl_backlog_publish(store->backlog, last_serial);
    store->cached_serial = last_serial;
}
