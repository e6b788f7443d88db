/* What the ways of pushing share. */
#pragma once

#include "cli/command.h"
#include "client/uploader.h"

void cli_print_sent(const struct tl_uploader *uploader);
/* Sends a match whole to its URL, and says what came of that. */
bool cli_push_whole(const struct tl_timeline *file, const char *url, struct tl_error *error);

void cli_print_receipt(const char *id, const json_t *receipt);
