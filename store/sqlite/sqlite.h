/* What the parts of the SQLite driver share. */
#pragma once

#include <sqlite3.h>

#include "store/sql/database.h"

/* Fails with the handle's latest error. */
bool tl_sqlite_fail(sqlite3 *handle, struct tl_error *error);
sqlite3 *tl_sqlite_handle(struct tl_connection *connection);

extern const struct tl_journal TL_SQLITE_JOURNAL;
