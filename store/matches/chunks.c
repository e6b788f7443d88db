#include "store/matches/chunks.h"

#include "base/error.h"
#include "store/matches/row.h"
#include "timeline/model/frames.h"

struct chunk_source {
    struct tl_source source;
    struct tl_store *store;
    int64_t incarnation;
    uint64_t rewriting;
};

/* A chunk's key in the cache. Chunks never change, so it needs no revision. `zero` keeps it apart from the ids by which
 * matches are cached. A chunk's number can be used again after a failover or a thinning, and then `last` or `records`
 * tells the new chunk from the old. */
struct chunk_key {
    int64_t zero, incarnation, number;
    struct tl_frame last;
    int64_t records;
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
    *item = (struct cached_chunk){{.users = 1,
                                   destroy_chunk,
                                   &item->key,
                                   sizeof key,
                                   sizeof *item + tl_array_weight(records.untyped),
                                   TL_CACHED_CHUNK},
                                  key,
                                  records};
    tl_cache_offer(cache, &item->cached, ticket);
    tl_cached_release(&item->cached);
}

struct fetching {
    uint64_t number;
    bool is_true;
    tl_bytes packed;
};

static bool keep_chunk(void *context, const struct tl_value *row)
{
    struct fetching *fetching = context;
    fetching->is_true = tl_blob_is_true(fetching->number, row);
    return tl_sql_keep_bytes(&fetching->packed, row);
}

static bool fetch_chunk(struct tl_store *store, struct chunk_key key, const struct tl_chunk *chunk, tl_frames *records,
                        struct tl_error *error)
{
    struct fetching fetching = {.number = (uint64_t)key.number};
    struct tl_connection *connection = tl_database_borrow_reading(&store->database, error);
    if (connection == NULL)
        return false;
    tl_sql_send(connection, "SELECT packed, checksum FROM chunks WHERE incarnation = $1 AND number = $2",
                TL_PARAMETERS(tl_sql_integer(key.incarnation), tl_sql_integer(key.number)), keep_chunk, &fetching);
    bool ok = tl_database_finish(&store->database, connection, error);
    if (ok && fetching.packed.count == 0)
        ok = tl_fail_as_missing(&store->database, key.incarnation, error);
    if (ok && !fetching.is_true)
        ok = tl_fail_as_damaged(error);
    if (ok)
        ok = tl_unpack_chunk(tl_wire_over(fetching.packed.items, fetching.packed.count), chunk, records, error);
    TL_RELEASE(fetching.packed);
    return ok;
}

uint64_t tl_rewriting_of(const struct tl_match *match)
{
    struct tl_slice text = tl_text_of(tl_match_document(match, TL_REWRITTEN));
    return text.length > 0 ? tl_hash_bytes(0, text.at, text.length) : 0;
}

bool tl_fail_if_rewritten(struct tl_store *store, int64_t incarnation, uint64_t rewriting, struct tl_error *error)
{
    tl_bytes body = {0};
    if (error != NULL && error->code == TL_BAD_FILE)
        tl_database_read(&store->database, error,
                         "SELECT body FROM documents WHERE incarnation = $1 AND name = '" TL_REWRITTEN "'",
                         TL_PARAMETERS(tl_sql_integer(incarnation)), tl_sql_keep_bytes, &body);
    if (body.count > 0 && tl_hash_bytes(0, body.items, body.count) != rewriting)
        tl_error_set(error, TL_UNAVAILABLE, "the match was thinned or replaced as it was read; ask again");
    TL_RELEASE(body);
    return false;
}

static bool read_chunk(struct tl_source *source, size_t index, const struct tl_chunk *chunk, tl_frames *records,
                       struct tl_error *error)
{
    struct chunk_source *self = (struct chunk_source *)source;
    struct chunk_key key = {0, self->incarnation, (int64_t)index, chunk->last, chunk->records};
    uint64_t ticket;
    struct tl_cached *cached = tl_cache_get(&self->store->cache, &key, sizeof key, &ticket);
    if (cached != NULL) {
        *records = ((struct cached_chunk *)cached)->records;
        tl_array_share(records->untyped);
        tl_cached_release(cached);
        return true;
    }
    if (!fetch_chunk(self->store, key, chunk, records, error))
        return tl_fail_if_rewritten(self->store, self->incarnation, self->rewriting, error);
    offer_chunk(&self->store->cache, key, *records, ticket);
    return true;
}

static void close_source(struct tl_source *source)
{
    free(source);
}

bool tl_attach_chunks(struct tl_store *store, struct tl_match *match, struct tl_error *error)
{
    struct chunk_source *source = malloc(sizeof *source);
    if (source == NULL)
        return tl_no_memory(error);
    *source = (struct chunk_source){{1, read_chunk, close_source}, store, match->incarnation, tl_rewriting_of(match)};
    match->timeline.source = &source->source;
    return true;
}
