/* A table whose rows are about many matches, in any order. */
#pragma once

#include "cli/annotate/table.h"
#include "cli/archive/season.h"

/* Checks and prints the table. `ids` is the header of its column of ids. `video` is NULL, or the name under which each
 * match has its own. */
bool cli_annotate_many(struct cli_event_table *table, struct cli_season *season, const char *ids, const char *video,
                       struct tl_error *error);
