/* Reads the feed of changes. */
#include <stdio.h>

#include "store/internal.h"

typedef TL_ARRAY(struct tl_changed) page;

static bool on_change(void *context, const struct tl_value *row)
{
    struct tl_changed change = {.stamp = row[0].integer,
                                .incarnation = row[1].integer,
                                .deleted = row[2].integer != 0,
                                .day = row[3].integer,
                                .old_day = row[4].integer};
    snprintf(change.id, sizeof change.id, "%s", (const char *)row[5].bytes);
    return TL_PUSH(*(page *)context, change);
}

static bool on_day(void *context, const struct tl_value *row)
{
    struct tl_changed *change = context;
    return row[1].integer > 0 ? TL_PUSH(change->days, row[0].integer) : TL_PUSH(change->old_days, row[0].integer);
}

static bool count_row(void *count, const struct tl_value *row)
{
    (void)row;
    ++*(int64_t *)count;
    return true;
}

bool tl_stamp_changes(struct tl_database *database, bool *more, struct tl_error *error)
{
    const struct tl_driver *driver = database->driver;
    int64_t stamped = 0;
    *more = false;
    if (driver->stamp_changes == NULL)
        return true;
    struct tl_connection *connection = tl_database_borrow(database, error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, driver->begin_write);
    tl_sql_send(connection, driver->lock_feed);
    tl_sql_send(connection, driver->stamp_changes, TL_PARAMETERS(tl_sql_integer(TL_MAX_CHANGES_IN_PAGE)), count_row,
                &stamped);
    tl_sql_send(connection, "COMMIT");
    bool ok = tl_database_finish(database, connection, error);
    *more = stamped == TL_MAX_CHANGES_IN_PAGE;
    return ok;
}

/* A day that a match has left keeps its row, with zeros, so that a follower can learn of it however late. */
static bool read_page(struct tl_database *database, int64_t after, int64_t limit, page *changes, int64_t *latest,
                      struct tl_error *error)
{
    struct tl_connection *connection = tl_database_borrow(database, error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, database->driver->begin_read);
    tl_sql_send(connection, TL_LAST_STAMP, .on_row = tl_sql_keep_integer, latest);
    tl_sql_send(
        connection,
        "SELECT stamp, incarnation, deleted, day, old_day, id FROM changes WHERE stamp > $1 ORDER BY stamp LIMIT $2",
        TL_PARAMETERS(tl_sql_integer(after), tl_sql_integer(limit)), on_change, changes);
    bool ok = tl_sql_wait(connection, error);
    for (size_t i = 0; ok && i < changes->count; i++)
        tl_sql_send(connection,
                    changes->items[i].deleted
                        ? "SELECT day, 0 FROM deleted_days WHERE incarnation = $1 ORDER BY day"
                        : "SELECT day, matches + played_us + paused_us FROM days WHERE incarnation = $1 ORDER BY day",
                    TL_PARAMETERS(tl_sql_integer(changes->items[i].incarnation)), on_day, &changes->items[i]);
    if (ok)
        tl_sql_send(connection, "COMMIT");
    return tl_database_finish(database, connection, error) && ok;
}

bool tl_store_changes(struct tl_store *store, int64_t after, int64_t limit,
                      void (*visit)(void *context, const struct tl_changed *change), void *context,
                      struct tl_error *error)
{
    page changes = {0};
    int64_t latest = 0;
    bool ok = tl_stamp_changes(&store->database, &(bool){false}, error) &&
              read_page(&store->database, after, limit, &changes, &latest, error) &&
              (after <= latest ||
               tl_fail(error, TL_BAD_REQUEST,
                       "after is not from this store, which may have been restored; start again without it"));
    for (size_t i = 0; i < changes.count; i++) {
        if (ok)
            visit(context, &changes.items[i]);
        TL_RELEASE(changes.items[i].days);
        TL_RELEASE(changes.items[i].old_days);
    }
    TL_RELEASE(changes);
    return ok;
}
