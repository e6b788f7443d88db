#include "store/queries/feed.h"

#include <poll.h>
#include <stdio.h>

#include "base/error.h"
#include "store/queries/lists.h"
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

/* It numbers only a page of what this follower asks for, since with many live matches there is always more. */
static bool number_page(struct tl_database *database, const struct tl_following *following, int64_t *numbered,
                        struct tl_error *error)
{
    const struct tl_driver *driver = database->driver;
    *numbered = 0;
    if (driver->number_changes == NULL)
        return true;
    struct tl_connection *connection = tl_database_borrow(database, error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, driver->begin_write);
    tl_sql_send(connection, driver->lock_feed);
    tl_sql_send(connection, driver->note_era, TL_PARAMETERS(tl_sql_integer(TL_ERA_TAG_BITS)));
    tl_sql_send(connection, following->only_ends ? driver->number_ends : driver->number_changes,
                TL_PARAMETERS(tl_sql_integer(TL_MAX_CHANGES_IN_PAGE), tl_sql_text(following->ids.first),
                              tl_sql_text(tl_ids_end(&following->ids))),
                count_row, numbered);
    tl_sql_send(connection, "COMMIT");
    return tl_database_finish(database, connection, error);
}

/* Live matches fall due again as fast as they are numbered, so it stops once it has done as many as were due. */
bool tl_number_changes(struct tl_database *database, struct tl_error *error)
{
    int64_t due = 0;
    bool ok = database->driver->count_due == NULL ||
              tl_database_read(database, error, database->driver->count_due, .on_row = tl_sql_keep_integer, &due);
    for (int64_t numbered = 1; ok && due > 0 && numbered > 0; due -= numbered)
        ok = number_page(database, &(struct tl_following){.ids.last = TL_UNLISTED TL_UNLISTED}, &numbered, error);
    return ok;
}

static bool keep_nothing(void *context, const struct tl_unfolded *unfolded)
{
    (void)context, (void)unfolded;
    return true;
}

bool tl_store_last_cursor(struct tl_store *store, struct tl_feed_cursor *cursor, struct tl_error *error)
{
    int64_t serial = 0;
    tl_eras eras = {0};
    struct tl_view view;
    if (!tl_number_changes(&store->database, error) || !tl_view_begin(store, &view, keep_nothing, NULL, error))
        return false;
    tl_sql_send(view.connection, TL_LAST_SERIAL, .on_row = tl_sql_keep_integer, &serial);
    tl_view_wait(&view);
    serial = tl_max(serial, view.last_serial);
    tl_ask_for_eras(view.connection, serial, &eras);
    bool ok = tl_view_end(&view, error);
    *cursor = tl_cursor_in(eras, serial);
    TL_RELEASE(eras);
    return ok;
}

bool tl_store_pulse(struct tl_store *store, int64_t *pulse, struct tl_error *error)
{
    const char *sql = store->database.driver->pulse;
    *pulse = (int64_t)store->commits;
    return sql == NULL || tl_database_read(&store->database, error, sql, .on_row = tl_sql_keep_integer, pulse);
}

#define CHANGE_COLUMNS "incarnation, deleted, day, old_day, id FROM changes"
#define AFTER(serial) "SELECT " serial ", " CHANGE_COLUMNS " WHERE " serial " > $1 AND id BETWEEN $3 AND $4"

/* A change that is only in the journal. Its row has all but its serial, and its match's row is behind. */
struct item {
    int64_t serial, incarnation;
    struct tl_match *match;
};

struct reading {
    const struct tl_following *following;
    int64_t after, latest;
    TL_ARRAY(struct item) journaled;
    page changes;
    tl_eras eras;
};

static bool keep_item(void *context, const struct tl_unfolded *unfolded)
{
    struct reading *reading = context;
    if (reading->following->only_ends || unfolded->serial <= reading->after ||
        !tl_ids_hold(&reading->following->ids, unfolded->match->id))
        return true;
    if (!TL_PUSH(reading->journaled, (struct item){unfolded->serial, unfolded->incarnation, unfolded->match}))
        return false;
    tl_match_share(unfolded->match);
    return true;
}

