#include "store/sql/pool.h"

#include <assert.h>

#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "store/sql/hashing.h"

enum { MOST_BORROWED = 16, WAIT_FOR_ROOM_MS = 2000, PROBE_EVERY_MS = 200 };

/* False if the time ran out. */
static bool wait_until(struct tl_database *database, pthread_cond_t *condition, const struct timespec *deadline)
{
    return pthread_cond_clockwait(condition, &database->lock, CLOCK_MONOTONIC, deadline) == 0;
}

static struct timespec in_ms(long ms)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long nanoseconds = now.tv_nsec + ms % 1000 * 1000000;
    return (struct timespec){now.tv_sec + ms / 1000 + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static void close_idle(struct tl_database *database)
{
    for (struct tl_connection *next = NULL; database->idle != NULL; database->idle = next) {
        next = database->idle->next;
        database->driver->close(database->idle);
    }
}

static void note_absence(struct tl_database *database, const struct tl_error *cause)
{
    pthread_mutex_lock(&database->lock);
    database->away = database->has_prober;
    database->absence = *cause;
    database->absence.code = TL_UNAVAILABLE;
    close_idle(database);
    pthread_cond_signal(&database->is_away);
    pthread_cond_broadcast(&database->has_room);
    pthread_mutex_unlock(&database->lock);
}

static struct tl_connection *connect_for(struct tl_database *database, enum tl_use use, struct tl_error *error)
{
    struct tl_connection *connection = database->driver->connect(database->location, use, error);
    if (connection == NULL) {
        error->code = TL_UNAVAILABLE; /* Whatever the cause, it is not the request's fault. */
        note_absence(database, error);
    }
    return connection;
}

static void *probe(void *context)
{
    struct tl_database *database = context;
    pthread_mutex_lock(&database->lock);
    while (!database->closing) {
        if (!database->away) {
            pthread_cond_wait(&database->is_away, &database->lock);
            continue;
        }
        pthread_mutex_unlock(&database->lock);
        struct tl_connection *connection = connect_for(database, TL_TO_READ, &(struct tl_error){0});
        if (connection != NULL)
            database->driver->close(connection);
        pthread_mutex_lock(&database->lock);
        database->away = connection == NULL;
        struct timespec next = in_ms(PROBE_EVERY_MS);
        while (database->away && !database->closing && wait_until(database, &database->is_away, &next))
            continue;
    }
    pthread_mutex_unlock(&database->lock);
    return NULL;
}

/* A commit that we gave up on may still be waiting for a standby. Starting another each time would use up the server's
 * connections.
 */
static bool await_old_writer(struct tl_database *database, struct tl_error *error)
{
    if (database->driver->await_writer == NULL)
        return true;
    tl_sql_send(database->writer, database->driver->await_writer, TL_PARAMETERS(tl_sql_integer(database->node)));
    if (tl_sql_wait(database->writer, error))
        return true;
    database->writer->lost = true;
    tl_database_finish_writing(database);
    return tl_fail_within(error, "an earlier commit has not ended, so check the synchronous standby");
}

bool tl_database_open(struct tl_database *database, const struct tl_driver *driver, const char *location,
                      enum tl_use use, struct tl_error *error)
{
    *database = (struct tl_database){.driver = driver,
                                     .location = strdup(location),
                                     .node = (int64_t)(tl_random() >> 1),
                                     .write_gap = 1,
                                     .lock = PTHREAD_MUTEX_INITIALIZER,
                                     .has_room = PTHREAD_COND_INITIALIZER,
                                     .is_away = PTHREAD_COND_INITIALIZER};
    if (database->location == NULL)
        return tl_no_memory(error);
    database->writer = database->driver->connect(location, use, error);
    if (database->writer == NULL || !database->driver->shared)
        return database->writer != NULL;
    database->has_prober = pthread_create(&database->prober, NULL, probe, database) == 0;
    return (database->has_prober || tl_no_thread(error)) && await_old_writer(database, error);
}

void tl_database_close(struct tl_database *database)
{
    if (database->has_prober) {
        pthread_mutex_lock(&database->lock);
        database->closing = true;
        pthread_cond_signal(&database->is_away);
        pthread_mutex_unlock(&database->lock);
        pthread_join(database->prober, NULL);
    }
    close_idle(database);
    /* Last, since SQLite copies its write-ahead log into the file as the last connection closes. */
    if (database->writer != NULL)
        database->driver->close(database->writer);
    free(database->location);
}

/* Gives the connection if it is still of use, and otherwise closes it. */
static struct tl_connection *if_sound(struct tl_database *database, struct tl_connection *connection)
{
    const struct tl_driver *driver = database->driver;
    if (connection == NULL || !(connection->lost || (driver->was_dropped != NULL && driver->was_dropped(connection))))
        return connection;
    driver->close(connection);
    return NULL;
}

static struct tl_connection *after_use(struct tl_database *database, struct tl_connection *connection)
{
    if (connection->met_damage && !atomic_exchange(&database->is_damaged, true) && database->on_damage != NULL)
        database->on_damage(database->damage_context);
    connection->met_damage = false;
    if (connection->silent)
        note_absence(database, &connection->error);
    return connection->lost ? if_sound(database, connection) : connection;
}

static bool check_present(const struct tl_database *database, struct tl_error *error)
{
    if (database->away)
        *error = database->absence;
    return !database->away;
}

static void end_kept_read(struct tl_connection *connection)
{
    if (connection->write_gap != 0)
        connection->driver->roll_back(connection);
    connection->write_gap = 0;
}

struct tl_connection *tl_database_writer(struct tl_database *database, struct tl_error *error)
{
    pthread_mutex_lock(&database->lock);
    bool present = check_present(database, error);
    database->write_gap = 0;
    database->writes++;
    for (struct tl_connection *idle = database->idle; idle != NULL; idle = idle->next)
        end_kept_read(idle);
    pthread_mutex_unlock(&database->lock);
    if (!present && database->writer != NULL)
        database->writer->lost = true;
    database->writer = if_sound(database, database->writer);
    if (!present || database->writer != NULL)
        return database->writer;
    database->writer = connect_for(database, TL_TO_WRITE, error);
    return database->writer != NULL && await_old_writer(database, error) ? database->writer : NULL;
}

void tl_database_finish_writing(struct tl_database *database)
{
    database->writer = after_use(database, database->writer);
    pthread_mutex_lock(&database->lock);
    database->write_gap = database->writes + 1;
    pthread_mutex_unlock(&database->lock);
}

static bool wait_for_room(struct tl_database *database, struct tl_error *error)
{
    if (!database->driver->shared)
        return true;
    struct timespec deadline = in_ms(WAIT_FOR_ROOM_MS);
    while (database->borrowed == MOST_BORROWED && !database->away) {
        if (!wait_until(database, &database->has_room, &deadline))
            return tl_fail(error, TL_UNAVAILABLE, "every connection to the database is busy; try again");
    }
    return check_present(database, error);
}

/* Takes NULL for a connection that is gone. */
static void give_back(struct tl_database *database, struct tl_connection *connection)
{
    pthread_mutex_lock(&database->lock);
    if (connection != NULL) {
        if (connection->write_gap != database->write_gap)
            end_kept_read(connection);
        connection->next = database->idle;
        database->idle = connection;
    }
    assert(database->borrowed > 0);
    database->borrowed--;
    pthread_cond_signal(&database->has_room);
    pthread_mutex_unlock(&database->lock);
}

static struct tl_connection *borrow(struct tl_database *database, int64_t *write_gap, struct tl_error *error)
{
    pthread_mutex_lock(&database->lock);
    bool has_room = wait_for_room(database, error);
    struct tl_connection *connection = has_room ? database->idle : NULL;
    if (connection != NULL)
        database->idle = connection->next;
    database->borrowed += has_room;
    *write_gap = database->driver->shared ? 0 : database->write_gap;
    pthread_mutex_unlock(&database->lock);
    if (!has_room)
        return NULL;
    connection = if_sound(database, connection);
    if (connection == NULL)
        connection = connect_for(database, TL_TO_READ, error);
    if (connection == NULL)
        give_back(database, NULL);
    return connection;
}

struct tl_connection *tl_database_borrow(struct tl_database *database, struct tl_error *error)
{
    struct tl_connection *connection = borrow(database, &(int64_t){0}, error);
    if (connection != NULL)
        end_kept_read(connection);
    return connection;
}

struct tl_connection *tl_database_borrow_reading(struct tl_database *database, struct tl_error *error)
{
    int64_t write_gap;
    struct tl_connection *connection = borrow(database, &write_gap, error);
    if (connection != NULL && connection->write_gap == 0 && write_gap != 0) {
        tl_sql_send(connection, database->driver->begin_read);
        connection->write_gap = write_gap;
    }
    return connection;
}

bool tl_database_finish(struct tl_database *database, struct tl_connection *connection, struct tl_error *error)
{
    bool ok = tl_sql_wait(connection, error);
    give_back(database, after_use(database, connection));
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
