/* What the ways of pushing share, and the way for a game server's log. */
#pragma once

#include "cli/command.h"
#include "client/uploader.h"

void cli_print_sent(const struct tl_uploader *uploader);
/* Adds those of the tags that the match lacks. The match is stored by then, so a failure is only noted. */
void cli_add_tags(struct tl_uploader *uploader, json_t *tags);

bool cli_is_server_log(const char *path);
/* For --each and --follow. It reads the log once, and keeps only the match that it is in. */
bool cli_push_server_log(const struct cli_arguments *arguments, struct tl_error *error);
