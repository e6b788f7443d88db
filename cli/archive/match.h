/* One match in an archive: its row and its file.
 *
 * A file that the service's newer one does not wholly hold, as when a tag has changed, is moved to earlier/DAY/. If the
 * id has come to hold another match, the earlier one stays in its day, with a row.
 */
#pragma once

#include "cli/archive/run.h"

/* The row that the archive keeps for a summary. */
json_t *cli_archive_row(json_t *summary, const char *stem);

/* Decides what becomes of a row that a day's folder has. Call it for all rows before any day is made. */
bool cli_settle_row(struct archive *archive, const char *day, const char *stem, json_t *old, struct tl_error *error);
/* Puts a match's file in the staged folder, and makes its row describe that. `old` is the folder's row, or NULL. */
bool cli_stage_match(struct archive *archive, const char *day, const char *stem, const json_t *old, json_t *row,
                     struct tl_error *error);
/* Removes what else the archive has of the matches that are pruned. */
bool cli_prune_copies(struct archive *archive, const char *day, struct tl_error *error);
