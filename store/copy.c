/* Copies a store row by row, a page of the feed at a time. Incarnations, revisions and serials stay as they are, so
 * ETags, feed cursors and uploaders carry on. A match whose serial and revision the target has is not copied again.
 */
#include <stdio.h>

#include "base/error.h"
#include "store/matches/commit.h"
#include "store/matches/tables.h"
#include "store/open.h"
#include "store/queries/feed.h"
#include "store/store.h"

#define PAGE "64"
#define COUNT_ITEMS "SELECT count(*) FROM changes"
#define REVISION \
    "coalesce((SELECT revision FROM matches WHERE id = changes.id AND incarnation = changes.incarnation), 0)"
#define ITEMS "SELECT incarnation, stamp, id, copied, " REVISION " FROM changes "

/* A match in the feed. Its revision is 0 if it is deleted, and `other_serial` if the other store lacks it. */
struct item {
    int64_t incarnation, serial, copied, revision;
    char id[TL_MAX_ID + 1];
    int64_t other_serial, other_revision;
};

typedef TL_ARRAY(struct item) page;

/* A game server's facts are copied as a match is, but are not counted as one. */
static bool is_match(const struct item *item)
{
    return item->revision > 0 && *item->id != *TL_UNLISTED;
}

struct table {
    char select[1024], insert[1024], delete[128];
    size_t columns, keys;
    struct tl_connection *target;
};

struct copy {
    struct tl_database *from, *to;
    struct table tables[TL_TABLE_COUNT];
    int64_t done, total;
    struct tl_copying *report;
    struct tl_error *error;
};

static void describe(struct table *table, const char *name, const char *columns)
{
    /* Matches have no index by incarnation. */
    table->keys = strcmp(name, "matches") == 0 ? 2 : 1;
    const char *condition = table->keys == 2 ? "incarnation = $1 AND id = $2" : "incarnation = $1";
    struct tl_placeholders values = tl_placeholders_for(columns, 1);
    table->columns = values.count;
    snprintf(table->select, sizeof table->select, "SELECT %s FROM %s WHERE %s", columns, name, condition);
    snprintf(table->insert, sizeof table->insert, "INSERT INTO %s (%s) VALUES (%s)", name, columns, values.text);
    snprintf(table->delete, sizeof table->delete, "DELETE FROM %s WHERE %s", name, condition);
}

static bool keep_item(void *items, const struct tl_value *row)
{
    struct item item = {row[0].integer, row[1].integer, row[3].integer, row[4].integer};
    snprintf(item.id, sizeof item.id, "%s", (const char *)row[2].bytes);
    return TL_PUSH(*(page *)items, item);
}

static bool keep_other(void *item, const struct tl_value *row)
{
    ((struct item *)item)->other_serial = row[1].integer;
    ((struct item *)item)->other_revision = row[4].integer;
    return true;
}

static bool read_page(struct tl_connection *own, struct tl_connection *other, int64_t after, int64_t last, page *items,
                      struct tl_error *error)
{
    items->count = 0;
    tl_sql_send(own, ITEMS "WHERE stamp > $1 AND stamp <= $2 ORDER BY stamp LIMIT " PAGE,
                TL_PARAMETERS(tl_sql_integer(after), tl_sql_integer(last)), keep_item, items);
    if (!tl_sql_wait(own, error))
        return false;
    for (size_t i = 0; i < items->count; i++)
        tl_sql_send(other, ITEMS "WHERE incarnation = $1", TL_PARAMETERS(tl_sql_integer(items->items[i].incarnation)),
                    keep_other, &items->items[i]);
    return tl_sql_wait(other, error);
}

/* Visits each page of one store's feed as far as it now goes, with what the other store has of it. */
static bool walk(struct copy *copy, struct tl_database *own, bool (*visit)(struct copy *copy, page items))
{
    struct tl_database *other = own == copy->from ? copy->to : copy->from;
    page items = {0};
    bool ok = tl_number_changes(own, copy->error);
    int64_t last = 0;
    ok = ok && tl_database_read(own, copy->error, TL_LAST_SERIAL, .on_row = tl_sql_keep_integer, &last);
    for (int64_t after = 0; ok && after < last; after = TL_LAST(items)->serial) {
        ok = read_page(own->writer, other->writer, after, last, &items, copy->error);
        if (!ok || items.count == 0)
            break;
        ok = visit(copy, items);
    }
    TL_RELEASE(items);
    return ok;
}

static bool check_only_copied(struct copy *copy, page items)
{
    for (const struct item *item = items.items; item < items.items + items.count; item++) {
        if (item->copied != item->revision || item->serial > item->other_serial)
            return tl_fail(copy->error, TL_CONFLICT,
                           "the target has changes that the source lacks, such as to \"%s\"; check the source, or copy "
                           "into a new store",
                           item->id);
    }
    return true;
}

static void send_for(struct tl_connection *connection, const struct table *table, const struct item *item,
                     struct tl_statement statement)
{
    struct tl_value keys[] = {tl_sql_integer(item->incarnation), tl_sql_text(item->id)};
    statement.parameters = keys;
    statement.count = table->keys;
    tl_sql_send_statement(connection, &statement);
}

static bool insert_row(void *context, const struct tl_value *row)
{
    const struct table *table = context;
    tl_sql_send(table->target, table->insert, row, table->columns);
    return true;
}

