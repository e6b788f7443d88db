/* What the parts of the store share. */
#pragma once

#include "store/backlog.h"
#include "store/pool.h"
#include "store/row.h"
#include "store/store.h"

struct tl_store {
    struct tl_database database;
    struct tl_cache cache;
    struct tl_backlog backlog;
    struct tl_queue *queue;
    atomic_uint_fast64_t commits, failed_commits;
    _Atomic int64_t cached_stamp; /* The last stamp before a commit that the cache has yet to learn of, or INT64_MAX. */
    _Atomic time_t failing_at;    /* When the latest commit failed, or 0 if it did not. */
    atomic_bool repairing;        /* Then the rows that days and tags are read from may be incomplete. */
    atomic_uint_fast64_t repairs;
};

/* store.c */

/* One that takes no jobs. */
struct tl_store *tl_store_load(const char *location, enum tl_use use, size_t cache_bytes, struct tl_error *error);
/* Brings every match's rows up to date. Nothing else may be using the store. */
bool tl_store_fold(struct tl_store *store, struct tl_error *error);

/* view.c */

struct tl_view {
    struct tl_store *store;
    struct tl_connection *connection;
    int64_t last_stamp; /* With the journal's, where there is one. Otherwise 0. */
};

bool tl_view_begin(struct tl_store *store, struct tl_view *view, tl_keep_pending *keep, void *context,
                   struct tl_error *error);
/* Both wait for what was sent, and only the second reports a failure. */
void tl_view_wait(struct tl_view *view);
bool tl_view_end(struct tl_view *view, struct tl_error *error);

/* changes.c */

#define TL_LAST_STAMP "SELECT coalesce(max(stamp), 0) FROM changes"

/* Gives a page of changes their stamps, where the driver leaves that for later. `more` says that the page was full. */
bool tl_stamp_changes(struct tl_database *database, bool *more, struct tl_error *error);

/* chunks.c */

bool tl_attach_chunks(struct tl_store *store, struct tl_match *match, struct tl_error *error);

/* load.c */

/* A match that has no records yet, under a new incarnation. */
struct tl_match *tl_store_blank(struct tl_store *store, const char *id, struct tl_error *error);
/* Unless it is `checked`, as in tl_store_get, it may be behind another node's change. */
struct tl_match *tl_store_find(struct tl_store *store, const char *id, bool checked, struct tl_error *error);
/* Reads it from its rows, whatever the cache has. */
struct tl_match *tl_store_read(struct tl_store *store, const char *id, struct tl_error *error);
/* Stands for a damaged match, so that it can be deleted. It has no records. */
struct tl_match *tl_store_remains(struct tl_store *store, const char *id, struct tl_error *error);
/* Says why a row that should hang from a match is not there: the match was deleted meanwhile, or is damaged. */
bool tl_fail_as_missing(struct tl_store *store, int64_t incarnation, struct tl_error *error);
/* Leaves `revision` alone if that incarnation has no row. */
bool tl_read_revision(struct tl_store *store, const char *id, int64_t incarnation, int64_t *revision,
                      struct tl_error *error);
/* Whether no other node has changed the match. */
bool tl_check_current(struct tl_store *store, const struct tl_match *match, bool *is_current, struct tl_error *error);

/* write.c */

struct tl_change {
    enum tl_verdict verdict;
    struct tl_match *before, *after;
    struct json_t *extras; /* If they changed. */
    struct tl_summary old_summary, summary;
    bool is_journaled;
    int64_t row_revision; /* That of `before`, unless its row is behind the journal. */
    tl_day_parts days;
    int64_t applied; /* 1 if the match was still as `before` has it. Otherwise nothing is written. */
};

/* Works out what is to be written, away from the thread that writes. */
bool tl_change_prepare(struct tl_change *change, struct tl_error *error);
void tl_change_release(struct tl_change *change);
/* Whether it adds only frames or time to a match that goes on. */
bool tl_change_only_grows(const struct tl_change *change);
/* Two steps with a wait between them: the match's own row, on condition, and then what hangs from it. */
void tl_change_send_row(struct tl_connection *connection, struct tl_change *change);
void tl_change_send_rest(struct tl_connection *connection, const struct tl_change *change);

void tl_send_day_part(struct tl_connection *connection, int64_t incarnation, const struct tl_day_part *part);
void tl_send_tags(struct tl_connection *connection, const struct tl_match *match, struct json_t *extras);

/* journal.c */

/* Journals the changes that it can, and folds the matches of the others and those that are overdue. With no changes, it
 * folds all. The backlog is then to be concluded.
 */
void tl_journal_send(struct tl_store *store, struct tl_connection *connection, struct tl_change *const *changes,
                     size_t count);
/* Fills the backlog from what an earlier process left. It writes only to mark matches as damaged. */
bool tl_journal_replay(struct tl_store *store, struct tl_error *error);

/* repair.c */

/* For the one thread that writes, once a connection has met damage. */
bool tl_repair(struct tl_store *store, struct tl_error *error);
/* Readies a store that has just been opened: replays its journal, and carries out any repair that it needs. */
bool tl_recover(struct tl_store *store, struct tl_error *error);

/* commit.c */

static inline bool tl_writes(enum tl_verdict verdict)
{
    return verdict == TL_WRITE || verdict == TL_DELETE;
}

/* Runs a job's edit on a draft of its match. Unless that is `checked`, a change may turn out not to be applied. */
enum tl_verdict tl_edit(struct tl_store *store, struct tl_job *job, bool checked, struct tl_change *change);

enum tl_fate { TL_COMMITTED, TL_ROLLED_BACK, TL_IN_DOUBT };

/* Writes the changes, which are in order of id, in one transaction. For the one thread that writes. */
enum tl_fate tl_commit(struct tl_store *store, struct tl_change *const *changes, size_t count, struct tl_error *error);
/* Edits and commits with the match's row locked, so that no other node can get in first. False if that fails. */
bool tl_edit_under_lock(struct tl_store *store, struct tl_job *job, struct tl_change *change);

/* queue.c */

struct tl_queue *tl_queue_start(struct tl_store *store, struct tl_error *error);
void tl_queue_stop(struct tl_queue *queue);
