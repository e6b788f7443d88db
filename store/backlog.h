/* The matches whose rows are behind the journal, as they now are. Only the thread that writes changes it: it stages
 * what a commit will do, and concludes once that has ended.
 */
#pragma once

#include "store/database.h"
#include "store/match.h"
#include "timeline/days.h"

/* What a match's rows lack. It has the phase, the day and the tags that they show. */
struct tl_pending {
    struct tl_match *match; /* NULL if they lack nothing. */
    int64_t incarnation;
    int64_t stamp;           /* Its place in the feed. The row in `changes` has 0. */
    struct tl_day_part part; /* For a row in `days` that is not empty. */
};

/* Keeps what it needs of one, under the backlog's lock. False if memory runs out. */
typedef bool tl_keep_pending(void *context, const struct tl_pending *pending);

struct tl_lag {
    UT_hash_handle hh;
    struct tl_pending now, next; /* Before and after the commit that it is staged for. */
    int64_t row_revision;
    int64_t first_stamp, first_us; /* Of its oldest batch in the journal. */
    bool is_staged;
    struct tl_lag *next_staged;
    char id[];
};

struct tl_backlog {
    pthread_mutex_t lock;
    uint64_t seed;
    struct tl_lag *lags; /* By id, and in the order in which they began. */
    struct tl_lag *staged;
    int64_t staged_after; /* The store's last stamp before the staged commit, or INT64_MAX until that is whole. */
    size_t weight;
};

void tl_backlog_init(struct tl_backlog *backlog, uint64_t seed);
void tl_backlog_destroy(struct tl_backlog *backlog);

/* For any thread. The caller releases the match, which is NULL if its rows are not behind. */
struct tl_match *tl_backlog_get(struct tl_backlog *backlog, const char *id);
/* For any thread. Opens a read's snapshot, and gives its last stamp. `keep` gets all that the snapshot lacks. */
int64_t tl_backlog_view(struct tl_backlog *backlog, struct tl_connection *connection, tl_keep_pending *keep,
                        void *context);

struct tl_lag *tl_backlog_find(const struct tl_backlog *backlog, const char *id);
/* Adds one that lacks nothing yet, and must then be staged. NULL if memory runs out. */
struct tl_lag *tl_backlog_add(struct tl_backlog *backlog, const char *id);
void tl_backlog_stage(struct tl_backlog *backlog, struct tl_lag *lag, struct tl_pending next);
/* Says that all is staged, for a commit that will take the store beyond `last_stamp`. */
void tl_backlog_seal(struct tl_backlog *backlog, int64_t last_stamp);
void tl_backlog_conclude(struct tl_backlog *backlog, bool committed);
