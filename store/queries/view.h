/* One moment of the whole store, for questions about many matches. It is a snapshot of the rows, together with whatever
 * the journal had at that moment which the rows do not.
 */
#pragma once

#include "store/matches/journaling.h"

struct tl_view {
    struct tl_store *store;
    struct tl_connection *connection;
    int64_t last_serial; /* With the journal's, where there is one. Otherwise 0. */
};

/* `keep` is called, before this returns, for each match that has batches in the journal. */
bool tl_view_begin(struct tl_store *store, struct tl_view *view, tl_keep_unfolded *keep, void *context,
                   struct tl_error *error);
/* For a question whose work grows with the store. */
void tl_view_allow_long_read(struct tl_view *view);
/* Both wait for what was sent, and only the second reports a failure. */
void tl_view_wait(struct tl_view *view);
bool tl_view_end(struct tl_view *view, struct tl_error *error);
