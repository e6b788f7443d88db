/* Opens an archived match. Up to release 0.2 a match had side files: ID.extras.json with its tags, its videos and the
 * accounts of its versions, ID@N.tkl for each earlier version, and ID.annotations.jsonl. They are read into the one
 * file. */
#pragma once

#include "cli/remote.h"
#include "timeline/model/model.h"

/* Fills an empty timeline, which the caller releases whatever the result. Every block is verified. `is_whole` is false
 * if the file is cut, or a side file is missing. */
bool cli_open_archived(const char *folder, const char *stem, const json_t *row, struct tl_timeline *file,
                       bool *is_whole, struct tl_error *error);
