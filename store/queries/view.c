#include "store/queries/view.h"

#include "base/error.h"

bool tl_view_begin(struct tl_store *store, struct tl_view *view, tl_keep_unfolded *keep, void *context,
                   struct tl_error *error)
{
    if (store->repairing)
        return tl_fail(error, TL_UNAVAILABLE, "the store is being repaired after damage; try again");
    *view = (struct tl_view){store, tl_database_borrow(&store->database, error)};
    if (view->connection == NULL)
        return false;
    tl_sql_send(view->connection, view->connection->driver->begin_read);
    view->last_serial = tl_journal_view(store, view->connection, keep, context);
    return true;
}

void tl_view_allow_long_read(struct tl_view *view)
{
    view->connection->reads_long = true;
    if (view->connection->driver->allow_long_read != NULL)
        tl_sql_send(view->connection, view->connection->driver->allow_long_read);
}

void tl_view_wait(struct tl_view *view)
{
    view->connection->driver->wait(view->connection);
}

bool tl_view_end(struct tl_view *view, struct tl_error *error)
{
    tl_sql_send(view->connection, "COMMIT");
    tl_view_wait(view);
    view->connection->reads_long = false;
    return tl_database_finish(&view->store->database, view->connection, error);
}
