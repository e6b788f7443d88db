#include "store/queries/feed.h"

#include <poll.h>
#include <stdio.h>

#include "base/error.h"
#include "store/queries/view.h"

typedef TL_ARRAY(struct tl_changed) page;

static bool on_change(void *context, const struct tl_value *row)
{
    struct tl_changed change = {.serial = row[0].integer,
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

bool tl_number_changes(struct tl_database *database, bool *more, struct tl_error *error)
{
    const struct tl_driver *driver = database->driver;
    int64_t numbered = 0;
    *more = false;
    if (driver->number_changes == NULL)
        return true;
    struct tl_connection *connection = tl_database_borrow(database, error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, driver->begin_write);
    tl_sql_send(connection, driver->lock_feed);
    tl_sql_send(connection, driver->number_changes, TL_PARAMETERS(tl_sql_integer(TL_MAX_CHANGES_IN_PAGE)), count_row,
                &numbered);
    tl_sql_send(connection, "COMMIT");
    bool ok = tl_database_finish(database, connection, error);
    *more = numbered == TL_MAX_CHANGES_IN_PAGE;
    return ok;
}

#define CHANGE_COLUMNS "incarnation, deleted, day, old_day, id FROM changes"

struct item {
    int64_t serial, incarnation;
};

/* The changes after a serial that are only in the journal. Their rows have all but their serials. */
struct journaled {
    int64_t after;
    TL_ARRAY(struct item) items;
};

static bool keep_item(void *context, const struct tl_unfolded *unfolded)
{
    struct journaled *journaled = context;
    return unfolded->serial <= journaled->after ||
           TL_PUSH(journaled->items, (struct item){unfolded->serial, unfolded->incarnation});
}

/* For both kinds of struct that are sorted here, since each has the serial as its first field. */
static int by_serial(const void *a, const void *b)
{
    return tl_compare(*(const int64_t *)a, *(const int64_t *)b);
}

/* Asks for the first `limit` of each kind. */
static void ask_for_changes(struct tl_connection *connection, struct journaled *journaled, int64_t limit, page *changes)
{
    tl_sql_send(connection, "SELECT stamp, " CHANGE_COLUMNS " WHERE stamp > $1 ORDER BY stamp LIMIT $2",
                TL_PARAMETERS(tl_sql_integer(journaled->after), tl_sql_integer(limit)), on_change, changes);
    TL_SORT(journaled->items, by_serial);
    for (size_t i = 0; i < journaled->items.count && (int64_t)i < limit; i++) {
        struct item item = journaled->items.items[i];
        tl_sql_send(connection, "SELECT $1, " CHANGE_COLUMNS " WHERE incarnation = $2",
                    TL_PARAMETERS(tl_sql_integer(item.serial), tl_sql_integer(item.incarnation)), on_change, changes);
    }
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
    struct journaled journaled = {after};
    if (!tl_view_begin(store, &view, keep_item, &journaled, error))
        return false;
    tl_sql_send(view.connection, TL_LAST_SERIAL, .on_row = tl_sql_keep_integer, latest);
    ask_for_changes(view.connection, &journaled, limit, changes);
    TL_RELEASE(journaled.items);
    tl_view_wait(&view);
    *latest = tl_max(*latest, view.last_serial);
    TL_SORT(*changes, by_serial);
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
    bool ok = tl_number_changes(&store->database, &(bool){false}, error) &&
              read_page(store, after, limit, &changes, &latest, error) &&
              (after <= latest ||
               tl_fail(error, TL_BAD_REQUEST,
                       "after is not from this store, which may have been restored; start again without it"));
    /* A follower that read the match before the cache had the change would never ask again. */
    while (ok && latest > store->cached_serial)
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
