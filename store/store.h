/* Matches, kept durably. Any thread may call anything here.
 *
 * A match is read with tl_store_get, which gives a copy that never changes. It is changed by submitting a job.
 * Questions about many matches are in queries/lists.h, days.h and feed.h.
 */
#pragma once

#include "store/matches/job.h"
#include "store/matches/match.h"

struct tl_store;

/* `location` is an SQLite file or a postgresql:// URL. The store is created if it is missing. */
struct tl_store *tl_store_open(const char *location, size_t cache_bytes, struct tl_error *error);
/* Finishes the jobs that were submitted. Every match must have been released. */
void tl_store_close(struct tl_store *store);

/* Copies an SQLite store, which may be in use, to a new file. */
bool tl_store_backup(const char *location, const char *out, struct tl_error *error);

struct tl_copying {
    /* Called as it goes, with the matches done and in all. Deleted ones count too. */
    void (*on_progress)(bool verifying, int64_t done, int64_t total);
    int64_t matches, copied; /* Those that the store holds, and those of them that this run had to copy. */
};

/* Makes `to` equal to `from`, and verifies that it is. `to` is new, or holds only what earlier runs copied from there.
 */
bool tl_store_copy(const char *from, const char *to, struct tl_copying *copying, struct tl_error *error);

/* Whether other nodes use the store too. Reading a match then waits for the database. */
bool tl_store_is_shared(const struct tl_store *store);

/* The match with every change that has been acknowledged. The caller releases it. NULL with TL_NO_SUCH_MATCH if absent.
 */
struct tl_match *tl_store_get(struct tl_store *store, const char *id, struct tl_error *error);

/* The same, but NULL unless it is in memory, since loading a large match takes long. */
struct tl_match *tl_store_get_if_at_hand(struct tl_store *store, const char *id);

/* Whether the database answers, and the latest commit did not fail in the last few seconds. */
bool tl_store_check(struct tl_store *store, struct tl_error *error);

struct tl_store_figures {
    uint64_t commits, failed_commits, repairs, cached_bytes;
};

struct tl_store_figures tl_store_figures(struct tl_store *store);

/* How many jobs have been submitted and are not done. */
size_t tl_store_waiting_jobs(const struct tl_store *store);
/* Queues a change. If this fails, neither of the job's functions runs. */
bool tl_store_submit(struct tl_store *store, struct tl_job *job);
