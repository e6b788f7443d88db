#include "store/sql/database.h"

#include <stdio.h>

#include "base/error.h"

void tl_sql_send_statement(struct tl_connection *connection, const struct tl_statement *statement)
{
    if (!connection->failed)
        connection->driver->send(connection, statement);
}

void tl_sql_no_memory(struct tl_connection *connection)
{
    if (!connection->failed)
        tl_no_memory(&connection->error);
    connection->failed = true;
}

bool tl_sql_wait(struct tl_connection *connection, struct tl_error *error)
{
    connection->driver->wait(connection);
    if (!connection->failed)
        return true;
    *error = connection->error;
    connection->driver->roll_back(connection);
    connection->failed = false;
    return false;
}

struct tl_placeholders tl_placeholders_for(const char *columns, size_t first)
{
    struct tl_placeholders out = {""};
    for (const char *at = columns; at != NULL && *at != '\0'; at = strchr(at + 1, ','), out.count++) {
        size_t length = strlen(out.text);
        snprintf(out.text + length, sizeof out.text - length, "%s$%zu", length > 0 ? ", " : "", first + out.count);
    }
    return out;
}

bool tl_sql_keep_integer(void *integer, const struct tl_value *row)
{
    *(int64_t *)integer = row[0].integer;
    return true;
}

bool tl_sql_keep_bytes(void *bytes, const struct tl_value *row)
{
    return TL_APPEND(*(tl_bytes *)bytes, row[0].bytes, row[0].length);
}

bool tl_check_version(int64_t version, size_t known, struct tl_error *error)
{
    return version <= (int64_t)known ||
           tl_fail(error, TL_BAD_FILE,
                   "the store has version %" PRId64 ", and this release knows up to %zu; upgrade Tickline", version,
                   known);
}
