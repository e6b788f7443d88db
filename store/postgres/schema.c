/* Tickline's tables in PostgreSQL, and the few statements that differ from SQLite's.
 *
 * Every key holds the match's id or its incarnation, so each table can be partitioned by match.
 */
#include "base/error.h"
#include "store/matches/brief.h"
#include "store/matches/checksums.h"
#include "store/postgres/postgres.h"

#define ID "text COLLATE \"C\" NOT NULL"
/* Locks are the database's, and a store is one of its schemas. */
#define LOCK(purpose) "SELECT pg_advisory_xact_lock(hashtext('tickline " purpose " ' || current_schema()))"

#define RANK_OF(id) "(SELECT coalesce(start_utc, day * 86400000000, 0) FROM matches WHERE matches.id = " id ")"

/* The schema's version is the number of these that have run. Add to the end; never change one.
 *
 * An append rewrites its row in matches and in days. With room left in the page, and no indexed column changed, that
 * touches no index and needs no vacuum.
 */
/* clang-format off */
static const char *const MIGRATIONS[] = {
    "DO $$ BEGIN "
    "CREATE TABLE tickline (version bigint NOT NULL);"
    "INSERT INTO tickline VALUES (0);"
    "CREATE TABLE matches (id " ID " PRIMARY KEY, incarnation bigint NOT NULL, revision bigint NOT NULL,"
    "  next_seq bigint NOT NULL, last_body bigint, appended_us bigint NOT NULL, latest_us bigint,"
    "  phase bigint NOT NULL, paused bigint NOT NULL, outcome bigint NOT NULL, day bigint, start_utc bigint,"
    "  end_utc bigint, frames bigint NOT NULL, stored bigint NOT NULL, digest bigint, match_us bigint,"
    "  played_us bigint, unrecorded_us bigint, superseded_us bigint, paused_us bigint, lobby_us bigint,"
    "  post_us bigint, recorded_us bigint, logic_us bigint, outage_us bigint, wall_us bigint, head bytea NOT NULL)"
    "  WITH (fillfactor = 50, toast_tuple_target = 8160);"
    "CREATE INDEX matches_by_day ON matches (day, id);"
    "CREATE INDEX matches_by_start ON matches ((coalesce(start_utc, day * 86400000000, 0)), id);"
    "CREATE TABLE skeletons (incarnation bigint, revision bigint, log bytea NOT NULL,"
    "  PRIMARY KEY (incarnation, revision));"
    "CREATE TABLE chunks (incarnation bigint, number bigint, packed bytea NOT NULL, PRIMARY KEY (incarnation, number))"
    "  WITH (toast_tuple_target = 8160);"
    "CREATE TABLE days (day bigint, incarnation bigint, matches bigint, ended bigint, timed bigint, match_us bigint,"
    "  played_us bigint, paused_us bigint, PRIMARY KEY (day, incarnation)) WITH (fillfactor = 50);"
    "CREATE INDEX days_by_match ON days (incarnation);"
    "CREATE TABLE documents (incarnation bigint, name " ID ", body bytea NOT NULL, PRIMARY KEY (incarnation, name));"
    "CREATE TABLE tags (tag " ID ", id " ID ", incarnation bigint NOT NULL, PRIMARY KEY (tag, id));"
    "CREATE INDEX tags_by_match ON tags (incarnation);"
    "CREATE TABLE changes (incarnation bigint PRIMARY KEY, stamp bigint NOT NULL, id " ID ", deleted bigint NOT NULL,"
    "  day bigint, old_day bigint, copied bigint, due timestamptz);"
    "CREATE INDEX changes_in_order ON changes (stamp);"
    "CREATE INDEX changes_due ON changes (due) WHERE due IS NOT NULL;"
    "CREATE TABLE deleted_days (incarnation bigint, day bigint, PRIMARY KEY (incarnation, day));"
    "CREATE TABLE claims (incarnation bigint, client " ID ", number bigint, packed bytea NOT NULL,"
    "  PRIMARY KEY (incarnation, client, number));"
    "END $$",

    "DO $$ BEGIN "
    "ALTER TABLE matches ADD checked_revision bigint, ADD checksum bigint, ADD listed_checksum bigint;"
    "ALTER TABLE chunks ADD checksum bigint;"
    "ALTER TABLE claims ADD checksum bigint;"
    "ALTER TABLE matches ADD version bigint NOT NULL DEFAULT 0;"
    "CREATE TABLE versions (incarnation bigint, part " ID ", number bigint, packed bytea NOT NULL,"
    "  checksum bigint NOT NULL, PRIMARY KEY (incarnation, part, number));"
    "CREATE TABLE annotations (incarnation bigint, name " ID ", number bigint, packed bytea NOT NULL,"
    "  checksum bigint NOT NULL, PRIMARY KEY (incarnation, name, number));"
    "CREATE INDEX matches_going_on ON matches (id) WHERE outcome = 0;"
    "CREATE INDEX matches_abandoned ON matches (id) WHERE outcome = 2;"
    "CREATE INDEX matches_abandoned_by_start ON matches ((coalesce(start_utc, day * 86400000000, 0)), id)"
    "  WHERE outcome = 2;"
    "ALTER TABLE changes ADD end_stamp bigint;"
    "UPDATE changes SET end_stamp = CASE WHEN due IS NULL THEN stamp ELSE 0 END"
    "  WHERE incarnation IN (SELECT incarnation FROM matches WHERE outcome <> 0);"
    "CREATE INDEX changes_ended ON changes (end_stamp) WHERE end_stamp IS NOT NULL;"
    "ALTER TABLE tags ADD rank bigint;"
    "UPDATE tags SET rank = " RANK_OF("tags.id") ";"
    "CREATE INDEX tags_by_start ON tags (tag, rank, id);"
    "END $$",

    "DO $$ BEGIN "
    "DROP FUNCTION IF EXISTS rank_tag, rank_tags CASCADE;"
    "UPDATE matches SET checksum = NULL, listed_checksum = NULL WHERE checked_revision <> revision;"
    "ALTER TABLE matches DROP checked_revision;"
    "CREATE TABLE eras (after_serial bigint PRIMARY KEY, tag bigint NOT NULL);"
    "ALTER TABLE days ADD checksum bigint;"
    "UPDATE days SET checksum = " TL_DAY_ROW_CHECKSUM ";"
    "END $$",

    /* A change of type writes the table and its indexes anew in one pass, and leaves no dead rows behind. */
    "DO $$ BEGIN "
    "CREATE FUNCTION extras_of(bigint) RETURNS bytea LANGUAGE sql STABLE AS"
    "  'SELECT body FROM documents WHERE incarnation = $1 AND name = ''extras''';"
    "ALTER TABLE matches ADD brief text NOT NULL DEFAULT '', ADD extras bytea NOT NULL DEFAULT '';"
    "ALTER TABLE matches ALTER brief TYPE text USING " TL_BRIEF_OF_COLUMNS ","
    "  ALTER extras TYPE bytea USING coalesce(extras_of(incarnation), '');"
    "ALTER TABLE matches DROP paused, DROP frames, DROP stored, DROP digest, DROP end_utc, DROP match_us,"
    "  DROP played_us, DROP unrecorded_us, DROP superseded_us, DROP paused_us, DROP lobby_us, DROP post_us,"
    "  DROP recorded_us, DROP logic_us, DROP outage_us, DROP wall_us;"
    "DROP FUNCTION extras_of;"
    "DELETE FROM documents WHERE name = 'extras';"
    "END $$",
};
/* clang-format on */

