/* The tables beside a day's matches, and the file that gives DuckDB a view of each. */
#pragma once

#include "cli/archive/folder.h"

/* Writes them for the files that these rows have in a folder. */
bool cli_write_tables(const char *folder, json_t *rows, struct tl_error *error);
bool cli_has_tables(const char *folder);
/* Fails if a file of the user's has a table's name, as it may in an archive from before there were tables. */
bool cli_check_tables_own(const char *folder, struct tl_error *error);

/* Writes ARCHIVE/matches.sql, unless the user has a file of that name. */
bool cli_write_query(const char *archive, struct tl_error *error);
