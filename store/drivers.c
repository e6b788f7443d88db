#include "store/drivers.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"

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
