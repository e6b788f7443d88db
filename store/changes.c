/* Reads the feed of changes. */
#include <poll.h>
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

#define CHANGE_COLUMNS "incarnation, deleted, day, old_day, id FROM changes"

static int by_stamp(const void *a, const void *b)
{
    return tl_compare(((const struct tl_changed *)a)->stamp, ((const struct tl_changed *)b)->stamp);
}

static int pending_by_stamp(const void *a, const void *b)
{
    return tl_compare(((const struct tl_pending *)a)->stamp, ((const struct tl_pending *)b)->stamp);
}

/* Asks for the first `limit` among the rows and as many among the pendings, which have a place of their own. */
static void ask_for_changes(const struct tl_view *view, int64_t after, int64_t limit, page *changes)
{
    tl_pendings pendings = view->pendings;
    tl_sql_send(view->connection, "SELECT stamp, " CHANGE_COLUMNS " WHERE stamp > $1 ORDER BY stamp LIMIT $2",
                TL_PARAMETERS(tl_sql_integer(after), tl_sql_integer(limit)), on_change, changes);
    TL_SORT(pendings, pending_by_stamp);
    for (size_t i = TL_RANK(pendings, stamp, after); i < pendings.count && limit-- > 0; i++)
        tl_sql_send(
            view->connection, "SELECT $2, " CHANGE_COLUMNS " WHERE incarnation = $1",
            TL_PARAMETERS(tl_sql_integer(pendings.items[i].incarnation), tl_sql_integer(pendings.items[i].stamp)),
            on_change, changes);
}

/* A day that a match has left keeps its row, with zeros, so that a follower can learn of it however late. */
static void ask_for_days(struct tl_connection *connection, struct tl_changed *change)
{
    tl_sql_send(connection,
                change->deleted
                    ? "SELECT day, 0 FROM deleted_days WHERE incarnation = $1 ORDER BY day"
                    : "SELECT day, matches + played_us + paused_us FROM days WHERE incarnation = $1 ORDER BY day",
                TL_PARAMETERS(tl_sql_integer(change->incarnation)), on_day, change);
}

static bool read_page(struct tl_store *store, int64_t after, int64_t limit, page *changes, int64_t *latest,
                      struct tl_error *error)
{
    struct tl_view view;
    if (!tl_view_begin(store, &view, error))
        return false;
    tl_sql_send(view.connection, TL_LAST_STAMP, .on_row = tl_sql_keep_integer, latest);
    ask_for_changes(&view, after, limit, changes);
    tl_view_wait(&view);
    *latest = tl_max(*latest, view.pendings.count > 0 ? TL_LAST(view.pendings)->stamp : 0);
    TL_SORT(*changes, by_stamp);
    changes->count = (size_t)tl_min((int64_t)changes->count, limit);
    for (size_t i = 0; i < changes->count; i++)
        ask_for_days(view.connection, &changes->items[i]);

    return tl_view_end(&view, error);
}

bool tl_store_changes(struct tl_store *store, int64_t after, int64_t limit,
                      void (*visit)(void *context, const struct tl_changed *change), void *context,
                      struct tl_error *error)
{
    page changes = {0};
    int64_t latest = 0;
    bool ok = tl_stamp_changes(&store->database, &(bool){false}, error) &&
              read_page(store, after, limit, &changes, &latest, error) &&
              (after <= latest ||
               tl_fail(error, TL_BAD_REQUEST,
                       "after is not from this store, which may have been restored; start again without it"));
    /* A follower that read the match before the cache had the change would never ask again. */
    while (ok && latest > store->cached_stamp)
        poll(NULL, 0, 1);
    for (size_t i = 0; i < changes.count; i++) {
        if (ok)
            visit(context, &changes.items[i]);
        TL_RELEASE(changes.items[i].days);
        TL_RELEASE(changes.items[i].old_days);
    }
    TL_RELEASE(changes);
    return ok;
}
