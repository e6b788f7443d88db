/* Reads matches and their chunks, through the cache. */
#include "store/internal.h"
#include "timeline/frames.h"
#include "timeline/stored.h"

struct chunk_source {
    struct tl_source source;
    struct tl_store *store;
    int64_t incarnation;
};

/* Chunks never change, so their key needs no revision. Its leading zeros keep it apart from every id. */
struct chunk_key {
    int64_t zero, incarnation, number;
};

struct cached_chunk {
    struct tl_cached cached;
    struct chunk_key key;
    tl_frames records;
};

static void destroy_chunk(struct tl_cached *cached)
{
    TL_RELEASE(((struct cached_chunk *)cached)->records);
    free(cached);
}

static void offer_chunk(struct tl_cache *cache, struct chunk_key key, tl_frames records, uint64_t ticket)
{
    struct cached_chunk *item = malloc(sizeof *item);
    if (item == NULL)
        return;
    tl_array_share(records.untyped);
    *item = (struct cached_chunk){
        {.users = 1, destroy_chunk, &item->key, sizeof key, sizeof *item + tl_array_weight(records.untyped)},
        key,
        records};
    tl_cache_offer(cache, &item->cached, ticket);
    tl_cached_release(&item->cached);
}

static bool fetch_chunk(struct tl_store *store, struct chunk_key key, const struct tl_chunk *chunk, tl_frames *records,
                        struct tl_error *error)
{
    tl_bytes packed = {0};
    bool ok =
        tl_database_read(&store->database, error, "SELECT packed FROM chunks WHERE incarnation = $1 AND number = $2",
                         TL_PARAMETERS(tl_sql_integer(key.incarnation), tl_sql_integer(key.number)), tl_sql_keep_bytes,
                         &packed) &&
        (packed.count > 0 || tl_deleted_meanwhile(error)) &&
        tl_unpack_chunk(tl_wire_over(packed.items, packed.count), chunk, records, error);
    TL_RELEASE(packed);
    return ok;
}

static bool read_chunk(struct tl_source *source, size_t index, const struct tl_chunk *chunk, tl_frames *records,
                       struct tl_error *error)
{
    struct chunk_source *self = (struct chunk_source *)source;
    struct chunk_key key = {0, self->incarnation, (int64_t)index};
    uint64_t ticket;
    struct tl_cached *cached = tl_cache_get(&self->store->cache, &key, sizeof key, &ticket);
    if (cached != NULL) {
        *records = ((struct cached_chunk *)cached)->records;
        tl_array_share(records->untyped);
        tl_cached_release(cached);
        return true;
    }
    if (!fetch_chunk(self->store, key, chunk, records, error))
        return false;
    offer_chunk(&self->store->cache, key, *records, ticket);
    return true;
}

static void close_source(struct tl_source *source)
{
    free(source);
}

static bool attach_source(struct tl_store *store, struct tl_match *match, struct tl_error *error)
{
    struct chunk_source *source = malloc(sizeof *source);
    if (source == NULL)
        return tl_no_memory(error);
    *source = (struct chunk_source){{1, read_chunk, close_source}, store, match->incarnation};
    match->timeline.source = &source->source;
    return true;
}

struct tl_match *tl_store_blank(struct tl_store *store, const char *id, struct tl_error *error)
{
    struct tl_match *match = tl_match_new(id);
    if (match != NULL)
        match->incarnation = (int64_t)(tl_random() >> 1);
    if (match != NULL ? attach_source(store, match, error) : tl_no_memory(error))
        return match;
    tl_match_release(match);
    return NULL;
}

struct loading {
    struct tl_match *match;
    tl_bytes head, log;
};

static bool keep_row(void *context, const struct tl_value *row)
{
    struct loading *loading = context;
    struct tl_match *match = loading->match;
    match->incarnation = row[0].integer;
    match->revision = row[1].integer;
    match->next_seq = row[2].integer;
    match->last_body = (uint64_t)row[3].integer;
    match->arrival = (struct tl_arrival){row[4].integer, row[6].type == TL_SQL_NULL ? row[4].integer : row[6].integer};
    return tl_sql_keep_bytes(&loading->head, &row[5]);
}

static bool keep_document(void *match, const struct tl_value *row)
{
    return tl_match_set_document(match, row[0].bytes, row[1].bytes, row[1].length);
}

#define OF_MATCH "WHERE incarnation = (SELECT incarnation FROM matches WHERE id = $1)"

static bool read_rows(struct tl_database *database, struct loading *loading, struct tl_error *error)
{
    struct tl_value id = tl_sql_text(loading->match->id);
    struct tl_connection *connection = tl_database_borrow(database, error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, database->driver->begin_read);
    tl_sql_send(
        connection,
        "SELECT incarnation, revision, next_seq, last_body, appended_us, head, latest_us FROM matches WHERE id = $1",
        TL_PARAMETERS(id), keep_row, loading);
    tl_sql_send(connection, "SELECT log FROM skeletons " OF_MATCH " ORDER BY revision", TL_PARAMETERS(id),
                tl_sql_keep_bytes, &loading->log);
    tl_sql_send(connection, "SELECT name, body FROM documents " OF_MATCH, TL_PARAMETERS(id), keep_document,
                loading->match);
    tl_sql_send(connection, "COMMIT");
    return tl_database_finish(database, connection, error);
}

static struct tl_match *load(struct tl_store *store, const char *id, struct tl_error *error)
{
    struct loading loading = {.match = tl_match_new(id)};
    struct tl_match *match = loading.match;
    bool ok = (match != NULL || tl_no_memory(error)) && read_rows(&store->database, &loading, error) &&
              (match->revision > 0 || tl_no_such_match(id, error)) && attach_source(store, match, error) &&
              tl_load_head(&match->timeline, tl_wire_over(loading.log.items, loading.log.count),
                           tl_wire_over(loading.head.items, loading.head.count), error);
    TL_RELEASE(loading.head);
    TL_RELEASE(loading.log);
    if (ok)
        return match;
    tl_match_release(match);
    return NULL;
}

struct tl_match *tl_store_get_cached(struct tl_store *store, const char *id, struct tl_error *error)
{
    uint64_t ticket;
    struct tl_match *match = (struct tl_match *)tl_cache_get(&store->cache, id, strlen(id), &ticket);
    if (match != NULL)
        return match;
    match = load(store, id, error);
    if (match != NULL)
        tl_cache_offer(&store->cache, tl_match_weighed(match), ticket);
    return match;
}

struct tl_match *tl_store_get(struct tl_store *store, const char *id, struct tl_error *error)
{
    return tl_store_get_cached(store, id, error);
}