#define TIMED " FILTER (WHERE timed = 1)"
#define AMONG_LENGTHS " WITHIN GROUP (ORDER BY match_us)" TIMED

const char TL_POSTGRES_SUM_DAYS[] =
    "SELECT day, matches::bigint, ended::bigint, timed::bigint, least(match_us, $3)::bigint, played_us::bigint,"
    "  paused_us::bigint, least, p50, p95, most, " TL_DAY_IS_DAMAGED " FROM ("
    "SELECT day, sum(matches) AS matches, sum(ended) AS ended, sum(timed) AS timed, sum(match_us) AS match_us,"
    "  sum(played_us) AS played_us, sum(paused_us) AS paused_us, sum(checksum) AS checksum,"
    "  min(match_us)" TIMED " AS least, percentile_disc(0.5)" AMONG_LENGTHS " AS p50,"
    "  percentile_disc(0.95)" AMONG_LENGTHS " AS p95, max(match_us)" TIMED " AS most"
    "  FROM days WHERE day BETWEEN $1 AND $2 GROUP BY day) AS sums ORDER BY day";

/* Nodes may run on through a restore or a failover. But a base backup or a standby is another server process, and a
 * dump is loaded into new tables. So an era is known by those two. */
const char TL_POSTGRES_NOTE_ERA[] =
    "INSERT INTO eras SELECT (SELECT coalesce(max(stamp), 0) FROM changes), tag FROM (SELECT hashtextextended("
    "  extract(epoch FROM pg_postmaster_start_time())::text, 'eras'::regclass::oid::bigint) & $1 AS tag) AS now "
    "WHERE tag IS DISTINCT FROM (SELECT tag FROM eras ORDER BY after_serial DESC LIMIT 1) "
    "ON CONFLICT (after_serial) DO UPDATE SET tag = excluded.tag";

