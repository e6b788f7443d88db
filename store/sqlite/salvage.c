/* A damaged table cannot even be dropped, since that visits its pages. So it is struck from the schema and made anew.
 * A second connection still sees the old one, and gives its rows. The old pages stay in the file, unused and unchanged,
 * until the store is backed up and served from the copy.
 */
#include "store/sqlite/salvage.h"

#include <stdarg.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "store/matches/row.h"
#include "store/sqlite/schema.h"
#include "store/sqlite/sqlite.h"

struct salvage {
    sqlite3 *old, *new;
    struct tl_error *error;
};

/* A revision that no match reaches, so that a change which was prepared before the damage cannot be applied. */
#define UNREACHED_REVISION "9007199254740991"

/* A match that lost its own row gets one that says so, and one that lost its place in the feed gets a new place.
 * Serials leap ahead, since a follower may have seen later ones than are left.
 */
static const char REJOIN[] =
    "INSERT OR IGNORE INTO matches (id, incarnation, day, revision, checksum, listed_checksum, next_seq,"
    "  appended_us, version, phase, outcome, brief, extras, head)"
    "  SELECT id, incarnation, day, " UNREACHED_REVISION ", " TL_NO_CHECKSUM ", " TL_NO_CHECKSUM
    ", 0, 0, 0, 0, 0, '', x'', x'' FROM changes WHERE NOT deleted;"
    "INSERT OR IGNORE INTO changes (incarnation, stamp, id, deleted, day, end_stamp)"
    "  SELECT incarnation, serial, id, 0, day, CASE WHEN outcome <> 0 THEN serial END"
    "  FROM (SELECT *, (" TL_LAST_JOURNALED_SERIAL ") + 1000000000 + rowid AS serial FROM matches)";

/* Nothing tells which batches a lost row of the journal had. This stands for it, as one that fails its checksum. */
static const char NOTE_LOST_JOURNAL[] =
    "INSERT INTO journal (stamp, batches, checksum) VALUES ((" TL_LAST_JOURNALED_SERIAL
    ") + 1000000000, x'', " TL_NO_CHECKSUM ")";

static bool is_damage(int code)
{
    return (code & 0xFF) == SQLITE_CORRUPT;
}

/* The format is that of sqlite3_mprintf. */
static bool prepare(const struct salvage *salvage, sqlite3 *handle, sqlite3_stmt **statement, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *sql = sqlite3_vmprintf(format, values);
    va_end(values);
    bool ok = sql != NULL ? sqlite3_prepare_v2(handle, sql, -1, statement, NULL) == SQLITE_OK ||
                                tl_sqlite_fail(handle, salvage->error)
                          : tl_no_memory(salvage->error);
    sqlite3_free(sql);
    return ok;
}

static bool execute(const struct salvage *salvage, sqlite3 *handle, const char *sql)
{
    return sqlite3_exec(handle, sql, NULL, NULL, NULL) == SQLITE_OK || tl_sqlite_fail(handle, salvage->error);
}

static bool execute_for(const struct salvage *salvage, const char *format, const char *table)
{
    char *sql = sqlite3_mprintf(format, table);
    bool ok = sql != NULL ? execute(salvage, salvage->new, sql) : tl_no_memory(salvage->error);
    sqlite3_free(sql);
    return ok;
}

static bool check_table(const struct salvage *salvage, const char *table, bool *is_damaged)
{
    sqlite3_stmt *check = NULL;
    if (!prepare(salvage, salvage->old, &check, "PRAGMA quick_check(%Q)", table))
        return false;
    int code = sqlite3_step(check);
    const char *action = code == SQLITE_ROW ? (const char *)sqlite3_column_text(check, 0) : NULL;
    *is_damaged = is_damage(code) || (action != NULL && strcmp(action, "ok") != 0);
    bool ok = *is_damaged || action != NULL || tl_sqlite_fail(salvage->old, salvage->error);
    sqlite3_finalize(check);
    return ok;
}

