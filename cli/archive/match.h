/* One match's files in an archive: its timeline, its extras, its annotations and its earlier versions. These functions
 * put them in the staged folder, from the day's own where they have not changed, and else from the service.
 */
#pragma once

#include "cli/archive/run.h"

/* The row that the archive keeps for a summary. */
json_t *cli_archive_row(json_t *summary);

/* `old` is the row that the day's folder has, or NULL. It is `row` itself for a match that only the archive has. */
bool cli_stage_match(struct archive *archive, const char *folder, const json_t *old, const json_t *row,
                     struct tl_error *error);
/* If the service has only thinned the match since, it makes `row` describe the full copy that the folder has. */
void cli_overlook_thinning(const char *folder, const json_t *old, json_t *row);
/* If it has done more, the full copy is kept as ID@full-DIGEST.tkl. That is the user's from then on, and never pruned.
 */
bool cli_stage_if_thinned(const struct archive *archive, const char *folder, const json_t *old, struct tl_error *error);
/* After a match could not be staged: notes it as `unreadable` if the service finds it damaged. It gives false. */
bool cli_fail_at_match(struct archive *archive, const char *id, const struct tl_error *error);
/* An id that now holds another match was deleted and used again. The old match is kept as ID~DIGEST, without a row. */
bool cli_stage_if_replaced(struct archive *archive, const char *folder, const json_t *old, struct tl_error *error);
/* A file that the user has removed stays removed, unless the service can give it again. */
bool cli_stage_file(const struct archive *archive, const char *folder, const char *name, const char *as,
                    const char *suffix, struct tl_error *error);

bool cli_has_files_of(const char *folder, const json_t *row);
