#include "store/database.h"

#include <stdlib.h>

void tl_sql_send_statement(struct tl_connection *connection, const struct tl_statement *statement)
{
    if (!connection->failed)
        connection->driver->send(connection, statement);
}

bool tl_sql_wait(struct tl_connection *connection, struct tl_error *error)
{
    connection->driver->wait(connection);
    if (!connection->failed)
        return true;
    *error = connection->error;
    connection->driver->roll_back(connection);
    connection->failed = false;
    return false;
}

bool tl_sql_keep_integer(void *integer, const struct tl_value *row)
{
    *(int64_t *)integer = row[0].integer;
    return true;
}

bool tl_sql_keep_bytes(void *bytes, const struct tl_value *row)
{
    return TL_APPEND(*(tl_bytes *)bytes, row[0].bytes, row[0].length);
}

bool tl_database_open(struct tl_database *database, const char *location, struct tl_error *error)
{
    *database = (struct tl_database){.driver = &TL_SQLITE, .lock = PTHREAD_MUTEX_INITIALIZER};
    database->location = strdup(location);
    return database->location != NULL ? tl_database_writer(database, error) != NULL : tl_no_memory(error);
}

void tl_database_close(struct tl_database *database)
{
    for (struct tl_connection *next = NULL; database->idle != NULL; database->idle = next) {
        next = database->idle->next;
        database->driver->close(database->idle);
    }
    /* Last, since SQLite folds its log into the file as the last connection closes. */
    if (database->writer != NULL)
        database->driver->close(database->writer);
    free(database->location);
}

struct tl_connection *tl_database_writer(struct tl_database *database, struct tl_error *error)
{
    if (database->writer != NULL && database->writer->lost) {
        database->driver->close(database->writer);
        database->writer = NULL;
    }
    if (database->writer == NULL)
        database->writer = database->driver->connect(database->location, true, error);
    return database->writer;
}

struct tl_connection *tl_database_borrow(struct tl_database *database, struct tl_error *error)
{
    pthread_mutex_lock(&database->lock);
    struct tl_connection *connection = database->idle;
    if (connection != NULL)
        database->idle = connection->next;
    pthread_mutex_unlock(&database->lock);
    return connection != NULL ? connection : database->driver->connect(database->location, false, error);
}

bool tl_database_finish(struct tl_database *database, struct tl_connection *connection, struct tl_error *error)
{
    bool ok = tl_sql_wait(connection, error);
    if (connection->lost) {
        database->driver->close(connection);
        return ok;
    }
    pthread_mutex_lock(&database->lock);
    connection->next = database->idle;
    database->idle = connection;
    pthread_mutex_unlock(&database->lock);
    return ok;
}

bool tl_database_read_statement(struct tl_database *database, const struct tl_statement *statement,
                                struct tl_error *error)
{
    struct tl_connection *connection = tl_database_borrow(database, error);
    if (connection == NULL)
        return false;
    tl_sql_send_statement(connection, statement);
    return tl_database_finish(database, connection, error);
}