/* Runs the statements that made a table and its indexes, or else its triggers. */
static bool create(const struct salvage *salvage, const char *table, bool triggers)
{
    sqlite3_stmt *parts = NULL;
    bool ok = prepare(salvage, salvage->old, &parts,
                      "SELECT sql FROM sqlite_schema WHERE tbl_name = %Q AND sql NOT NULL AND (type = 'trigger') = %d "
                      "ORDER BY type DESC",
                      table, triggers);
    int code = SQLITE_DONE;
    while (ok && (code = sqlite3_step(parts)) == SQLITE_ROW)
        ok = execute_for(salvage, "%s", (const char *)sqlite3_column_text(parts, 0));
    ok = ok && (code == SQLITE_DONE || tl_sqlite_fail(salvage->old, salvage->error));
    sqlite3_finalize(parts);
    return ok;
}

/* Copies rows until there are no more, or until it comes to damage, which clears `is_whole`. */
static bool copy_rows(const struct salvage *salvage, sqlite3_stmt *select, sqlite3_stmt *insert, bool *is_whole)
{
    int code = SQLITE_DONE;
    bool ok = true;
    while (ok && (code = sqlite3_step(select)) == SQLITE_ROW) {
        for (int i = 0; ok && i < sqlite3_column_count(select); i++)
            ok = sqlite3_bind_value(insert, i + 1, sqlite3_column_value(select, i)) == SQLITE_OK;
        ok = (ok && sqlite3_step(insert) == SQLITE_DONE) || tl_sqlite_fail(salvage->new, salvage->error);
        sqlite3_reset(insert);
    }
    *is_whole &= !is_damage(code);
    ok = ok && (code == SQLITE_DONE || is_damage(code) || tl_sqlite_fail(salvage->old, salvage->error));
    sqlite3_reset(select);
    return ok;
}

static bool copy_by_scan(const struct salvage *salvage, const char *table, bool backwards, sqlite3_stmt *insert,
                         bool *is_whole)
{
    if (!execute(salvage, salvage->old,
                 backwards ? "PRAGMA reverse_unordered_selects = ON" : "PRAGMA reverse_unordered_selects = OFF"))
        return false;
    sqlite3_stmt *select = NULL;
    bool ok = prepare(salvage, salvage->old, &select, "SELECT * FROM \"%w\" NOT INDEXED", table);
    if (ok)
        ok = copy_rows(salvage, select, insert, is_whole);
    sqlite3_finalize(select);
    return ok;
}

/* Rows between two damaged pages are reached by their keys, which the feed and the table of matches each know. */
static bool copy_by_match(const struct salvage *salvage, const char *table, sqlite3_stmt *insert)
{
    if (sqlite3_table_column_metadata(salvage->old, NULL, table, "incarnation", NULL, NULL, NULL, NULL, NULL) !=
        SQLITE_OK)
        return true;
    bool by_id = strcmp(table, "matches") == 0;
    sqlite3_stmt *keys = NULL;
    sqlite3_stmt *select = NULL;
    bool ok =
        prepare(salvage, salvage->old, &keys, by_id ? "SELECT id FROM changes" : "SELECT incarnation FROM matches") &&
        prepare(salvage, salvage->old, &select, "SELECT * FROM \"%w\" WHERE %s = ?", table,
                by_id ? "id" : "incarnation");
    while (ok && sqlite3_step(keys) == SQLITE_ROW) {
        sqlite3_bind_value(select, 1, sqlite3_column_value(keys, 0));
        ok = copy_rows(salvage, select, insert, &(bool){true});
    }
    sqlite3_finalize(keys);
    sqlite3_finalize(select);
    return ok;
}

