/* One moment of the whole store, for questions about many matches: a snapshot of its rows, and what they lack. */
#include "store/internal.h"

static int64_t open_snapshot(void *connection)
{
    int64_t last_stamp = 0;
    tl_sql_send(connection, TL_LAST_JOURNALED_STAMP, .on_row = tl_sql_keep_integer, &last_stamp);
    return last_stamp;
}

bool tl_view_begin(struct tl_store *store, struct tl_view *view, struct tl_error *error)
{
    *view = (struct tl_view){store, tl_database_borrow(&store->database, error)};
    if (view->connection == NULL)
        return false;
    tl_sql_send(view->connection, view->connection->driver->begin_read);
    if (!tl_store_is_shared(store) &&
        !tl_backlog_view(&store->backlog, open_snapshot, view->connection, &view->pendings))
        tl_sql_no_memory(view->connection);
    return true;
}

void tl_view_wait(struct tl_view *view)
{
    view->connection->driver->wait(view->connection);
}

bool tl_view_end(struct tl_view *view, struct tl_error *error)
{
    tl_sql_send(view->connection, "COMMIT");
    bool ok = tl_database_finish(&view->store->database, view->connection, error);
    tl_pendings_release(&view->pendings);
    return ok;
}
