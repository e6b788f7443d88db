/* Matches, kept durably. Any thread may call anything here. */
#pragma once

#include "store/match.h"
#include "timeline/days.h"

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

/* Changes */

enum tl_verdict { TL_REFUSE, TL_LEAVE, TL_WRITE, TL_DELETE };

/* One change to one match. Jobs for a match run in turn, and those of many matches share a commit. */
struct tl_job {
    const char *id;
    size_t weight;      /* The most bytes of input that it may hold at once. Heavy jobs wait for one another. */
    bool takes_damaged; /* Then a damaged match gives a draft with no records, which is good only for deleting. */
    /* Edits `draft`, a private copy of the match, and says what to do with it. Under TL_REFUSE it fills in `error`.
     * It runs again on a fresh draft if another node changed the match first.
     */
    enum tl_verdict (*edit)(struct tl_job *job, struct tl_match *draft);
    /* Runs once, on one of the store's threads, when the change is durable and visible or has failed. */
    void (*done)(struct tl_job *job);
    bool ok;
    struct tl_error error;
};

/* If it fails, neither of the job's functions runs. */
bool tl_store_submit(struct tl_store *store, struct tl_job *job);

/* Questions about many matches */

enum { TL_MAX_TAG_FILTERS = 8 };

/* Every number is TL_UNKNOWN for any. */
struct tl_filter {
    int64_t from_day, to_day;
    int64_t phase, outcome;
    int64_t idle_since_us;                /* Not over, and with no append after this. */
    const char *tags[TL_MAX_TAG_FILTERS]; /* Each NAME:VALUE. */
    size_t tag_count;

    bool newest_first;
    int64_t after_rank; /* With `after`, when the newest come first. */
    const char *after;  /* The last id of the page before, or NULL. */
    int64_t limit;
};

#define TL_ANY_MATCH \
    ((struct tl_filter){TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, .limit = TL_UNKNOWN})

struct tl_listed {
    const char *id;
    int64_t rank;    /* Its start, or failing that its day's midnight, or 0. */
    bool is_damaged; /* Then what follows means nothing. */
    struct tl_slice extras;
    int64_t next_seq;
    struct tl_summary summary;
    struct tl_durations durations;
};

/* Calls `visit` for each match, by id in byte order unless the newest are to come first. */
bool tl_store_list(struct tl_store *store, const struct tl_filter *filter,
                   void (*visit)(void *context, const struct tl_listed *match), void *context, struct tl_error *error);

typedef TL_ARRAY(struct tl_day) tl_days;

/* Fills an empty array with the days that are not empty, both ends included, in order. */
bool tl_store_days(struct tl_store *store, int64_t from, int64_t to, tl_days *days, struct tl_error *error);

/* The feed of changes. A match is in it once, at its latest change. */

enum { TL_MAX_CHANGES_IN_PAGE = 1000 };

struct tl_changed {
    int64_t stamp; /* Its place in the feed, from 1. */
    char id[TL_MAX_ID + 1];
    int64_t incarnation;
    bool deleted;
    int64_t day, old_day;             /* Where it is filed, and where it last was before that, or TL_UNKNOWN. */
    TL_ARRAY(int64_t) days, old_days; /* Those that it counts in now, and those that it no longer does. */
};

/* Calls `visit` for up to `limit` changes after a stamp, in order. TL_BAD_REQUEST if the feed has not got that far. */
bool tl_store_changes(struct tl_store *store, int64_t after, int64_t limit,
                      void (*visit)(void *context, const struct tl_changed *change), void *context,
                      struct tl_error *error);