/* Serials must become visible in order, and a counter that every append held until its commit would put all nodes in
 * one line. So an append only marks its own row as due, and whoever reads the feed numbers the rows that are. An end
 * has the serial 0 until then. */
const char TL_POSTGRES_NOTE_CHANGE[] =
    "INSERT INTO changes (incarnation, stamp, id, deleted, day, old_day, due, end_stamp) "
    "VALUES ($1, 0, $2, $3, $4, $5, clock_timestamp(), CASE $6 WHEN 1 THEN 0 END) ON CONFLICT (incarnation) "
    "DO UPDATE SET due = excluded.due, deleted = $3, day = $4, old_day = coalesce($5, changes.old_day),"
    "  end_stamp = CASE $6 WHEN 0 THEN changes.end_stamp ELSE excluded.end_stamp END "
    "WHERE changes.due IS NULL OR changes.deleted <> $3 OR changes.day IS DISTINCT FROM $4 OR $6 = 1";

const char TL_POSTGRES_LOCK_FEED[] = LOCK("feed");

/* A row that an append holds stays due, for the next reader. Serials keep up with the clock, so that a failover which
 * loses some does not hand them out again behind a follower.
 */
#define NUMBER(due_rows) \
    "WITH page AS (SELECT incarnation, due FROM changes WHERE id BETWEEN $2 AND $3 AND " due_rows " LIMIT $1" \
    "  FOR UPDATE SKIP LOCKED)," \
    "numbered AS (SELECT incarnation, row_number() OVER (ORDER BY due) + (SELECT greatest(max(stamp)," \
    "  (extract(epoch FROM now()) * 1000000)::bigint) FROM changes) AS serial FROM page) " \
    "UPDATE changes SET due = NULL, stamp = serial, end_stamp = CASE end_stamp WHEN 0 THEN serial ELSE end_stamp END " \
    "FROM numbered WHERE changes.incarnation = numbered.incarnation RETURNING 1"
const char TL_POSTGRES_NUMBER_CHANGES[] = NUMBER("due IS NOT NULL ORDER BY due");
const char TL_POSTGRES_NUMBER_ENDS[] = NUMBER("end_stamp = 0");

static bool read_version(struct tl_connection *connection, int64_t *version, struct tl_error *error)
{
    int64_t tables = 0;
    tl_sql_send(connection,
                "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'tickline'",
                .on_row = tl_sql_keep_integer, &tables);
    if (!tl_sql_wait(connection, error))
        return false;
    if (tables > 0)
        tl_sql_send(connection, "SELECT version FROM tickline", .on_row = tl_sql_keep_integer, version);
    return tl_sql_wait(connection, error) && tl_check_version(*version, TL_COUNT(MIGRATIONS), error);
}

/* Of nodes that start together, one migrates and the others wait for it, however long that takes. */
static bool migrate_in_turn(struct tl_connection *connection, struct tl_error *error)
{
    int64_t version = 0;
    tl_sql_send(connection, connection->driver->begin_write);
    tl_sql_send(connection, "SELECT set_config('statement_timeout', '0', true), set_config('lock_timeout', '0', true)");
    tl_sql_send(connection, LOCK("schema"));
    if (!read_version(connection, &version, error))
        return false;
    for (size_t next = (size_t)version; next < TL_COUNT(MIGRATIONS); next++)
        tl_sql_send(connection, MIGRATIONS[next]);
    tl_sql_send(connection, "UPDATE tickline SET version = $1", TL_PARAMETERS(tl_sql_integer(TL_COUNT(MIGRATIONS))));
    tl_sql_send(connection, "COMMIT");
    return tl_sql_wait(connection, error);
}

bool tl_postgres_migrate(struct tl_postgres *self, enum tl_use use, struct tl_error *error)
{
    int64_t version = 0;
    if (!read_version(&self->base, &version, error))
        return false;
    if (version == TL_COUNT(MIGRATIONS))
        return true;
    if (version == 0 && use == TL_TO_DRAIN)
        return tl_fail(error, TL_BAD_FILE, "that PostgreSQL database holds no Tickline store; check the URL");
    int patience_ms = self->patience_ms;
    self->patience_ms = -1;
    bool ok = migrate_in_turn(&self->base, error);
    self->patience_ms = patience_ms;
    return ok;
}
