#include "store/matches/load.h"

#include <zlib.h>

#include "base/error.h"
#include "store/matches/chunks.h"
#include "store/matches/journaling.h"
#include "store/matches/row.h"
#include "store/sql/hashing.h"
#include "timeline/model/stored.h"

struct tl_match *tl_store_blank(struct tl_store *store, const char *id, struct tl_error *error)
{
    struct tl_match *match = tl_match_new(id);
    if (match != NULL)
        match->incarnation = (int64_t)(tl_random() >> 1);
    if (match != NULL ? tl_attach_chunks(store, match, error) : tl_no_memory(error))
        return match;
    tl_match_release(match);
    return NULL;
}

struct loading {
    struct tl_match *match;
    const struct tl_match *known; /* An earlier revision, whose part of the log need not be read. Optional. */
    bool follows_known;
    struct tl_match_row row;
    tl_bytes head, log;
};

static bool keep_row(void *context, const struct tl_value *values)
{
    struct loading *loading = context;
    struct tl_match *match = loading->match;
    const struct tl_match_row *row = &loading->row;
    loading->row = tl_read_row(values + 2);
    match->incarnation = row->incarnation;
    match->revision = row->revision;
    match->next_seq = row->next_seq;
    match->version = row->version;
    match->last_body = (uint64_t)row->last_body;
    match->arrival =
        (struct tl_arrival){row->appended_us, row->latest_us != TL_UNKNOWN ? row->latest_us : row->appended_us};
    return tl_sql_keep_bytes(&loading->head, values) &&
           tl_match_set_document(match, TL_EXTRAS, values[1].bytes, values[1].length);
}

static bool keep_log(void *context, const struct tl_value *row)
{
    struct loading *loading = context;
    const struct tl_match *known = loading->known;
    loading->match->log_revision = row[1].integer;
    if (known == NULL || known->incarnation != loading->match->incarnation || known->log_revision != row[1].integer)
        return tl_sql_keep_bytes(&loading->log, row);
    loading->follows_known = true;
    return TL_APPEND(loading->log, known->timeline.log.items, known->timeline.log.count);
}

static bool keep_document(void *match, const struct tl_value *row)
{
    return tl_match_set_document(match, row[0].bytes, row[1].bytes, row[1].length);
}

#define OWN_ROW "SELECT head, extras, " TL_ROW_COLUMNS " FROM matches WHERE id = $1"
#define OF_MATCH "WHERE incarnation = (SELECT incarnation FROM matches WHERE id = $1)"

static bool read_rows(struct tl_database *database, struct loading *loading, struct tl_error *error)
{
    struct tl_value id = tl_sql_text(loading->match->id);
    struct tl_connection *connection = tl_database_borrow(database, error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, database->driver->begin_read);
    tl_sql_send(connection, OWN_ROW, TL_PARAMETERS(id), keep_row, loading);
    tl_sql_send(connection, "SELECT log, revision FROM skeletons " OF_MATCH " AND revision >= $2 ORDER BY revision",
                TL_PARAMETERS(id, tl_sql_integer(loading->known != NULL ? loading->known->log_revision : 0)), keep_log,
                loading);
    tl_sql_send(connection, "SELECT name, body FROM documents " OF_MATCH, TL_PARAMETERS(id), keep_document,
                loading->match);
    tl_sql_send(connection, "COMMIT");
    return tl_database_finish(database, connection, error);
}

static bool read_match(struct tl_database *database, struct loading *loading, struct tl_error *error)
{
    if (!read_rows(database, loading, error))
        return false;
    if (loading->known == NULL || loading->follows_known || loading->match->revision == 0)
        return true;
    /* What was known is of another version, or of another match under this id. */
    struct tl_match *blank = tl_match_new(loading->match->id);
    tl_match_release(loading->match);
    loading->match = blank;
    loading->known = NULL;
    loading->head.count = loading->log.count = 0;
    return blank != NULL ? read_rows(database, loading, error) : tl_no_memory(error);
}

static bool rebuild(struct loading *loading, struct tl_error *error)
{
    struct tl_match *match = loading->match;
    match->log_crc = (uint32_t)crc32_z(0, loading->log.items, loading->log.count);
    if (!tl_row_loads_true(&loading->row, match, loading->head))
        return tl_fail_as_damaged(error);
    return tl_load_head(&match->timeline, tl_wire_over(loading->log.items, loading->log.count),
                        tl_wire_over(loading->head.items, loading->head.count), error) ||
           (error->code == TL_BAD_FILE && tl_fail_as_damaged(error));
}

static bool fill(struct tl_store *store, struct loading *loading, struct tl_error *error)
{
    if (!read_match(&store->database, loading, error))
        return false;
    if (!tl_check_exists(loading->match, error))
        return false;
    if (!tl_attach_chunks(store, loading->match, error))
        return false;
    return rebuild(loading, error);
}

static struct tl_match *load(struct tl_store *store, const char *id, const struct tl_match *known,
                             struct tl_error *error)
{
    struct loading loading = {tl_match_new(id), known};
    bool ok = loading.match != NULL ? fill(store, &loading, error) : tl_no_memory(error);
    TL_RELEASE(loading.head);
    TL_RELEASE(loading.log);
    if (ok)
        return loading.match;
    tl_match_release(loading.match);
    return NULL;
}

struct tl_match *tl_store_read(struct tl_store *store, const char *id, struct tl_error *error)
{
    return load(store, id, NULL, error);
}

struct tl_match *tl_store_remains(struct tl_store *store, const char *id, struct tl_error *error)
{
    struct loading loading = {tl_match_new(id)};
    bool ok = loading.match != NULL ? tl_database_read(&store->database, error, OWN_ROW, TL_PARAMETERS(tl_sql_text(id)),
                                                       keep_row, &loading)
                                    : tl_no_memory(error);
    TL_RELEASE(loading.head);
    if (ok)
        return loading.match;
    tl_match_release(loading.match);
    return NULL;
}

bool tl_read_revision(struct tl_store *store, const char *id, int64_t incarnation, int64_t *revision,
                      struct tl_error *error)
{
    return tl_database_read(&store->database, error, "SELECT revision FROM matches WHERE id = $1 AND incarnation = $2",
                            TL_PARAMETERS(tl_sql_text(id), tl_sql_integer(incarnation)), tl_sql_keep_integer, revision);
}

bool tl_check_current(struct tl_store *store, const struct tl_match *match, bool *is_current, struct tl_error *error)
{
    int64_t revision = match->revision;
    if (store->database.driver->shared && revision > 0) {
        revision = 0;
        if (!tl_read_revision(store, match->id, match->incarnation, &revision, error))
            return false;
    }
    *is_current = revision == match->revision;
    return true;
}

struct tl_match *tl_store_find(struct tl_store *store, const char *id, bool checked, struct tl_error *error)
{
    uint64_t ticket;
    struct tl_match *known = (struct tl_match *)tl_cache_get(&store->cache, id, strlen(id), &ticket);
    bool is_current = known != NULL;
    bool ok = known == NULL || !checked || tl_check_current(store, known, &is_current, error);
    if (ok && is_current)
        return known;
    struct tl_match *match = known == NULL ? tl_journal_get(store, id) : NULL;
    if (match != NULL)
        return match;
    match = ok ? load(store, id, known, error) : NULL;
    if (match != NULL)
        tl_cache_offer(&store->cache, tl_match_weighed(match), ticket);
    else if (known != NULL && error->code == TL_NO_SUCH_MATCH)
        tl_cache_replace(&store->cache, id, strlen(id), NULL);
    tl_match_release(known);
    return match;
}
