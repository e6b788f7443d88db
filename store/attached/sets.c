#include "store/attached/sets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "formats/text/json.h"
#include "store/attached/extras.h"
#include "store/matches/attachments.h"
#include "store/matches/row.h"
#include "store/matches/state.h"

#define PREFIX "set/"

struct document_name {
    char text[sizeof PREFIX + TL_MAX_ID + 1];
};

static struct document_name document_of(const char *name)
{
    struct document_name out;
    snprintf(out.text, sizeof out.text, PREFIX "%s", name);
    return out;
}

static bool read_state(const struct tl_document *document, struct tl_set_state *state)
{
    int64_t n[7] = {0};
    bool found = tl_get_numbers(document, n, TL_COUNT(n));
    *state = (struct tl_set_state){n[0], n[1], n[2], n[3], n[4], n[5], n[6]};
    return found;
}

static bool keep_state(struct tl_match *draft, const char *name, const struct tl_set_state *state)
{
    const int64_t numbers[] = {state->next_seq, state->last_body, state->count,   state->digest,
                               state->rows,     state->first_row, state->last_row};
    return tl_match_set_numbers(draft, document_of(name).text, numbers, TL_COUNT(numbers));
}

bool tl_set_state_of(const struct tl_match *match, const char *name, struct tl_set_state *state)
{
    return read_state(tl_match_document(match, document_of(name).text), state);
}

const char *tl_next_set(const struct tl_match *match, size_t *at)
{
    while (*at < match->documents.count) {
        const char *name = match->documents.items[(*at)++].name;
        if (strncmp(name, PREFIX, strlen(PREFIX)) == 0)
            return name + strlen(PREFIX);
    }
    return NULL;
}

static bool check_limits(const struct tl_match *draft, struct tl_error *error)
{
    int64_t sets = 0;
    int64_t annotations = 0;
    size_t at = 0;
    for (const char *name; (name = tl_next_set(draft, &at)) != NULL; sets++) {
        struct tl_set_state state;
        tl_set_state_of(draft, name, &state);
        annotations += state.count;
    }
    return (sets <= TL_MAX_SETS && annotations <= TL_MAX_ANNOTATIONS) ||
           tl_fail(error, TL_TOO_LARGE,
                   "a match holds at most 32 sets, and 100,000 annotations in all; delete a set first");
}

bool tl_match_add_to_set(struct tl_match *draft, const char *name, struct tl_set_state *state,
                         const struct tl_annotation_batch *batch, struct tl_error *error)
{
    if (batch->count > 0) {
        state->last_row = draft->revision;
        state->first_row = state->rows++ > 0 ? state->first_row : draft->revision;
        state->count += batch->count;
        state->digest = (int64_t)((uint64_t)state->digest + batch->digest);
        if (!tl_match_attach(draft, TL_ATTACHED_ANNOTATIONS, name, draft->revision, batch->packed))
            return tl_no_memory(error);
    }
    if (!keep_state(draft, name, state))
        return tl_no_memory(error);
    return check_limits(draft, error) &&
           tl_note_extra(draft, "annotations", name, tl_json_digest((uint64_t)state->digest), error);
}

bool tl_match_drop_set(struct tl_match *draft, const char *name, struct tl_error *error)
{
    if (!tl_match_set_document(draft, document_of(name).text, "", 0) ||
        !tl_match_attach(draft, TL_ATTACHED_ANNOTATIONS, name, 0, (tl_bytes){0}))
        return tl_no_memory(error);
    return tl_note_extra(draft, "annotations", name, NULL, error);
}

static void destroy(struct tl_cached *cached)
{
    struct tl_set *set = (struct tl_set *)cached;
    TL_RELEASE(set->packed);
    TL_RELEASE(set->annotations);
    free(set);
}

void tl_set_release(struct tl_set *set)
{
    tl_cached_release((struct tl_cached *)set);
}

static bool unpack(struct tl_set *set, struct tl_error *error)
{
    if (!tl_unpack_annotations(tl_wire_over(set->packed.items, set->packed.count), &set->annotations, error))
        return false;
    set->cached.weight = sizeof *set + tl_array_weight(set->packed.untyped) + tl_array_weight(set->annotations.untyped);
    return true;
}

/* Rows that are gone were replaced, if the stored document has changed too. */
static bool explain_missing_rows(struct tl_store *store, const struct tl_match *match, const char *name, bool *is_stale,
                                 struct tl_error *error)
{
    const struct tl_document *known = tl_match_document(match, document_of(name).text);
    int64_t same = 0;
    if (!tl_database_read(&store->database, error,
                          "SELECT count(*) FROM documents WHERE incarnation = $1 AND name = $2 AND body = $3",
                          TL_PARAMETERS(tl_sql_integer(match->incarnation), tl_sql_text(known->name),
                                        tl_sql_blob(known->body.items, known->body.count)),
                          tl_sql_keep_integer, &same))
        return false;
    *is_stale = same == 0;
    return *is_stale ? tl_fail(error, TL_UNAVAILABLE, "the set was replaced as it was read; ask again")
                     : tl_fail_as_damaged(error);
}

static bool load(struct tl_store *store, const struct tl_match *match, const char *name, struct tl_set_state state,
                 struct tl_set *set, bool *is_stale, struct tl_error *error)
{
    struct tl_attachment_range range = {match->incarnation, TL_ATTACHED_ANNOTATIONS, name, state.first_row,
                                        state.last_row};
    int64_t rows;
    return tl_read_attachments(&store->database, range, &set->packed, &rows, error) &&
           (rows == state.rows || explain_missing_rows(store, match, name, is_stale, error)) && unpack(set, error);
}

struct tl_set *tl_read_set(struct tl_store *store, const struct tl_match *match, const char *name, bool *is_stale,
                           struct tl_error *error)
{
    enum { MOST_OF_CACHE_ONE_IN = 4 };
    struct tl_set_state state;
    if (!tl_set_state_of(match, name, &state)) {
        tl_no_such_set(name, error);
        return NULL;
    }
    /* The leading zeros keep it apart from every id, and its length from every chunk's key. */
    struct tl_set fresh = {.key = {0, match->incarnation, state.last_row, state.digest}};
    uint64_t ticket;
    struct tl_set *set = (struct tl_set *)tl_cache_get(&store->cache, fresh.key, sizeof fresh.key, &ticket);
    if (set != NULL)
        return set;
    if ((set = malloc(sizeof *set)) == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    *set = fresh;
    set->cached = (struct tl_cached){.users = 1, destroy, set->key, sizeof set->key, .kind = TL_CACHED_CHUNK};
    if (!load(store, match, name, state, set, is_stale, error)) {
        tl_set_release(set);
        return NULL;
    }
    if (set->cached.weight <= store->cache.budget / MOST_OF_CACHE_ONE_IN)
        tl_cache_offer(&store->cache, &set->cached, ticket);
    return set;
}
