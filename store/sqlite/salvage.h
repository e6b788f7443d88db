/* Rebuilds the tables of an SQLite store that have damaged pages. */
#pragma once

#include "store/sql/database.h"

/* In one transaction of the connection that writes. It adds the names of those tables to `repairs`. */
bool tl_salvage(struct tl_connection *writer, struct tl_error *error);
