/* The tables beside a day's matches. */
#pragma once

#include "cli/archive/folder.h"

/* Writes them for the files that these rows have in a folder. */
bool cli_write_tables(const char *folder, json_t *rows, struct tl_error *error);
struct cli_path cli_path_of_table(const char *folder, int table);
bool cli_has_tables(const char *folder);
/* Fails if a file of the user's has a table's name, as it may in an archive from before there were tables. */
bool cli_check_tables_own(const char *folder, struct tl_error *error);
