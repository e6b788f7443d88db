/* What the parts of the store share. */
#pragma once

#include "store/database.h"
#include "store/store.h"

struct tl_store {
    struct tl_database database;
    struct tl_cache cache;
    struct tl_queue *queue;
    atomic_uint_fast64_t commits, failed_commits;
    _Atomic time_t failing_at; /* When the latest commit failed, or 0 if it did not. */
};

uint64_t tl_random(void);

static inline bool tl_deleted_meanwhile(struct tl_error *error)
{
    return tl_fail(error, TL_NO_SUCH_MATCH, "the match was deleted as it was read; ask again");
}

/* load.c */

/* A match that has no records yet, under a new incarnation. */
struct tl_match *tl_store_blank(struct tl_store *store, const char *id, struct tl_error *error);
/* Like tl_store_get, but it may be behind another node's change. */
struct tl_match *tl_store_get_cached(struct tl_store *store, const char *id, struct tl_error *error);

/* write.c */

struct tl_change {
    enum tl_verdict verdict; /* TL_WRITE or TL_DELETE. */
    struct tl_match *before, *after;
    struct tl_summary old_summary, summary;
    struct json_t *extras; /* If they changed. */
    tl_bytes head;
    tl_day_parts days;
    int64_t applied; /* 1 if the match was still as `before` has it. Otherwise nothing is written. */
};

/* Works out what is to be written, away from the thread that writes. */
bool tl_change_prepare(struct tl_change *change, struct tl_error *error);
void tl_change_release(struct tl_change *change);
/* Two steps with a wait between them: the match's own row, on condition, and then what hangs from it. */
void tl_change_send_row(struct tl_connection *connection, struct tl_change *change);
void tl_change_send_rest(struct tl_connection *connection, const struct tl_change *change);

/* The columns of a match's summary, in the order in which write.c and lists.c have their values. */
#define TL_DURATION_COLUMN(name) ", " #name
#define TL_SUMMARY_COLUMNS \
    "phase, paused, outcome, frames, stored, digest, end_utc" TL_EACH_DURATION(TL_DURATION_COLUMN)

/* queue.c */

struct tl_queue *tl_queue_start(struct tl_store *store, struct tl_error *error);
void tl_queue_stop(struct tl_queue *queue);
