/* Repairs an SQLite store that has damaged pages, so that the damage stays with the matches whose rows were on them.
 *
 * SQLite can neither write to such a page nor delete what is on it, and many matches share each table. So:
 * 1. Each damaged table is rebuilt from the rows that can still be read (salvage.c), and named in `repairs`.
 * 2. What a match is made of cannot be brought back. A match that lost any of it fails its checksum from then on.
 * 3. Days and tags follow from the matches, and are worked out again. Only then is `repairs` emptied, so a repair that
 * is cut short goes on at the next start.
 */
#include "store/sqlite/repair.h"

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"
#include "store/matches/commit.h"
#include "store/matches/load.h"
#include "store/sqlite/replay.h"
#include "store/sqlite/salvage.h"
#include "store/sqlite/schema.h"

static void send_derived(struct tl_connection *connection, const struct tl_match *match)
{
    const struct tl_document *document = tl_match_document(match, TL_EXTRAS);
    json_t *extras =
        document != NULL ? json_loadb((const char *)document->body.items, document->body.count, 0, NULL) : NULL;
    struct tl_timeline nothing = tl_timeline_empty();
    tl_day_parts days = {0};
    if (!tl_day_changes(&nothing, &match->timeline, &days))
        tl_sql_no_memory(connection);
    tl_sql_send(connection,
                "UPDATE days SET (matches, ended, timed, match_us, played_us, paused_us, checksum) = (0, 0, 0, 0, 0, "
                "0, 0) WHERE "
                "incarnation = $1",
                TL_PARAMETERS(tl_sql_integer(match->incarnation)));
    for (size_t i = 0; i < days.count; i++)
        tl_send_day_part(connection, match->incarnation, &days.items[i]);
    tl_send_tags(connection, match, extras);
    TL_RELEASE(days);
    json_decref(extras);
}

struct deriving {
    struct tl_store *store;
    struct tl_connection *writer;
};

/* A damaged match keeps whatever rows it still has. */
static bool derive_match(void *context, const struct tl_value *row)
{
    const struct deriving *deriving = context;
    struct tl_error error;
    struct tl_match *match = tl_store_read(deriving->store, row[0].bytes, &error);
    bool ok = match != NULL || error.code == TL_BAD_FILE;
    if (match != NULL)
        send_derived(deriving->writer, match);
    tl_match_release(match);
    return ok;
}

static bool derive_all(struct tl_store *store, bool is_needed, struct tl_error *error)
{
    struct tl_connection *writer = tl_database_writer(&store->database, error);
    if (writer == NULL)
        return false;
    tl_sql_send(writer, writer->driver->begin_write);
    if (is_needed) {
        tl_sql_send(writer, "SELECT id FROM matches", .on_row = derive_match, &(struct deriving){store, writer});
        tl_sql_send(writer, "DELETE FROM day_sums");
        tl_sql_send(writer, "INSERT INTO day_terms SELECT day, matches, ended, timed, match_us, played_us, paused_us, "
                            "checksum FROM days");
    }
    tl_sql_send(writer, "DELETE FROM repairs");
    tl_sql_send(writer, "COMMIT");
    bool ok = tl_sql_wait(writer, error);
    tl_database_finish_writing(&store->database);
    return ok;
}

struct rebuilt {
    int64_t tables;
    bool any_derived;
};

static bool note_rebuilt(void *context, const struct tl_value *row)
{
    struct rebuilt *rebuilt = context;
    const char *table = row[0].bytes;
    rebuilt->tables++;
    rebuilt->any_derived |= strcmp(table, "days") == 0 || strcmp(table, "day_sums") == 0 || strcmp(table, "tags") == 0;
    fprintf(stderr,
            "tickline: the store's table %s was damaged, and is rebuilt; check the disk, and /v1/durations for damaged "
            "matches\n",
            table);
    return true;
}

/* Step 3. Matches are read from their rows, which must first take in what the journal has. */
static bool finish_repair(struct tl_store *store, struct rebuilt *rebuilt, struct tl_error *error)
{
    if (!tl_database_read(&store->database, error, "SELECT name FROM repairs", .on_row = note_rebuilt, rebuilt))
        return false;
    if (rebuilt->tables == 0)
        return true;
    bool ok = tl_store_fold(store, error) && derive_all(store, rebuilt->any_derived, error);
    tl_cache_clear(&store->cache);
    store->repairs++;
    return ok;
}

static bool salvage(struct tl_database *database, struct tl_error *error)
{
    struct tl_connection *writer = tl_database_writer(database, error);
    if (writer == NULL)
        return false;
    bool ok = tl_salvage(writer, error);
    /* A day's figures can be wrong on a page that SQLite finds nothing wrong with. */
    if (ok) {
        tl_sql_send(
            writer,
            "INSERT OR IGNORE INTO repairs SELECT 'days' WHERE EXISTS (SELECT 1 FROM days WHERE " TL_DAY_IS_DAMAGED
            ") OR EXISTS (SELECT 1 FROM day_sums WHERE " TL_SQLITE_SUMS_ARE_DAMAGED ")");
        ok = tl_sql_wait(writer, error);
    }
    tl_database_finish_writing(database);
    if (ok)
        database->is_damaged = false;
    return ok;
}

bool tl_repair(struct tl_store *store, struct tl_error *error)
{
    struct rebuilt rebuilt = {0};
    store->repairing = true;
    bool salvaged = salvage(&store->database, error);
    bool ok = salvaged && finish_repair(store, &rebuilt, error);
    if (salvaged && !ok)
        store->database.is_damaged = true;
    else
        store->repairing = false;
    return ok && (rebuilt.tables > 0 ||
                  tl_fail(error, TL_BAD_FILE, "no table is damaged; back the store up, and serve the copy"));
}

bool tl_recover(struct tl_store *store, struct tl_error *error)
{
    bool replayed = tl_journal_replay(store, error);
    /* If damaged pages stopped the replay, rebuild their tables and try once more. */
    if (!replayed && store->database.is_damaged && salvage(&store->database, error))
        replayed = tl_journal_replay(store, error);
    if (!replayed)
        return false;
    /* The salvage above, or a repair that an earlier process began, may have left work in `repairs`. */
    if (finish_repair(store, &(struct rebuilt){0}, error))
        return true;
    return store->database.is_damaged && tl_repair(store, error);
}
