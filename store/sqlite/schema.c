/* Tickline's tables in SQLite, and the few statements that differ from PostgreSQL's. */
#include "store/sqlite/schema.h"

#include "base/array.h"
#include "store/matches/brief.h"
#include "store/matches/checksums.h"

#define RANK_OF(id) "(SELECT coalesce(start_utc, day * 86400000000, 0) FROM matches WHERE matches.id = " id ")"

/* clang-format off */
/* The schema's version is the number of these that have run. Add to the end; never change one. */
const char *const TL_SQLITE_MIGRATIONS[] = {
    "CREATE TABLE matches (id TEXT NOT NULL UNIQUE, incarnation INTEGER NOT NULL, revision INTEGER NOT NULL,"
    "  next_seq INTEGER NOT NULL, last_body INTEGER, appended_us INTEGER NOT NULL, phase INTEGER NOT NULL,"
    "  paused INTEGER NOT NULL, outcome INTEGER NOT NULL, day INTEGER, start_utc INTEGER, end_utc INTEGER,"
    "  frames INTEGER NOT NULL, stored INTEGER NOT NULL, digest INTEGER, match_us INTEGER, played_us INTEGER,"
    "  unrecorded_us INTEGER, superseded_us INTEGER, paused_us INTEGER, lobby_us INTEGER, post_us INTEGER,"
    "  recorded_us INTEGER, logic_us INTEGER, outage_us INTEGER, wall_us INTEGER, head BLOB NOT NULL);"
    "CREATE INDEX matches_by_day ON matches (day, id);"
    /* `skeletons` holds each timeline's log of notes, in pieces: a row has what one revision added to the log. */
    "CREATE TABLE skeletons (incarnation INTEGER, revision INTEGER, log BLOB NOT NULL,"
    "  PRIMARY KEY (incarnation, revision)) WITHOUT ROWID;"
    "CREATE TABLE chunks (incarnation INTEGER NOT NULL, number INTEGER NOT NULL, packed BLOB NOT NULL,"
    "  UNIQUE (incarnation, number));"
    "CREATE TABLE days (day INTEGER, incarnation INTEGER, matches INTEGER, ended INTEGER, timed INTEGER,"
    "  match_us INTEGER, played_us INTEGER, paused_us INTEGER, PRIMARY KEY (day, incarnation)) WITHOUT ROWID;"
    "CREATE INDEX days_by_match ON days (incarnation);",

    "CREATE INDEX matches_by_start ON matches (coalesce(start_utc, day * 86400000000, 0), id);"
    "CREATE TABLE documents (incarnation INTEGER NOT NULL, name TEXT NOT NULL, body BLOB NOT NULL,"
    "  UNIQUE (incarnation, name));"
    "CREATE TABLE tags (tag TEXT, id TEXT, incarnation INTEGER NOT NULL, PRIMARY KEY (tag, id)) WITHOUT ROWID;"
    "CREATE INDEX tags_by_match ON tags (incarnation);"
    "CREATE TABLE changes (incarnation INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, id TEXT NOT NULL,"
    "  deleted INTEGER NOT NULL, day INTEGER, old_day INTEGER);"
    "CREATE INDEX changes_in_order ON changes (stamp);"
    "INSERT INTO changes SELECT incarnation, rowid, id, 0, day, NULL FROM matches;"
    "CREATE TABLE deleted_days (incarnation INTEGER, day INTEGER, PRIMARY KEY (incarnation, day)) WITHOUT ROWID;",

    "ALTER TABLE matches ADD COLUMN latest_us INTEGER;"
    "CREATE TABLE claims (incarnation INTEGER, client TEXT, number INTEGER, packed BLOB NOT NULL,"
    "  PRIMARY KEY (incarnation, client, number)) WITHOUT ROWID;",

    "ALTER TABLE changes ADD COLUMN copied INTEGER;",

    /* With one writer, a row of sums for each day holds nobody up. What is inserted in the view is added to it. */
    "CREATE TABLE journal (stamp INTEGER PRIMARY KEY, batches BLOB NOT NULL);"
    "CREATE INDEX matches_going_on ON matches (id) WHERE outcome = 0;"
    "CREATE INDEX days_by_length ON days (day, timed, match_us) WHERE timed = 1;"
    "CREATE TABLE day_sums (day INTEGER PRIMARY KEY, matches, ended, timed, match_us, played_us, paused_us);"
    "CREATE VIEW day_terms AS SELECT * FROM day_sums WHERE false;"
    "CREATE TRIGGER term_added INSTEAD OF INSERT ON day_terms BEGIN INSERT INTO day_sums"
    "  VALUES (new.day, new.matches, new.ended, new.timed, new.match_us, new.played_us, new.paused_us)"
    "  ON CONFLICT (day) DO UPDATE SET matches = matches + new.matches, ended = ended + new.ended,"
    "  timed = timed + new.timed, match_us = match_us + new.match_us, played_us = played_us + new.played_us,"
    "  paused_us = paused_us + new.paused_us; END;"
    "CREATE TRIGGER day_added AFTER INSERT ON days BEGIN INSERT INTO day_terms"
    "  VALUES (new.day, new.matches, new.ended, new.timed, new.match_us, new.played_us, new.paused_us); END;"
    "CREATE TRIGGER day_changed AFTER UPDATE ON days BEGIN INSERT INTO day_terms"
    "  VALUES (new.day, new.matches - old.matches, new.ended - old.ended, new.timed - old.timed,"
    "  new.match_us - old.match_us, new.played_us - old.played_us, new.paused_us - old.paused_us); END;"
    "CREATE TRIGGER day_deleted AFTER DELETE ON days BEGIN INSERT INTO day_terms"
    "  VALUES (old.day, -old.matches, -old.ended, -old.timed, -old.match_us, -old.played_us, -old.paused_us); END;"
    "INSERT INTO day_terms SELECT day, matches, ended, timed, match_us, played_us, paused_us FROM days;",

    "ALTER TABLE matches ADD COLUMN checked_revision INTEGER;"
    "ALTER TABLE matches ADD COLUMN checksum INTEGER;"
    "ALTER TABLE matches ADD COLUMN listed_checksum INTEGER;"
    "ALTER TABLE chunks ADD COLUMN checksum INTEGER;"
    "ALTER TABLE claims ADD COLUMN checksum INTEGER;"
    "ALTER TABLE journal ADD COLUMN checksum INTEGER;"
    "CREATE TABLE repairs (name TEXT PRIMARY KEY) WITHOUT ROWID;"
    "ALTER TABLE matches ADD COLUMN version INTEGER NOT NULL DEFAULT 0;"
    "CREATE TABLE versions (incarnation INTEGER NOT NULL, part TEXT NOT NULL, number INTEGER NOT NULL,"
    "  packed BLOB NOT NULL, checksum INTEGER NOT NULL, UNIQUE (incarnation, part, number));"
    "CREATE TABLE annotations (incarnation INTEGER NOT NULL, name TEXT NOT NULL, number INTEGER NOT NULL,"
    "  packed BLOB NOT NULL, checksum INTEGER NOT NULL, UNIQUE (incarnation, name, number));"
    "CREATE INDEX matches_abandoned ON matches (id) WHERE outcome = 2;"
    "CREATE INDEX matches_abandoned_by_start ON matches (coalesce(start_utc, day * 86400000000, 0), id)"
    "  WHERE outcome = 2;"
    "ALTER TABLE changes ADD COLUMN end_stamp INTEGER;"
    "UPDATE changes SET end_stamp = stamp WHERE incarnation IN (SELECT incarnation FROM matches WHERE outcome <> 0);"
    "CREATE INDEX changes_ended ON changes (end_stamp) WHERE end_stamp IS NOT NULL;"
    "ALTER TABLE tags ADD COLUMN rank INTEGER;"
    "UPDATE tags SET rank = " RANK_OF("tags.id") ";"
    "CREATE INDEX tags_by_start ON tags (tag, rank, id);"
    "CREATE TRIGGER tag_added AFTER INSERT ON tags BEGIN"
    "  UPDATE tags SET rank = " RANK_OF("new.id") " WHERE tag = new.tag AND id = new.id; END;"
    "CREATE TRIGGER match_refiled AFTER UPDATE OF day, start_utc ON matches BEGIN"
    "  UPDATE tags SET rank = " RANK_OF("new.id") " WHERE incarnation = new.incarnation; END;",

    "DROP TRIGGER tag_added; DROP TRIGGER match_refiled;"
    "ALTER TABLE matches DROP COLUMN checked_revision;"
    "CREATE TABLE eras (after_serial INTEGER PRIMARY KEY, tag INTEGER NOT NULL);"
    "DROP TRIGGER day_added; DROP TRIGGER day_changed; DROP TRIGGER day_deleted; DROP VIEW day_terms;"
    "ALTER TABLE days ADD COLUMN checksum INTEGER;"
    "UPDATE days SET checksum = " TL_DAY_ROW_CHECKSUM ";"
    "ALTER TABLE day_sums ADD COLUMN checksum;"
    "CREATE VIEW day_terms AS SELECT * FROM day_sums WHERE false;"
    "CREATE TRIGGER term_added INSTEAD OF INSERT ON day_terms BEGIN INSERT INTO day_sums VALUES"
    "  (new.day, new.matches, new.ended, new.timed, new.match_us, new.played_us, new.paused_us, new.checksum)"
    "  ON CONFLICT (day) DO UPDATE SET matches = matches + new.matches, ended = ended + new.ended,"
    "  timed = timed + new.timed, match_us = match_us + new.match_us, played_us = played_us + new.played_us,"
    "  paused_us = paused_us + new.paused_us, checksum = checksum + new.checksum; END;"
    "CREATE TRIGGER day_added AFTER INSERT ON days BEGIN INSERT INTO day_terms VALUES"
    "  (new.day, new.matches, new.ended, new.timed, new.match_us, new.played_us, new.paused_us, new.checksum); END;"
    "CREATE TRIGGER day_changed AFTER UPDATE ON days BEGIN INSERT INTO day_terms VALUES"
    "  (new.day, new.matches - old.matches, new.ended - old.ended, new.timed - old.timed, new.match_us - old.match_us,"
    "  new.played_us - old.played_us, new.paused_us - old.paused_us, new.checksum - old.checksum); END;"
    "CREATE TRIGGER day_deleted AFTER DELETE ON days BEGIN INSERT INTO day_terms VALUES (old.day, -old.matches,"
    "  -old.ended, -old.timed, -old.match_us, -old.played_us, -old.paused_us, -old.checksum); END;"
    "DELETE FROM day_sums;"
    "INSERT INTO day_terms SELECT day, matches, ended, timed, match_us, played_us, paused_us, checksum FROM days;",

    "ALTER TABLE matches RENAME TO wide;"
    "CREATE TABLE matches (id TEXT NOT NULL UNIQUE, incarnation INTEGER NOT NULL, day INTEGER, start_utc INTEGER,"
    "  listed_checksum INTEGER, brief TEXT NOT NULL, extras BLOB NOT NULL, revision INTEGER NOT NULL,"
    "  next_seq INTEGER NOT NULL, version INTEGER NOT NULL, last_body INTEGER, appended_us INTEGER NOT NULL,"
    "  latest_us INTEGER, phase INTEGER NOT NULL, outcome INTEGER NOT NULL, checksum INTEGER, head BLOB NOT NULL);"
    "INSERT INTO matches SELECT id, incarnation, day, start_utc, listed_checksum, " TL_BRIEF_OF_COLUMNS ","
    "  coalesce((SELECT body FROM documents WHERE incarnation = wide.incarnation AND name = 'extras'), x''), revision,"
    "  next_seq, version, last_body, appended_us, latest_us, phase, outcome, checksum, head FROM wide;"
    "DROP TABLE wide;"
    "DELETE FROM documents WHERE name = 'extras';"
    "CREATE INDEX matches_by_day ON matches (day, id);"
    "CREATE INDEX matches_by_start ON matches (coalesce(start_utc, day * 86400000000, 0), id);"
    "CREATE INDEX matches_going_on ON matches (id) WHERE outcome = 0;"
    "CREATE INDEX matches_abandoned ON matches (id) WHERE outcome = 2;"
    "CREATE INDEX matches_abandoned_by_start ON matches (coalesce(start_utc, day * 86400000000, 0), id)"
    "  WHERE outcome = 2;",
};
/* clang-format on */

