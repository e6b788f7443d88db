/* All that the common parts of the store know about a journal.
 *
 * A driver may keep small appends in a journal for a while, and write them to their matches' own rows later. SQLite's
 * does, and store/sqlite/journal.h tells how. For a driver that does not, each function here does nothing.
 */
#pragma once

#include "store/matches/change.h"
#include "store/matches/state.h"

/* A match that has batches in the journal, and how its rows are out of date because of that. Its phase, its day and its
 * tags are never among those things, so a query can still select by the rows.
 */
struct tl_unfolded {
    struct tl_match *match; /* As it is with those batches. */
    int64_t incarnation;
    int64_t serial;          /* Its true one in the feed. Its row in `changes` has 0. */
    struct tl_day_part part; /* What is still to be added to one of its rows in `days`. */
};

/* Copies what it needs. It runs under the journal's lock, and so must be quick. False if memory runs out. */
typedef bool tl_keep_unfolded(void *context, const struct tl_unfolded *unfolded);

/* The functions below say what each of these does. */
struct tl_journal {
    bool (*open)(struct tl_store *store, struct tl_error *error);
    void (*close)(struct tl_backlog *backlog);
    void (*write)(struct tl_store *store, struct tl_connection *connection, struct tl_change *const *changes,
                  size_t count);
    void (*conclude)(struct tl_backlog *backlog, bool committed);
    bool (*is_empty)(const struct tl_backlog *backlog);
    struct tl_match *(*get)(struct tl_backlog *backlog, const char *id);
    int64_t (*view)(struct tl_backlog *backlog, struct tl_connection *connection, tl_keep_unfolded *keep,
                    void *context);

    bool (*repair)(struct tl_store *store, struct tl_error *error);
};

/* Sets the store's `backlog`, and recovers what an earlier process left. Close it even if this fails. */
static inline bool tl_journal_open(struct tl_store *store, struct tl_error *error)
{
    return store->database.driver->journal == NULL || store->database.driver->journal->open(store, error);
}

static inline void tl_journal_close(struct tl_store *store)
{
    if (store->backlog != NULL)
        store->database.driver->journal->close(store->backlog);
}

/* For the writer, at the start of a transaction. It takes the changes that suit the journal, and marks them
 * `is_journaled`. The caller writes the others to their rows. Given no changes, it empties the journal.
 */
static inline void tl_journal_write(struct tl_store *store, struct tl_connection *connection,
                                    struct tl_change *const *changes, size_t count)
{
    if (store->backlog != NULL)
        connection->driver->journal->write(store, connection, changes, count);
}

/* For the writer, once that transaction has ended. */
static inline void tl_journal_conclude(struct tl_store *store, bool committed)
{
    if (store->backlog != NULL)
        store->database.driver->journal->conclude(store->backlog, committed);
}

/* For the writer. */
static inline bool tl_journal_is_empty(const struct tl_store *store)
{
    return store->backlog == NULL || store->database.driver->journal->is_empty(store->backlog);
}

/* For any thread. The match, for the caller to release, if it has batches in the journal. Otherwise NULL, and its rows
 * have it all.
 */
static inline struct tl_match *tl_journal_get(struct tl_store *store, const char *id)
{
    return store->backlog != NULL ? store->database.driver->journal->get(store->backlog, id) : NULL;
}

/* For any thread, as the first read of a transaction. `keep` gets each match whose rows in that snapshot are out of
 * date. It gives the snapshot's last serial, or 0 without a journal.
 */
static inline int64_t tl_journal_view(struct tl_store *store, struct tl_connection *connection, tl_keep_unfolded *keep,
                                      void *context)
{
    return store->backlog != NULL ? connection->driver->journal->view(store->backlog, connection, keep, context) : 0;
}

/* For the writer, once a connection has met damage. A repair must fold the journal, so the two come together. A driver
 * without them reports no damage.
 */
static inline bool tl_journal_repair(struct tl_store *store, struct tl_error *error)
{
    return store->backlog == NULL || store->database.driver->journal->repair(store, error);
}
