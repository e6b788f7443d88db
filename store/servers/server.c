#include "store/servers/server.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/utf8.h"
#include "store/matches/row.h"
#include "store/matches/state.h"
#include "timeline/model/stored.h"

/* STATUS has its two numbers, and then its map's name. STATE has the reading's state, and then the posts. MAPS has each
 * name with a zero byte. The facts lie in pages, so that a post rewrites only the last. */
#define STATUS "server"
#define STATE "state"
#define MAPS "maps"
enum { FACTS_IN_PAGE = 512 };

#define AMONG_SERVERS " WHERE id > '" TL_UNLISTED "'"

struct tl_server_id tl_id_of_server(const char *name)
{
    struct tl_server_id id;
    snprintf(id.text, sizeof id.text, TL_UNLISTED "%.64s", name);
    return id;
}

struct tl_server_id tl_id_of_servers_match(const char *name, int64_t number)
{
    struct tl_server_id id;
    snprintf(id.text, sizeof id.text, "%.64s-%" PRId64, name, number);
    return id;
}

static struct tl_text name_of_page(size_t page)
{
    struct tl_text name;
    snprintf(name.text, sizeof name.text, "facts %zu", page);
    return name;
}

static struct tl_wire wire_of(const struct tl_match *match, const char *document)
{
    struct tl_slice text = tl_text_of(tl_match_document(match, document));
    return tl_wire_over(text.at, text.length);
}

static void get_numbers(struct tl_wire *wire, void *numbers, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(int64_t))
        memcpy((char *)numbers + at, &(int64_t){tl_get_signed(wire)}, sizeof(int64_t));
}

static bool put_numbers(tl_bytes *out, const void *numbers, size_t size)
{
    bool ok = true;
    for (size_t at = 0; ok && at < size; at += sizeof(int64_t)) {
        uint8_t bytes[TL_VARINT_MAX];
        int64_t number;
        memcpy(&number, (const char *)numbers + at, sizeof number);
        ok = TL_APPEND(*out, bytes, (size_t)(tl_put_signed(bytes, number) - bytes));
    }
    return ok;
}

/* Each fact is its time since the one before in the page, its kind and its value. */
static bool load_page(struct tl_wire page, struct tl_facts *facts)
{
    bool ok = true;
    for (int64_t us = 0; ok && page.left > 0 && !page.bad;) {
        us += tl_get_signed(&page);
        int32_t kind = (int32_t)tl_get_signed(&page);
        ok = TL_PUSH(facts->list, (struct tl_fact){us, (int32_t)tl_get_signed(&page), kind});
    }
    return ok;
}

bool tl_load_game_server(const struct tl_match *match, struct tl_game_server *server, struct tl_error *error)
{
    struct tl_facts *facts = &server->facts;
    struct tl_wire status = wire_of(match, STATUS);
    struct tl_wire state = wire_of(match, STATE);
    bool ok = true;
    *server = (struct tl_game_server){0};
    if (match->revision == 0)
        return true;
    get_numbers(&status, &server->status, sizeof server->status);
    get_numbers(&state, &facts->state, sizeof facts->state);
    get_numbers(&state, server->posts, sizeof server->posts);
    for (struct tl_wire maps = wire_of(match, MAPS); ok && maps.left > 0 && !maps.bad;) {
        struct tl_map_name map;
        struct tl_wire name = tl_take(&maps, strnlen((const char *)maps.at, maps.left) + 1);
        snprintf(map.text, sizeof map.text, "%.*s", (int)name.left, (const char *)name.at);
        ok = TL_PUSH(facts->maps, map);
    }
    for (size_t page = 0; ok && tl_match_document(match, name_of_page(page).text) != NULL; page++)
        ok = load_page(wire_of(match, name_of_page(page).text), facts);
    server->stored_facts = facts->list.count;
    return (ok || tl_no_memory(error)) && (!state.bad || tl_fail_as_damaged(error));
}

/* It empties the bytes. A document that would be the same is left alone, and so is not written again. */
static bool set_document(struct tl_match *draft, const char *name, tl_bytes *bytes)
{
    struct tl_slice old = tl_text_of(tl_match_document(draft, name));
    bool is_same = old.length == bytes->count && (old.length == 0 || memcmp(old.at, bytes->items, old.length) == 0);
    bool ok = is_same || tl_match_set_document(draft, name, bytes->items, bytes->count);
    bytes->count = 0;
    return ok;
}

