/* One moment of the whole store, for questions about many matches: a snapshot of its rows, and what they lack. */
#include "store/internal.h"

bool tl_view_begin(struct tl_store *store, struct tl_view *view, tl_keep_pending *keep, void *context,
                   struct tl_error *error)
{
    if (store->repairing)
        return tl_fail(error, TL_UNAVAILABLE, "the store is being repaired after damage; try again");
    *view = (struct tl_view){store, tl_database_borrow(&store->database, error)};
    if (view->connection == NULL)
        return false;
    tl_sql_send(view->connection, view->connection->driver->begin_read);
    if (!tl_store_is_shared(store))
        view->last_stamp = tl_backlog_view(&store->backlog, view->connection, keep, context);
    return true;
}

void tl_view_wait(struct tl_view *view)
{
    view->connection->driver->wait(view->connection);
}

bool tl_view_end(struct tl_view *view, struct tl_error *error)
{
    tl_sql_send(view->connection, "COMMIT");
    return tl_database_finish(&view->store->database, view->connection, error);
}
