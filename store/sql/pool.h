/* A database's connections: one for the thread that writes, and a bounded pool for all others.
 *
 * Once a shared database fails to answer it is away: callers fail at once, and one thread tries it until it is back.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "store/sql/database.h"

struct tl_database {
    const struct tl_driver *driver;
    char *location;
    int64_t node;                     /* Tells this process from others. */
    struct tl_connection *writer;     /* Only the thread that writes touches it. */
    atomic_bool is_damaged;           /* A connection has met damage that has not been repaired since. */
    void (*on_damage)(void *context); /* Optional. Runs on that connection's thread. */
    void *damage_context;

    pthread_mutex_t lock; /* Guards what follows. It is never held while a statement runs. */
    pthread_cond_t has_room, is_away;
    struct tl_connection *idle;
    size_t borrowed;
    /* The time between two writes is a gap, and gaps are numbered from 1. `write_gap` is the current one, or 0 during a
     * write. A read that was begun in the current gap still sees everything, and so can be used again.
     */
    int64_t write_gap, writes;
    bool away, closing, has_prober;
    struct tl_error absence; /* Why it is away. */
    pthread_t prober;
};

/* Close it even if this fails. */
bool tl_database_open(struct tl_database *database, const struct tl_driver *driver, const char *location,
                      enum tl_use use, struct tl_error *error);
void tl_database_close(struct tl_database *database);

/* For the one thread that writes. */
struct tl_connection *tl_database_writer(struct tl_database *database, struct tl_error *error);
void tl_database_finish_writing(struct tl_database *database);

struct tl_connection *tl_database_borrow(struct tl_database *database, struct tl_error *error);
/* For one small read among many. Beginning a read in SQLite takes locks, which cost a tenth of a seek. So the read is
 * left open when the connection is given back, and used again until the next write.
 */
struct tl_connection *tl_database_borrow_reading(struct tl_database *database, struct tl_error *error);
/* Waits for what was sent, and gives the connection back. */
bool tl_database_finish(struct tl_database *database, struct tl_connection *connection, struct tl_error *error);
/* Runs one statement that only reads. */
#define tl_database_read(database, error, ...) \
    tl_database_read_statement(database, &(struct tl_statement){.sql = __VA_ARGS__}, error)
bool tl_database_read_statement(struct tl_database *database, const struct tl_statement *statement,
                                struct tl_error *error);