/* The source's rows come from one snapshot, so a match that is changing is still copied whole. */
static bool copy_match(struct copy *copy, const struct item *item)
{
    struct tl_connection *source = copy->from->writer;
    struct tl_connection *target = copy->to->writer;
    for (size_t i = 0; item->other_serial != 0 && i < TL_TABLE_COUNT; i++)
        send_for(target, &copy->tables[i], item, (struct tl_statement){.sql = copy->tables[i].delete});
    tl_sql_send(source, source->driver->begin_read);
    for (struct table *table = copy->tables; table < copy->tables + TL_TABLE_COUNT; table++)
        send_for(source, table, item, (struct tl_statement){table->select, .on_row = insert_row, table});
    tl_sql_send(source, "COMMIT");
    if (!tl_sql_wait(source, copy->error))
        return false;
    tl_sql_send(target, "UPDATE changes SET copied = " REVISION " WHERE incarnation = $1",
                TL_PARAMETERS(tl_sql_integer(item->incarnation)));
    copy->report->copied += is_match(item);
    return tl_sql_wait(target, copy->error);
}

static bool copy_page(struct copy *copy, page items)
{
    struct tl_connection *target = copy->to->writer;
    tl_sql_send(target, target->driver->begin_write);
    for (const struct item *item = items.items; item < items.items + items.count; item++) {
        if ((item->serial != item->other_serial || item->revision != item->other_revision) && !copy_match(copy, item))
            return false;
        copy->report->on_progress(false, ++copy->done, copy->total);
    }
    tl_sql_send(target, "COMMIT");
    return tl_sql_wait(target, copy->error);
}

struct tally {
    const struct table *table;
    uint64_t sum; /* Of the rows' hashes, so that their order does not matter. */
};

static bool hash_row(void *context, const struct tl_value *row)
{
    struct tally *tally = context;
    uint64_t hash = 0;
    for (size_t i = 0; i < tally->table->columns; i++) {
        bool has_bytes = row[i].type == TL_SQL_TEXT || row[i].type == TL_SQL_BLOB;
        hash =
            has_bytes ? tl_hash_bytes(hash, row[i].bytes, row[i].length) : tl_hash_word(hash, (uint64_t)row[i].integer);
    }
    tally->sum += hash;
    return true;
}

static bool hash_match(struct copy *copy, struct tl_connection *connection, const struct item *item, uint64_t *hash)
{
    struct tally tallies[TL_TABLE_COUNT];
    for (size_t i = 0; i < TL_TABLE_COUNT; i++) {
        const struct table *table = &copy->tables[i];
        tallies[i] = (struct tally){table};
        send_for(connection, table, item, (struct tl_statement){table->select, .on_row = hash_row, &tallies[i]});
    }
    bool ok = tl_sql_wait(connection, copy->error);
    for (size_t i = 0; i < TL_TABLE_COUNT; i++)
        *hash = tl_hash_word(*hash, tallies[i].sum);
    return ok;
}

static bool differ(struct copy *copy, const char *what)
{
    return tl_fail(copy->error, TL_CONFLICT,
                   "the stores differ in %s; if the source is being served, stop its nodes and run this again, and if "
                   "not, copy into a new store",
                   what);
}

/* A walk passes over what changes meanwhile, and what is in no feed. */
static bool verify_totals(struct copy *copy)
{
    static const char *const TOTALS[] = {TL_LAST_SERIAL, COUNT_ITEMS, "SELECT count(*) FROM matches"};
    for (size_t i = 0; i < TL_COUNT(TOTALS); i++) {
        int64_t in_source = 0;
        int64_t in_target = 0;
        if (!tl_database_read(copy->from, copy->error, TOTALS[i], .on_row = tl_sql_keep_integer, &in_source) ||
            !tl_database_read(copy->to, copy->error, TOTALS[i], .on_row = tl_sql_keep_integer, &in_target))
            return false;
        if (in_source != in_target)
            return differ(copy, "their lists of matches");
    }
    return true;
}

static bool verify_page(struct copy *copy, page items)
{
    for (const struct item *item = items.items; item < items.items + items.count; item++) {
        uint64_t in_source = 0;
        uint64_t in_target = 0;
        if (!hash_match(copy, copy->from->writer, item, &in_source) ||
            !hash_match(copy, copy->to->writer, item, &in_target))
            return false;
        if (in_source != in_target)
            return differ(copy, item->id);
        copy->report->matches += is_match(item);
        copy->report->on_progress(true, ++copy->done, copy->total);
    }
    return true;
}

static bool run(struct copy *copy)
{
    for (size_t i = 0; i < TL_TABLE_COUNT; i++) {
        describe(&copy->tables[i], TL_TABLES[i].name, TL_TABLES[i].columns);
        copy->tables[i].target = copy->to->writer;
    }
    if (!walk(copy, copy->to, check_only_copied) ||
        !tl_database_read(copy->from, copy->error, COUNT_ITEMS, .on_row = tl_sql_keep_integer, &copy->total) ||
        !walk(copy, copy->from, copy_page) || !tl_copy_eras(copy->from, copy->to, copy->error))
        return false;
    copy->done = 0;
    return walk(copy, copy->from, verify_page) && verify_totals(copy);
}

/* Only rows are copied, so they must lack nothing. */
static struct tl_store *open_folded(const char *location, enum tl_use use, const char *role, struct tl_error *error)
{
    enum { CACHE_BYTES = 64 << 20 };
    struct tl_store *store = tl_store_load(location, use, CACHE_BYTES, error);
    if (store != NULL && tl_store_fold(store, error))
        return store;
    tl_store_close(store);
    tl_error_prefix(error, "%s", role);
    return NULL;
}

bool tl_store_copy(const char *from, const char *to, struct tl_copying *copying, struct tl_error *error)
{
    struct tl_store *source = open_folded(from, TL_TO_DRAIN, "the source", error);
    struct tl_store *target = source != NULL ? open_folded(to, TL_TO_WRITE, "the target", error) : NULL;
    bool ok = target != NULL && run(&(struct copy){&source->database, &target->database, .report = copying, error});
    tl_store_close(source);
    tl_store_close(target);
    return ok;
}
