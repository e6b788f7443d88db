/* What the ways of pushing share. */
#pragma once

#include "cli/command.h"
#include "client/uploader.h"

void cli_print_sent(const struct tl_uploader *uploader);
/* As cli_merge, for a match that was read from `path`. */
json_t *cli_merge_from(struct tl_client *client, const char *id, const char *path, const struct tl_timeline *file,
                       struct tl_error *error);
/* Sends that to a match's URL, and says what came of it. */
bool cli_push_whole(const char *path, const struct tl_timeline *file, const char *url, struct tl_error *error);

void cli_print_receipt(const char *id, const json_t *receipt);
