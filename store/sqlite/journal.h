/* SQLite's journal: a cheap place to put the small batches of live matches.
 *
 * WHY
 *
 * A live match sends a batch of about a hundred bytes each second. Stored the usual way, that rewrites three pages of
 * 4 KiB: the match's rows in `matches`, `days` and `changes`. With 10,000 matches, the disk cannot keep up. So all the
 * small batches of one commit go together into one new row of the table `journal`, and their matches' own rows are left
 * as they were. Those are brought up to date later, once for many batches. That is called folding.
 *
 * This is not SQLite's own write-ahead log. It is an ordinary table, and is as durable as any other.
 *
 * FORMAT
 *
 * A row of `journal` has `batches`, a blob of batches one after another (journal_batch.h gives their bytes), a
 * `checksum` of that, and as its key `stamp`, the serial of its last batch. Serials number all changes to the store, in
 * order (queries/feed.h).
 *
 * While a match has batches that are not folded, its row in `changes` has the serial 0. So the rows alone tell which
 * matches depend on the journal. Its first unfolded batch writes that 0, and also its own time to `days`, so that there
 * is a row to add to later. The batches after it touch none of the match's rows.
 *
 * THE BACKLOG
 *
 * The journal's batches are never read while the store is open. Every match that has unfolded batches is kept in
 * memory, whole and up to date, in the backlog (backlog.h). It counts toward the cache's budget. When it is full,
 * batches are stored the usual way.
 *
 * WRITING (journal.c)
 *
 * In each transaction, the writer:
 * 1. Folds the matches that are overdue: whose oldest unfolded batch is a minute old, or has been followed by 24
 * batches for each match in the backlog. This lets old rows go. Only so many are folded at once, to keep the
 * transaction short. There is no timer, so an idle store folds nothing.
 * 2. Journals each change that only adds frames or time, within one day. Any other change to a match, such as an event
 *    or a sealed chunk, folds that match and is then written the usual way.
 * 3. Deletes the rows in which every batch is folded, and inserts the new row.
 * What this does to the backlog is only staged. It takes effect if the transaction commits, and is dropped if not.
 *
 * READING
 *
 * One match is looked for in the cache, then in the backlog, and only then in its rows.
 *
 * A question about many matches reads the rows, and corrects them from the backlog. The two must be of the same moment.
 * So it takes the backlog's lock, opens its snapshot, and reads the last serial. If that is beyond where the staged
 * transaction began, the snapshot already has that transaction, and the staged values are the ones to use.
 *
 * AFTER A CRASH (replay.c)
 *
 * The rows are read in order, and each batch is applied to its match, which rebuilds the backlog. A batch whose
 * revision the match's row already has was folded, and is passed over. If a row fails its checksum, or a match lacks
 * one of its batches, the matches that may have lost something are marked as damaged. A clean stop folds everything, so
 * the next start has nothing to replay.
 *
 * INVARIANTS
 *
 * - Between transactions nothing is staged, and every item of the backlog has its match.
 * - A transaction stages a match at most once. It publishes at most once, and stages nothing after that.
 * - A match in the backlog equals its own rows plus its unfolded batches, and its row in `changes` has the serial 0.
 * - A journaled batch adds nothing to the timeline's log. A match's unfolded batches add time to at most one day.
 * - The backlog is in order of each match's oldest unfolded batch, and no row from the oldest of those on is deleted.
 * Only the first two are asserted. The others rest on what is stored, which may be damaged.
 */
#pragma once

#include "store/matches/change.h"
#include "store/matches/state.h"

/* Steps 1 to 3 above. With no changes, every match is overdue. */
void tl_write_journal(struct tl_store *store, struct tl_connection *connection, struct tl_change *const *changes,
                      size_t count);