/* Asks for the first `limit` of each kind. */
static void ask_for_changes(struct tl_connection *connection, struct reading *reading)
{
    const struct tl_following *following = reading->following;
    tl_sql_send(connection,
                following->only_ends ? AFTER("end_stamp") " ORDER BY end_stamp LIMIT $2"
                                     : AFTER("stamp") " ORDER BY stamp LIMIT $2",
                TL_PARAMETERS(tl_sql_integer(reading->after), tl_sql_integer(following->limit),
                              tl_sql_text(following->ids.first), tl_sql_text(tl_ids_end(&following->ids))),
                on_change, &reading->changes);
    TL_SORT(reading->journaled, tl_by_first_field);
    for (size_t i = 0; i < reading->journaled.count && (int64_t)i < following->limit; i++) {
        struct item item = reading->journaled.items[i];
        tl_sql_send(connection, "SELECT $1, " CHANGE_COLUMNS " WHERE incarnation = $2",
                    TL_PARAMETERS(tl_sql_integer(item.serial), tl_sql_integer(item.incarnation)), on_change,
                    &reading->changes);
    }
}

static struct tl_result result_of(const struct tl_listed *match)
{
    return (struct tl_result){!match->is_damaged, match->summary.phase, match->summary.outcome, match->version,
                              match->durations.match_us};
}

static bool on_result(void *result, const struct tl_value *values)
{
    struct tl_listed match = tl_read_listed(values);
    *(struct tl_result *)result = result_of(&match);
    return true;
}

static void ask_for_result(struct tl_connection *connection, const struct reading *reading, struct tl_changed *change)
{
    const struct item *journaled = TL_FIND(reading->journaled, serial, change->serial);
    if (journaled == NULL) {
        tl_sql_send(connection, TL_LISTED " WHERE id = $1 AND incarnation = $2",
                    TL_PARAMETERS(tl_sql_text(change->id), tl_sql_integer(change->incarnation)), on_result,
                    &change->result);
        return;
    }
    struct tl_listed match = {0};
    tl_catch_up(&match, journaled->match);
    change->result = result_of(&match);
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

static bool read_page(struct tl_store *store, struct reading *reading, struct tl_error *error)
{
    struct tl_view view;
    page *changes = &reading->changes;
    if (!tl_view_begin(store, &view, keep_item, reading, error))
        return false;
    tl_sql_send(view.connection, TL_LAST_SERIAL, .on_row = tl_sql_keep_integer, &reading->latest);
    tl_ask_for_eras(view.connection, reading->after, &reading->eras);
    ask_for_changes(view.connection, reading);
    tl_view_wait(&view);

    reading->latest = tl_max(reading->latest, view.last_serial);
    TL_SORT(*changes, tl_by_first_field);
    changes->count = (size_t)tl_min((int64_t)changes->count, reading->following->limit);
    for (size_t i = 0; i < changes->count; i++) {
        changes->items[i].era_tag = tl_cursor_in(reading->eras, changes->items[i].serial).tag;
        ask_for_days(view.connection, &changes->items[i]);
        ask_for_result(view.connection, reading, &changes->items[i]);
    }
    return tl_view_end(&view, error);
}

static void release(struct reading *reading)
{
    for (size_t i = 0; i < reading->changes.count; i++) {
        TL_RELEASE(reading->changes.items[i].days);
        TL_RELEASE(reading->changes.items[i].old_days);
    }
    for (size_t i = 0; i < reading->journaled.count; i++)
        tl_match_release(reading->journaled.items[i].match);
    TL_RELEASE(reading->changes);
    TL_RELEASE(reading->journaled);
    TL_RELEASE(reading->eras);
}

static bool check_cursor(const struct reading *reading, struct tl_feed_cursor cursor, struct tl_error *error)
{
    return (cursor.serial <= reading->latest && cursor.tag == tl_cursor_in(reading->eras, cursor.serial).tag) ||
           tl_fail(
               error, TL_BAD_REQUEST,
               "the cursor is from another store, or from changes that this one lost in a restore or a failover; start "
               "again without it, which gives every match once more");
}

bool tl_store_changes(struct tl_store *store, const struct tl_following *following, struct tl_feed_cursor *cursor,
                      void (*visit)(void *context, const struct tl_changed *change), void *context,
                      struct tl_error *error)
{
    struct reading reading = {following, cursor->serial};
    bool ok = number_page(&store->database, following, &(int64_t){0}, error) && read_page(store, &reading, error) &&
              check_cursor(&reading, *cursor, error);
    /* Wait until the cache has every change on this page. Otherwise a follower could fetch the old match from the
     * cache, and would never be told to fetch it again. */
    while (ok && reading.latest > store->cached_serial)
        poll(NULL, 0, 1);

    for (size_t i = 0; ok && i < reading.changes.count; i++)
        visit(context, &reading.changes.items[i]);
    /* A page that is not full has covered the whole feed, so the cursor also skips what the filter left out. */
    if (ok)
        *cursor = tl_cursor_in(reading.eras, (int64_t)reading.changes.count == following->limit
                                                 ? TL_LAST(reading.changes)->serial
                                                 : reading.latest);
    release(&reading);
    return ok;
}
