#include "store/matches/row.h"

#include <stdio.h>

#include "base/error.h"
#include "timeline/model/stored.h"

struct tl_match_row tl_read_row(const struct tl_value *values)
{
    struct tl_match_row row = {.incarnation = (values++)->integer};
#define READ(name) row.name = (values++)->integer;
    TL_EACH_COLUMN(READ)
    return row;
}

static int64_t checksum_of(enum tl_checksum_kind kind, const struct tl_match_row *row, const struct tl_match *match,
                           tl_bytes head)
{
    uint64_t documents = 0; /* A sum, since they come in any order. */
    for (size_t i = 0; i < match->documents.count; i++) {
        const struct tl_document *document = &match->documents.items[i];
        documents +=
            kind == TL_CRC ? document->checksum : tl_document_checksum(kind, document->name, tl_text_of(document));
    }
    const int64_t numbers[] = {row->incarnation, row->next_seq, row->last_body, row->appended_us,
                               row->latest_us,   row->version,  match->log_crc};
    return tl_checksum_end(kind, tl_checksum_numbers(kind, documents, numbers, TL_COUNT(numbers)), head.items,
                           head.count);
}

bool tl_row_loads_true(const struct tl_match_row *row, const struct tl_match *match, tl_bytes head)
{
    return row->checksum == TL_UNKNOWN ||
           row->checksum == checksum_of(tl_kind_of_checksum(row->checksum), row, match, head);
}

static struct tl_match_row row_of(const struct tl_match *match, tl_bytes head, const struct tl_brief *brief,
                                  struct tl_slice extras)
{
    struct tl_match_row row = {.incarnation = match->incarnation,
                               .revision = match->revision,
                               .last_body = (int64_t)match->last_body,
                               .appended_us = match->arrival.at_us,
                               .latest_us = match->arrival.latest_us,
                               .listed_checksum = tl_brief_checksum(TL_CRC, brief, match->id, extras),
                               .next_seq = match->next_seq,
                               .version = match->version,
                               .phase = brief->phase,
                               .outcome = brief->outcome,
                               .day = brief->day,
                               .start_utc = brief->start_utc};
    row.checksum = checksum_of(TL_CRC, &row, match, head);
    return row;
}

/* Every statement takes the id, the revision as it was read, the incarnation, and then these columns. */
#define AS_READ " WHERE id = $1 AND revision = $2 AND incarnation = $3 RETURNING 1"
#define UNFILED "head, brief" TL_EACH_STATE_COLUMN(TL_COLUMN_NAME)
#define FILED UNFILED TL_EACH_FILING_COLUMN(TL_COLUMN_NAME) ", extras"

enum { KEYS = 3 };

static struct {
    const char *before, *columns, *between, *after;
    char sql[1024];
    size_t count;
} statements[] = {
    [TL_INSERT_ROW] = {"INSERT INTO matches (id, incarnation, ", FILED, ") VALUES ($1, $3, ",
                       ") ON CONFLICT (id) DO NOTHING RETURNING 1"},
    [TL_UPDATE_ROW] = {"UPDATE matches SET (", UNFILED, ") = (", ")" AS_READ},
    [TL_REFILE_ROW] = {"UPDATE matches SET (", FILED, ") = (", ")" AS_READ},
    [TL_DELETE_ROW] = {"DELETE FROM matches", "", "", AS_READ},
};

static void write_statements(void)
{
    for (size_t i = 0; i < TL_COUNT(statements); i++) {
        struct tl_placeholders values = tl_placeholders_for(statements[i].columns, KEYS + 1);
        snprintf(statements[i].sql, sizeof statements[i].sql, "%s%s%s%s%s", statements[i].before, statements[i].columns,
                 statements[i].between, values.text, statements[i].after);
        statements[i].count = KEYS + values.count;
    }
}

void tl_send_row(struct tl_connection *connection, enum tl_row_write how, const struct tl_match *match,
                 int64_t row_revision, int64_t *applied)
{
    static pthread_once_t written = PTHREAD_ONCE_INIT;
    pthread_once(&written, write_statements);
    tl_bytes head = {0};
    if (!tl_put_head(&match->timeline, 0, &head))
        tl_sql_no_memory(connection);
    struct tl_brief brief = tl_brief_of(match);
    struct tl_brief_text text = tl_write_brief(&brief);
    struct tl_slice extras = tl_text_of(tl_match_document(match, TL_EXTRAS));
    struct tl_match_row row = row_of(match, head, &brief, extras);
#define VALUE(name) tl_sql_integer(row.name),
    struct tl_value values[] = {
        tl_sql_text(match->id),          tl_sql_integer(row_revision),
        tl_sql_integer(row.incarnation), tl_sql_blob(head.items, head.count),
        tl_sql_text(text.text),          TL_EACH_COLUMN(VALUE) tl_sql_blob(extras.at, extras.length)};
    tl_sql_send(connection, statements[how].sql, values, statements[how].count,
                applied != NULL ? tl_sql_keep_integer : NULL, applied);
    TL_RELEASE(head);
}

bool tl_fail_as_missing(struct tl_database *database, int64_t incarnation, struct tl_error *error)
{
    int64_t deleted = 1;
    if (!tl_database_read(database, error, "SELECT deleted FROM changes WHERE incarnation = $1",
                          TL_PARAMETERS(tl_sql_integer(incarnation)), tl_sql_keep_integer, &deleted))
        return false;
    return deleted ? tl_fail(error, TL_NO_SUCH_MATCH, "the match was deleted as it was read; ask again")
                   : tl_fail_as_damaged(error);
}
