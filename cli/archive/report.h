/* The figures in an archived day's day.json. */
#pragma once

#include "cli/archive/run.h"

/* An orphan is a match that only the archive has. Count all before the first report, since a match counts in other days
 * than its own. The second is for one whose file the user has removed. */
/* Takes a match's time out of the service's figures, since the archive has a better copy. */
bool cli_discount_served(struct archive *archive, const struct tl_timeline *file, struct tl_error *error);
bool cli_count_orphan(struct archive *archive, const struct tl_timeline *file, struct tl_error *error);
void cli_count_orphan_row(struct archive *archive, const char *day, const json_t *row);
/* NULL if memory runs out. */
json_t *cli_archive_report(const struct archive *archive, const char *day, json_t *rows);
