#include "store/matches/attachments.h"

#include "store/matches/row.h"

/* clang-format off */
#define STATEMENTS(table, name) { \
    "INSERT INTO " table " (incarnation, " name ", number, packed, checksum) VALUES ($1, $2, $3, $4, $5)", \
    "DELETE FROM " table " WHERE incarnation = $1 AND " name " = $2", \
    "SELECT packed, checksum, number FROM " table " WHERE incarnation = $1 AND " name " = $2 " \
    "AND number BETWEEN $3 AND $4 ORDER BY number"}
/* clang-format on */

static const struct {
    const char *insert, *remove, *select;
} SQL[] = {
    [TL_ATTACHED_CLAIMS] = STATEMENTS("claims", "client"),
    [TL_ATTACHED_VERSIONS] = STATEMENTS("versions", "part"),
    [TL_ATTACHED_ANNOTATIONS] = STATEMENTS("annotations", "name"),
};

void tl_send_attachments(struct tl_connection *connection, const struct tl_match *draft)
{
    for (size_t i = 0; i < draft->attachments.count; i++) {
        const struct tl_attachment *row = &draft->attachments.items[i];
        tl_bytes bytes = row->bytes;
        struct tl_value values[] = {tl_sql_integer(draft->incarnation), tl_sql_text(row->name),
                                    tl_sql_integer(row->number), tl_sql_blob(bytes.items, bytes.count),
                                    tl_sql_integer(tl_blob_checksum((uint64_t)row->number, bytes.items, bytes.count))};
        if (bytes.count > 0)
            tl_sql_send(connection, SQL[row->kind].insert, values, TL_COUNT(values));
        else
            tl_sql_send(connection, SQL[row->kind].remove, values, 2);
    }
}

struct fetching {
    tl_bytes *bytes;
    int64_t count;
    bool met_damage;
};

static bool keep_row(void *context, const struct tl_value *row)
{
    struct fetching *fetching = context;
    fetching->count++;
    fetching->met_damage |= !tl_blob_is_true((uint64_t)row[2].integer, row);
    return tl_sql_keep_bytes(fetching->bytes, row);
}

bool tl_read_attachments(struct tl_database *database, struct tl_attachment_range range, tl_bytes *bytes,
                         int64_t *count, struct tl_error *error)
{
    struct fetching fetching = {bytes};
    bool ok = tl_database_read(database, error, SQL[range.kind].select,
                               TL_PARAMETERS(tl_sql_integer(range.incarnation), tl_sql_text(range.name),
                                             tl_sql_integer(range.first), tl_sql_integer(range.last)),
                               keep_row, &fetching);
    *count = fetching.count;
    return ok && (!fetching.met_damage || tl_fail_as_damaged(error));
}

bool tl_read_all_attachments(struct tl_database *database, struct tl_attachment_range range, tl_bytes *bytes,
                             struct tl_error *error)
{
    int64_t count;
    return tl_read_attachments(database, range, bytes, &count, error) &&
           (count == range.last - range.first + 1 || tl_fail_as_missing(database, range.incarnation, error));
}
