/* Stands in for the PostgreSQL driver in a build without libpq. */
#include "base/error.h"
#include "store/sql/database.h"

static struct tl_connection *refuse(const char *url, enum tl_use use, struct tl_error *error)
{
    (void)url, (void)use;
    tl_error_set(error, TL_BAD_REQUEST,
                 "this build has no PostgreSQL; install libpq, and build with -Dpostgres=enabled");
    return NULL;
}

const struct tl_driver TL_POSTGRES = {.connect = refuse};
