/* The one interface between the store and a database. Statements are written once, with parameters $1, $2 ..., in SQL
 * that every driver runs. A driver brings connections, its schema, and the few words in which dialects differ.
 */
#pragma once

#include <string.h>

#include "base/array.h"
#include "tickline/timeline.h"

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
#define TL_ERA_TAG_BITS ((INT64_C(1) << 48) - 1)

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
    int64_t write_gap; /* The pool's `write_gap` in which its open read began, or 0 if it has none. */
    bool reads_long;   /* Its open transaction was given `allow_long_read`. */
    bool failed;
    bool lost;       /* Not worth another try. */
    bool silent;     /* Lost because the server stopped answering, so that others are likely to be too. */
    bool met_damage; /* The database's own structure is damaged. */
    struct tl_error error;
};

enum tl_use {
    TL_TO_READ,
    TL_TO_WRITE, /* It creates or migrates the schema. */
    TL_TO_DRAIN, /* The same, but the store must exist. */
};

struct tl_driver {
    /* Whether other processes change the database too, so that what is cached must be checked. */
    bool shared;
    const char *begin_read, *begin_write;
    /* Optional. Lets each statement in the rest of a transaction run far longer, for one that reads every match. */
    const char *allow_long_read;
    /* Optional. A database reads two indexes side by side either for INTERSECT or for a join. One that does so for a
     * join needs this first, so as to plan it for the values that it is given. */
    const char *plan_for_values;
    /* Optional. Has a page read from an index in its order. A database that expects few rows would sort them all. */
    const char *avoid_sorting;
    /* Optional. Waits until no other connection that gave this number is left on the server. */
    const char *await_writer;
    /* Each day from $1 to $2 in order, with the sums of struct tl_day_part, of which match_us stops at $3. Then the
     * min, p50, p95 and max of its lengths, or NULLs where an index finds each sooner. Last, 1 if the sums fail their
     * checksum.
     */
    const char *sum_days;
    /* Moves a match to the end of the feed. It takes the incarnation, id, deleted, day and old_day, and then the
     * match's place among the ends: 1 for a new one, 0 for the same, or NULL for none. */
    const char *note_change;
    /* Begins an era (queries/eras.h) before serials are given out. On a shared database it does so only if that is due,
     * and $1 is TL_ERA_TAG_BITS. Otherwise $1 is the tag. */
    const char *note_era;
    /* Optional, for a `note_change` that does not give the serial at once. The first locks the feed. The second then
     * gives serials to up to $1 changes that lack one, among the ids from $2 to $3, and returns a row for each. The
     * third does so for ends alone, and the last counts the changes that lack one. */
    const char *lock_feed, *number_changes, *number_ends, *count_due;
    /* For a shared database: a number that is another after every commit, whichever node made it. */
    const char *pulse;
    struct tl_connection *(*connect)(const char *location, enum tl_use use, struct tl_error *error);
    /* Optional. Whether the server has closed a connection that was idle. */
    bool (*was_dropped)(struct tl_connection *connection);
    /* It may run the statement at once, or as late as `wait`. Parameters are not needed after it returns. */
    void (*send)(struct tl_connection *connection, const struct tl_statement *statement);
    void (*wait)(struct tl_connection *connection);
    /* Ends any transaction. */
    void (*roll_back)(struct tl_connection *connection);
    void (*close)(struct tl_connection *connection);

    /* Optional. Copies a store, which may be in use, to a new location. */
    bool (*back_up)(const char *location, const char *out, struct tl_error *error);
    const struct tl_journal *journal; /* Optional (matches/journaling.h). */
};

extern const struct tl_driver TL_SQLITE, TL_POSTGRES;

/* Fails if a schema's version is beyond the `known` ones. */
bool tl_check_version(int64_t version, size_t known, struct tl_error *error);

#define tl_sql_send(connection, ...) tl_sql_send_statement(connection, &(struct tl_statement){.sql = __VA_ARGS__})
void tl_sql_send_statement(struct tl_connection *connection, const struct tl_statement *statement);
/* Fails the connection, as a statement would. */
void tl_sql_no_memory(struct tl_connection *connection);
/* Waits for what was sent. If any of it failed, the transaction is rolled back. */
bool tl_sql_wait(struct tl_connection *connection, struct tl_error *error);

/* "$4, $5, $6": one for each name in a list with commas, from a number on. */
struct tl_placeholders {
    char text[6 * TL_MAX_COLUMNS];
    size_t count;
};

struct tl_placeholders tl_placeholders_for(const char *columns, size_t first);

/* An `on_row` that keeps the first column in an int64_t, and one that appends it to a tl_bytes. */
bool tl_sql_keep_integer(void *integer, const struct tl_value *row);
bool tl_sql_keep_bytes(void *bytes, const struct tl_value *row);
