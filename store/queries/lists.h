/* Lists of matches. They read the figures that each change left in its row, and load no timeline. */
#pragma once

#include "store/matches/row.h"
#include "store/queries/selection.h"

#include "base/time_text.h"

struct tl_store;

struct tl_listed {
    const char *id;
    int64_t incarnation, rank;
    bool is_damaged; /* Then what follows means nothing. */
    struct tl_slice extras;
    int64_t next_seq, version;
    struct tl_summary summary;
    struct tl_durations durations;
    struct tl_range utc; /* The bounds of all its time, where its brief has them. */
};

#define TL_LISTED "SELECT id, incarnation, " TL_RANK_OF_ROW ", listed_checksum, brief, extras FROM matches AS m"
/* From a row of that statement, and good for as long. */
struct tl_listed tl_read_listed(const struct tl_value *values);
/* Takes the figures from the match itself, which has batches in the journal that its row lacks. */
void tl_catch_up(struct tl_listed *listed, const struct tl_match *match);

/* Calls `visit` for each match. With a limit, they come by id in byte order, unless the newest are to come first. */
bool tl_store_list(struct tl_store *store, const struct tl_filter *filter,
                   void (*visit)(void *context, const struct tl_listed *match), void *context, struct tl_error *error);
