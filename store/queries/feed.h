/* The feed of changes, which followers read to learn which matches to fetch again.
 *
 * Every change gives its match the next serial, a number that only grows. A match is in the feed once, under its
 * latest. The column that holds it is called `stamp`.
 */
#pragma once

#include "base/id.h"
#include "store/sql/pool.h"

struct tl_store;

enum { TL_MAX_CHANGES_IN_PAGE = 1000 };

struct tl_changed {
    int64_t serial; /* From 1. */
    char id[TL_MAX_ID + 1];
    int64_t incarnation;
    bool deleted;
    int64_t day, old_day;             /* Where it is filed, and where it last was before that, or TL_UNKNOWN. */
    TL_ARRAY(int64_t) days, old_days; /* Those that it counts in now, and those that it no longer does. */
};

/* Calls `visit` for up to `limit` changes after a serial, in order. TL_BAD_REQUEST if the feed has not got that far. */
bool tl_store_changes(struct tl_store *store, int64_t after, int64_t limit,
                      void (*visit)(void *context, const struct tl_changed *change), void *context,
                      struct tl_error *error);

#define TL_LAST_SERIAL "SELECT coalesce(max(stamp), 0) FROM changes"

/* Gives a page of changes their serials, where the driver leaves that for later. `more` says that the page was full. */
bool tl_number_changes(struct tl_database *database, bool *more, struct tl_error *error);