const size_t TL_SQLITE_VERSION = TL_COUNT(TL_SQLITE_MIGRATIONS);

const char TL_SQLITE_SUM_DAYS[] =
    "SELECT day, matches, ended, timed, CAST(min(match_us, $3) AS INTEGER), played_us, paused_us,"
    "  NULL, NULL, NULL, NULL, " TL_SQLITE_SUMS_ARE_DAMAGED " FROM day_sums WHERE day BETWEEN $1 AND $2 ORDER BY day";

/* A store can be restored only while no process serves it. So each process has an era of its own. */
const char TL_SQLITE_NOTE_ERA[] = "INSERT OR REPLACE INTO eras VALUES ((" TL_LAST_JOURNALED_SERIAL "), $1)";

/* With one writer, serials commit in order. */
const char TL_SQLITE_NOTE_CHANGE[] =
    "INSERT INTO changes (incarnation, stamp, id, deleted, day, old_day, end_stamp) "
    "SELECT $1, serial, $2, $3, $4, $5, CASE $6 WHEN 1 THEN serial END FROM (SELECT (" TL_LAST_JOURNALED_SERIAL
    ") + 1 AS serial) WHERE true ON CONFLICT (incarnation) "
    "DO UPDATE SET stamp = excluded.stamp, deleted = $3, day = $4, old_day = coalesce($5, changes.old_day),"
    "  end_stamp = CASE $6 WHEN 0 THEN changes.end_stamp ELSE excluded.end_stamp END";
