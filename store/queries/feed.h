/* The feed of changes, which followers read to learn which matches to fetch again.
 *
 * Every change gives its match the next serial, a number that only grows. A match is in the feed once, under its
 * latest. The column that holds it is called `stamp`.
 *
 * `end_stamp` is the serial of the change that ended the match, or of the latest that corrected it or made it live
 * again after that. It gives a second, far quieter feed with the same cursors. */
#pragma once

#include "base/id.h"
#include "store/queries/eras.h"

struct tl_store;

enum { TL_MAX_CHANGES_IN_PAGE = 1000 };

/* How a match stands. It is not known of one that is deleted or damaged. */
struct tl_result {
    bool is_known;
    enum tl_phase phase;
    enum tl_outcome outcome;
    int64_t version, match_us;
};

struct tl_changed {
    int64_t serial; /* From 1. */
    int64_t era_tag;
    char id[TL_MAX_ID + 1];
    int64_t incarnation;
    bool deleted;
    int64_t day, old_day;             /* Where it is filed, and where it last was before that, or TL_UNKNOWN. */
    TL_ARRAY(int64_t) days, old_days; /* Those that it counts in now, and those that it no longer does. */
    struct tl_result result;
};

struct tl_following {
    struct tl_ids ids;
    bool only_ends;
    int64_t limit;
};

/* Calls `visit` for the changes after a cursor, in order, and moves that to where the next page begins.
 * TL_BAD_REQUEST if it is not this store's. */
bool tl_store_changes(struct tl_store *store, const struct tl_following *following, struct tl_feed_cursor *cursor,
                      void (*visit)(void *context, const struct tl_changed *change), void *context,
                      struct tl_error *error);
/* The cursor after which only changes from now on come. */
bool tl_store_last_cursor(struct tl_store *store, struct tl_feed_cursor *cursor, struct tl_error *error);
/* A number that is cheap to get, and that is another after every change. */
bool tl_store_pulse(struct tl_store *store, int64_t *pulse, struct tl_error *error);

#define TL_LAST_SERIAL "SELECT coalesce(max(stamp), 0) FROM changes"

/* Gives all changes their serials, where the driver leaves that for later. */
bool tl_number_changes(struct tl_database *database, struct tl_error *error);