/* A row that is found twice is inserted once, since every table has a unique key. */
static bool copy_table(const struct salvage *salvage, const char *table, bool *is_whole)
{
    sqlite3_stmt *shape = NULL;
    sqlite3_stmt *insert = NULL;
    char values[3 * TL_MAX_COLUMNS] = "?";
    bool ok = prepare(salvage, salvage->new, &shape, "SELECT * FROM \"%w\"", table);
    char *end = values + 1;
    for (int i = 1; i < tl_min(sqlite3_column_count(shape), TL_MAX_COLUMNS); i++)
        end = stpcpy(end, ", ?");
    sqlite3_finalize(shape);
    if (ok)
        ok = prepare(salvage, salvage->new, &insert, "INSERT OR IGNORE INTO \"%w\" VALUES (%s)", table, values);
    if (ok)
        ok = copy_by_scan(salvage, table, false, insert, is_whole);
    /* A scan stops at the first damaged page. What lies beyond is reached from the other end, and then by key. */
    if (ok && !*is_whole)
        ok = copy_by_scan(salvage, table, true, insert, is_whole) && copy_by_match(salvage, table, insert);
    sqlite3_finalize(insert);
    return ok;
}

static bool rebuild(const struct salvage *salvage, const char *table, bool *lost_journal)
{
    if (!execute_for(salvage,
                     "PRAGMA writable_schema = ON; DELETE FROM sqlite_schema WHERE tbl_name = %Q; PRAGMA "
                     "writable_schema = RESET",
                     table))
        return false;
    if (!create(salvage, table, false))
        return false;
    bool is_whole = true;
    bool copied = copy_table(salvage, table, &is_whole);
    *lost_journal |= !is_whole && strcmp(table, "journal") == 0;
    /* Triggers are made last, so that copying the rows does not fire them. */
    if (!copied || !create(salvage, table, true))
        return false;
    return execute_for(salvage, "INSERT OR IGNORE INTO repairs VALUES (%Q)", table);
}

/* `repairs` comes first, since the others are noted in it. */
static bool rebuild_damaged(const struct salvage *salvage)
{
    sqlite3_stmt *tables = NULL;
    bool lost_journal = false;
    bool ok = prepare(salvage, salvage->old, &tables,
                      "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name <> 'repairs'");
    TL_ARRAY(char *) names = {0};
    while (ok && sqlite3_step(tables) == SQLITE_ROW) {
        char *name = sqlite3_mprintf("%s", sqlite3_column_text(tables, 0));
        ok = (name != NULL && TL_PUSH(names, name)) || tl_no_memory(salvage->error);
        sqlite3_free(ok ? NULL : name);
    }
    sqlite3_finalize(tables);
    for (size_t i = 0; i < names.count; i++) {
        bool is_damaged = false;
        ok = ok && check_table(salvage, names.items[i], &is_damaged) &&
             (!is_damaged || rebuild(salvage, names.items[i], &lost_journal));
        sqlite3_free(names.items[i]);
    }
    TL_RELEASE(names);
    return ok && execute(salvage, salvage->new, REJOIN) &&
           (!lost_journal || execute(salvage, salvage->new, NOTE_LOST_JOURNAL));
}

bool tl_salvage(struct tl_connection *writer, struct tl_error *error)
{
    tl_sql_send(writer, writer->driver->begin_write);
    if (!tl_sql_wait(writer, error))
        return false;
    struct salvage salvage = {.new = tl_sqlite_handle(writer), .error = error};
    int code = sqlite3_open_v2(sqlite3_db_filename(salvage.new, "main"), &salvage.old, SQLITE_OPEN_READONLY, NULL);
    bool ok = code == SQLITE_OK || tl_sqlite_fail(salvage.old, error);
    if (ok)
        ok = rebuild_damaged(&salvage);
    if (ok)
        ok = execute(&salvage, salvage.new, "COMMIT");
    sqlite3_close(salvage.old);
    writer->driver->roll_back(writer);
    sqlite3_exec(salvage.new, "PRAGMA writable_schema = RESET", NULL, NULL, NULL);
    return ok;
}
