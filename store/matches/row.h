/* A match's row in the table `matches`. Apart from `id`, `head`, `brief` (brief.h) and the document `extras`, its
 * columns are numbers, and they are listed here once. Every statement that reads or writes them is made from these
 * lists.
 *
 * A row has two checksums. `checksum` covers all that loading the match reads: some of the numbers, the head, the log
 * and the documents. `listed_checksum` covers all that a list shows.
 */
#pragma once

#include "base/error.h"
#include "store/matches/brief.h"
#include "store/matches/checksums.h"
#include "store/matches/match.h"
#include "store/sql/database.h"
#include "store/sql/pool.h"

/* clang-format off */
#define TL_EACH_STATE_COLUMN(X) \
    X(revision) X(last_body) X(appended_us) X(latest_us) X(checksum) X(listed_checksum) X(next_seq) X(version) \
    X(phase) X(outcome)
/* These are indexed. They come last, so that an append which leaves them alone can leave them out. */
#define TL_EACH_FILING_COLUMN(X) X(day) X(start_utc)
#define TL_EACH_COLUMN(X) TL_EACH_STATE_COLUMN(X) TL_EACH_FILING_COLUMN(X)
/* clang-format on */

#define TL_COLUMN_NAME(name) ", " #name
#define TL_ROW_COLUMNS "incarnation" TL_EACH_COLUMN(TL_COLUMN_NAME)

/* Lists with the newest first go by a match's rank: its start, or failing that its day's midnight, or 0. */
#define TL_RANK_OF_ROW "coalesce(start_utc, day * 86400000000, 0)"
/* A match that has open doubts has this among its rows in `tags`. No user's tag begins with a colon. */
#define TL_DOUBTED ":doubts"

struct tl_match_row {
    int64_t incarnation;
    TL_EACH_COLUMN(TL_NUMBER_FIELD)
};

/* From the values of TL_ROW_COLUMNS. */
struct tl_match_row tl_read_row(const struct tl_value *values);

/* Whether the row agrees with the match that was read with it. That has its documents and `log_crc`, but no timeline
 * yet. */
bool tl_row_loads_true(const struct tl_match_row *row, const struct tl_match *match, tl_bytes head);

enum tl_row_write { TL_INSERT_ROW, TL_UPDATE_ROW, TL_REFILE_ROW, TL_DELETE_ROW };

/* Writes a match's row, on condition that it is still at `row_revision`, or for TL_INSERT_ROW that there is none.
 * TL_UPDATE_ROW leaves the day, the start and the extras as they are. `applied` may be NULL, and is set to 1 if the
 * condition held.
 */
void tl_send_row(struct tl_connection *connection, enum tl_row_write how, const struct tl_match *match,
                 int64_t row_revision, int64_t *applied);

static inline bool tl_fail_as_damaged(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE,
                   "what is stored of this match is damaged; delete it and push its file again, or restore a backup");
}

/* Says why a row that should hang from a match is not there: the match was deleted meanwhile, or is damaged. */
bool tl_fail_as_missing(struct tl_database *database, int64_t incarnation, struct tl_error *error);
