/* The figures in an archived day's day.json. */
#pragma once

#include "cli/archive/run.h"

/* Call it for every day before the first report, since a match counts in other days than its own. */
bool cli_archive_count_orphans(struct archive *archive, const char *day, struct tl_error *error);
/* NULL if memory runs out. */
json_t *cli_archive_report(const struct archive *archive, const char *day, json_t *rows);
