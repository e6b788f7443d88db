/* A match's row in the table `matches`. Apart from `id` and `head`, its columns are all numbers, and they are listed
 * here once. Every statement that reads or writes them is made from these lists.
 *
 * A row has two checksums. `checksum` covers all that loading the match reads: some of the numbers, the head, the log
 * and the documents. `listed_checksum` covers all that a list shows. They count only if `checked_revision` is the row's
 * revision, since a node of an earlier release, which writes neither, may have changed the row since.
 */
#pragma once

#include "base/error.h"
#include "store/matches/match.h"
#include "store/sql/database.h"
#include "store/sql/pool.h"

/* clang-format off */
#define TL_EACH_STATE_COLUMN(X) \
    X(revision) X(last_body) X(appended_us) X(latest_us) X(checked_revision) X(checksum) X(listed_checksum)
#define TL_EACH_SUMMARY_COLUMN(X) \
    X(next_seq) X(version) X(phase) X(paused) X(outcome) X(frames) X(stored) X(digest) X(end_utc) TL_EACH_DURATION(X)
/* These are indexed. They come last, so that an append which leaves them alone can leave them out. */
#define TL_EACH_FILING_COLUMN(X) X(day) X(start_utc)
#define TL_EACH_COLUMN(X) TL_EACH_STATE_COLUMN(X) TL_EACH_SUMMARY_COLUMN(X) TL_EACH_FILING_COLUMN(X)
/* clang-format on */

#define TL_COLUMN_FIELD(name) int64_t name;
#define TL_COLUMN_NAME(name) ", " #name
#define TL_ROW_COLUMNS "incarnation" TL_EACH_COLUMN(TL_COLUMN_NAME)

struct tl_match_row {
    int64_t incarnation;
    TL_EACH_COLUMN(TL_COLUMN_FIELD)
};

/* What a row's checksums are set to, so as to mark its match as damaged. No true one is negative. */
#define TL_NO_CHECKSUM "-1"

/* From the values of TL_ROW_COLUMNS. */
struct tl_match_row tl_read_row(const struct tl_value *values);
void tl_read_summary(const struct tl_match_row *row, struct tl_summary *summary, struct tl_durations *durations);

/* Whether the row agrees with the match that was read with it. That has its documents and `log_crc`, but no timeline
 * yet. */
bool tl_row_loads_true(const struct tl_match_row *row, const struct tl_match *match, tl_bytes head);
bool tl_row_lists_true(const struct tl_match_row *row, const char *id, struct tl_slice extras);

enum tl_row_write { TL_INSERT_ROW, TL_UPDATE_ROW, TL_REFILE_ROW, TL_DELETE_ROW };

/* Writes a match's row, on condition that it is still at `row_revision`, or for TL_INSERT_ROW that there is none.
 * TL_UPDATE_ROW leaves the day and the start as they are. `applied` may be NULL, and is set to 1 if the condition held.
 */
void tl_send_row(struct tl_connection *connection, enum tl_row_write how, const struct tl_match *match,
                 int64_t row_revision, int64_t *applied);

/* The checksum of a blob that is a row of its own. `seed` ties it to its place. */
static inline int64_t tl_blob_checksum(uint64_t seed, const void *bytes, size_t length)
{
    return (int64_t)(tl_hash_bytes(seed, bytes, length) >> 1);
}

/* `row` has a blob and then its checksum, which is NULL if an earlier release wrote it. */
static inline bool tl_blob_is_true(uint64_t seed, const struct tl_value *row)
{
    return row[1].type == TL_SQL_NULL || row[1].integer == tl_blob_checksum(seed, row[0].bytes, row[0].length);
}

static inline bool tl_fail_as_damaged(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_FILE,
                   "what is stored of this match is damaged; delete it and push its file again, or restore a backup");
}

/* Says why a row that should hang from a match is not there: the match was deleted meanwhile, or is damaged. */
bool tl_fail_as_missing(struct tl_database *database, int64_t incarnation, struct tl_error *error);
