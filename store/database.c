#include "store/database.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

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

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether the file is there, or the folder that it names. */
static bool is_on_disk(const char *path)
{
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(folder, sizeof folder, "%.*s", slash != NULL ? (int)(slash - path) + 1 : PATH_MAX - 1, path);
    return access(folder, F_OK) == 0;
}

/* Taken for a file's name, a mistyped address would put its password in an error or on the disk. */
static bool is_mistyped_address(const char *location)
{
    const char *colon = strchr(location, ':');
    bool looks_so = (colon != NULL && (strchr(colon, '@') != NULL || colon[1] == '/')) ||
                    strstr(location, "password=") != NULL || strstr(location, "host=") != NULL ||
                    strstr(location, "dbname=") != NULL;
    return looks_so && !is_on_disk(location);
}

const struct tl_driver *tl_driver_for(const char *location, struct tl_error *error)
{
    if (starts_with(location, "postgresql://") || starts_with(location, "postgres://"))
        return &TL_POSTGRES;
    if (*location != '\0' && strcmp(location, ":memory:") != 0 && !starts_with(location, "file:") &&
        !is_mistyped_address(location))
        return &TL_SQLITE;
    tl_error_set(error, TL_BAD_REQUEST,
                 "that is not a store; give a file's path, such as ./matches.db, or postgresql://USER@HOST/DATABASE");
    return NULL;
}

bool tl_check_version(int64_t version, size_t known, struct tl_error *error)
{
    return version <= (int64_t)known ||
           tl_fail(error, TL_BAD_FILE,
                   "the store has version %" PRId64 ", and this release knows up to %zu; upgrade Tickline", version,
                   known);
}
