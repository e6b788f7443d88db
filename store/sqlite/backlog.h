/* The backlog: the matches that have batches in the journal, kept in memory as they now are (journal.h).
 *
 * Only the writer thread changes it. It stages what a transaction will do, publishes that, commits, and concludes.
 *
 * `lock` guards the table, each item's `now`, and `staged_after`. The writer takes it to change those, and reads them
 * without it. It writes an item's `next` and `is_staged` without the lock, which is safe because no other thread looks
 * at them until they are published.
 */
#pragma once

#include "store/matches/journaling.h"
#include "store/sql/database.h"

struct tl_backlog_item {
    UT_hash_handle hh;
    /* Before and after the transaction that it is staged for. A `match` of NULL means that nothing is unfolded. */
    struct tl_unfolded now, next;
    int64_t row_revision;           /* What the match's own row still has. */
    int64_t first_serial, first_us; /* Of its oldest batch in the journal. */
    bool is_staged;
    struct tl_backlog_item *next_staged;
    char id[];
};

struct tl_backlog {
    pthread_mutex_t lock;
    uint64_t seed;
    struct tl_backlog_item *items; /* By id, and in the order in which they began. */
    struct tl_backlog_item *staged;
    int64_t staged_after; /* The store's last serial before the staged commit, or INT64_MAX until that is whole. */
    size_t weight;
};

/* NULL if memory runs out. */
struct tl_backlog *tl_backlog_new(uint64_t seed);
void tl_backlog_free(struct tl_backlog *backlog);
bool tl_backlog_is_empty(const struct tl_backlog *backlog);

/* These two are for any thread, and do what tl_journal_get and tl_journal_view say. */
struct tl_match *tl_backlog_get(struct tl_backlog *backlog, const char *id);

int64_t tl_backlog_view(struct tl_backlog *backlog, struct tl_connection *connection, tl_keep_unfolded *keep,
                        void *context);

struct tl_backlog_item *tl_backlog_find(const struct tl_backlog *backlog, const char *id);
/* Stages one more batch of a match, and marks its change as journaled. `item` is NULL if the match is not in the
 * backlog yet. False if memory runs out.
 */
bool tl_backlog_stage_batch(struct tl_backlog *backlog, struct tl_backlog_item *item, struct tl_change *change,
                            int64_t serial);
/* Stages the match's leaving the backlog. */
void tl_backlog_stage_fold(struct tl_backlog *backlog, struct tl_backlog_item *item);
/* Says that all is staged, for a commit that will take the store beyond `last_serial`. */
void tl_backlog_publish(struct tl_backlog *backlog, int64_t last_serial);
/* Makes what was staged take effect, or drops it. */
void tl_backlog_conclude(struct tl_backlog *backlog, bool committed);
