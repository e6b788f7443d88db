/* The one interface between the store and a database. Statements are written once, with parameters $1, $2 ..., in SQL
 * that every driver runs. A driver brings connections, its schema, and the few words in which dialects differ.
 */
#pragma once

#include <pthread.h>

#include "timeline/arithmetic.h"
#include "timeline/array.h"
#include "timeline/error.h"
#include "timeline/time_text.h"

struct tl_value {
    enum { TL_SQL_NULL, TL_SQL_INTEGER, TL_SQL_TEXT, TL_SQL_BLOB } type;
    int64_t integer;   /* TL_UNKNOWN for NULL. */
    const void *bytes; /* Text in a row ends with a NUL. */
    size_t length;
};

static inline struct tl_value tl_sql_integer(int64_t integer)
{
    return (struct tl_value){.type = integer == TL_UNKNOWN ? TL_SQL_NULL : TL_SQL_INTEGER, .integer = integer};
}

static inline struct tl_value tl_sql_text(const char *text)
{
    return (struct tl_value){.type = TL_SQL_TEXT, .bytes = text, .length = strlen(text)};
}

static inline struct tl_value tl_sql_blob(const void *bytes, size_t length)
{
    return (struct tl_value){.type = TL_SQL_BLOB, .bytes = length > 0 ? bytes : "", .length = length};
}

enum { TL_MAX_COLUMNS = 40 };

struct tl_statement {
    const char *sql;
    const struct tl_value *parameters;
    size_t count;
    /* Optional. The values last until it returns. It returns false if memory ran out. */
    bool (*on_row)(void *context, const struct tl_value *row);
    void *context;
};

#define TL_PARAMETERS(...) \
    .parameters = (const struct tl_value[]){__VA_ARGS__}, .count = TL_COUNT(((const struct tl_value[]){__VA_ARGS__}))

/* One thread's at a time. The first error sticks, and later statements are not run, until tl_sql_wait reports it. */
struct tl_connection {
    const struct tl_driver *driver;
    struct tl_connection *next;
    bool failed;
    bool lost; /* Not worth another try. */
    struct tl_error error;
};

struct tl_driver {
    /* Whether other processes change the database too, so that what is cached must be checked. */
    bool shared;
    const char *begin_read, *begin_write;
    /* The writer's connection creates or migrates the schema. */
    struct tl_connection *(*connect)(const char *location, bool writer, struct tl_error *error);
    /* It may run the statement at once, or as late as `wait`. Parameters are not needed after it returns. */
    void (*send)(struct tl_connection *connection, const struct tl_statement *statement);
    void (*wait)(struct tl_connection *connection);
    /* Ends any transaction. */
    void (*roll_back)(struct tl_connection *connection);
    void (*close)(struct tl_connection *connection);
};

extern const struct tl_driver TL_SQLITE;

#define tl_sql_send(connection, ...) tl_sql_send_statement(connection, &(struct tl_statement){.sql = __VA_ARGS__})
void tl_sql_send_statement(struct tl_connection *connection, const struct tl_statement *statement);
/* Waits for what was sent. If any of it failed, the transaction is rolled back. */
bool tl_sql_wait(struct tl_connection *connection, struct tl_error *error);

/* An `on_row` that keeps the first column in an int64_t, and one that appends it to a tl_bytes. */
bool tl_sql_keep_integer(void *integer, const struct tl_value *row);
bool tl_sql_keep_bytes(void *bytes, const struct tl_value *row);

/* A database, with a connection for writing and as many for reading as threads have needed at once. */
struct tl_database {
    const struct tl_driver *driver;
    char *location;
    pthread_mutex_t lock;
    struct tl_connection *writer, *idle;
};

bool tl_database_open(struct tl_database *database, const char *location, struct tl_error *error);
void tl_database_close(struct tl_database *database);

/* For the one thread that writes. */
struct tl_connection *tl_database_writer(struct tl_database *database, struct tl_error *error);

struct tl_connection *tl_database_borrow(struct tl_database *database, struct tl_error *error);
/* Waits for what was sent, and gives the connection back. */
bool tl_database_finish(struct tl_database *database, struct tl_connection *connection, struct tl_error *error);
/* Runs one statement that only reads. */
#define tl_database_read(database, error, ...) \
    tl_database_read_statement(database, &(struct tl_statement){.sql = __VA_ARGS__}, error)
bool tl_database_read_statement(struct tl_database *database, const struct tl_statement *statement,
                                struct tl_error *error);