static bool save_pages(const struct tl_game_server *server, struct tl_match *draft, tl_bytes *bytes)
{
    const struct tl_facts *facts = &server->facts;
    bool ok = true;
    for (size_t page = server->stored_facts / FACTS_IN_PAGE;
         ok && (page * FACTS_IN_PAGE < facts->list.count || tl_match_document(draft, name_of_page(page).text) != NULL);
         page++) {
        int64_t us = 0;
        for (size_t i = page * FACTS_IN_PAGE; ok && i < facts->list.count && i < (page + 1) * FACTS_IN_PAGE; i++) {
            struct tl_fact fact = facts->list.items[i];
            const int64_t numbers[] = {fact.us - us, fact.kind, fact.value};
            ok = put_numbers(bytes, numbers, sizeof numbers);
            us = fact.us;
        }
        ok = ok && set_document(draft, name_of_page(page).text, bytes);
    }
    return ok;
}

bool tl_save_game_server(const struct tl_game_server *server, struct tl_match *draft, struct tl_error *error)
{
    const struct tl_facts *facts = &server->facts;
    const char *map = tl_name_of_map(facts, facts->state.map);
    tl_bytes bytes = {0};
    bool ok = put_numbers(&bytes, &server->status, sizeof server->status) && TL_APPEND(bytes, map, strlen(map) + 1) &&
              set_document(draft, STATUS, &bytes);
    ok = ok && put_numbers(&bytes, &facts->state, sizeof facts->state) &&
         put_numbers(&bytes, server->posts, sizeof server->posts) && set_document(draft, STATE, &bytes);
    for (size_t i = 0; ok && i < facts->maps.count; i++)
        ok = TL_APPEND(bytes, facts->maps.items[i].text, strlen(facts->maps.items[i].text) + 1);
    ok = ok && set_document(draft, MAPS, &bytes) && save_pages(server, draft, &bytes);
    TL_RELEASE(bytes);
    return ok || tl_no_memory(error);
}

struct listing {
    void (*visit)(void *context, const struct tl_listed_server *server);
    void *context;
};

static bool on_server(void *context, const struct tl_value *row)
{
    const struct listing *listing = context;
    struct tl_wire wire = tl_wire_over(row[1].bytes, row[1].length);
    struct tl_server_status status;
    struct tl_map_name map;
    get_numbers(&wire, &status, sizeof status);
    snprintf(map.text, sizeof map.text, "%.*s", wire.bad ? 0 : (int)wire.left, (const char *)wire.at);
    tl_make_printable(map.text);
    listing->visit(listing->context, &(struct tl_listed_server){(const char *)row[0].bytes + strlen(TL_UNLISTED),
                                                                status.posted_us, status.shown, map.text});
    return true;
}

bool tl_each_game_server(struct tl_store *store, void (*visit)(void *context, const struct tl_listed_server *server),
                         void *context, struct tl_error *error)
{
    return tl_database_read(&store->database, error,
                            "SELECT id, body FROM matches JOIN documents USING (incarnation)" AMONG_SERVERS
                            " AND name = '" STATUS "' ORDER BY id",
                            .on_row = on_server, &(struct listing){visit, context});
}

struct numbering {
    size_t prefix_length;
    int64_t last;
};

static bool on_id(void *context, const struct tl_value *row)
{
    struct numbering *numbering = context;
    struct tl_slice end = tl_slice_of((const char *)row[0].bytes + numbering->prefix_length);
    int64_t number;
    if (strspn(end.at, "0123456789") == end.length && tl_read_integer(end, &number, NULL) && number < INT32_MAX)
        numbering->last = tl_max(numbering->last, number);
    return true;
}

bool tl_last_number_of(struct tl_store *store, const char *name, int64_t *number, struct tl_error *error)
{
    struct tl_server_id first = tl_id_of_servers_match(name, 1);
    struct tl_slice prefix = {first.text, strlen(first.text) - 1};
    struct tl_ids ids = tl_ids_beginning(prefix);
    struct numbering numbering = {prefix.length};
    bool ok = tl_database_read(&store->database, error, "SELECT id FROM matches WHERE id BETWEEN $1 AND $2",
                               TL_PARAMETERS(tl_sql_text(ids.first), tl_sql_text(ids.last)), on_id, &numbering);
    *number = numbering.last;
    return ok;
}

bool tl_count_game_servers(struct tl_store *store, int64_t *count, struct tl_error *error)
{
    return tl_database_read(&store->database, error, "SELECT count(*) FROM matches" AMONG_SERVERS,
                            .on_row = tl_sql_keep_integer, count);
}
