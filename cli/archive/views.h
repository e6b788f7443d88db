/* The files at the top of an archive that give an SQL engine a view of each table. An engine guesses types from the
 * first files that it reads, and a later one may not fit them, so the views give every column's type. */
#pragma once

#include "cli/archive/run.h"

/* Writes matches.sql for DuckDB and spark.sql for Spark, but not over a file of the user's. */
bool cli_write_views(const struct archive *archive, struct tl_error *error);
