/* What the parts of the PostgreSQL driver share. */
#pragma once

#include <libpq-fe.h>

#include "store/sql/database.h"
#include "store/sql/prepared.h"

/* Something sent whose result is still to come: a statement, or the request to prepare one. */
struct tl_awaited {
    struct tl_prepared *prepares;
    bool commits;
    bool (*on_row)(void *context, const struct tl_value *row);
    void *context;
};

struct tl_postgres {
    struct tl_connection base;
    PGconn *handle;
    int patience_ms; /* How long the server may be silent, or -1. */
    bool warned, met_lock;
    struct tl_prepared *prepared;
    TL_ARRAY(struct tl_awaited) awaited;
};

/* postgres.c */

/* Fails with libpq's or the server's words, on one line. */
bool tl_postgres_fail(struct tl_error *error, const char *cause, const char *remedy);
/* Readies a new handle for sending. */
bool tl_postgres_begin(struct tl_postgres *self, struct tl_error *error);

/* connect.c */

struct tl_connection *tl_postgres_connect(const char *url, enum tl_use use, struct tl_error *error);

/* schema.c */

extern const char TL_POSTGRES_SUM_DAYS[], TL_POSTGRES_NOTE_CHANGE[], TL_POSTGRES_NOTE_ERA[], TL_POSTGRES_LOCK_FEED[],
    TL_POSTGRES_NUMBER_CHANGES[], TL_POSTGRES_NUMBER_ENDS[];
bool tl_postgres_migrate(struct tl_postgres *self, enum tl_use use, struct tl_error *error);
