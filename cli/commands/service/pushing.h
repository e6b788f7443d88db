/* What the ways of pushing share, and the way for a game server's log. */
#pragma once

#include "cli/command.h"
#include "client/uploader.h"

void cli_print_sent(const struct tl_uploader *uploader);

bool cli_is_server_log(const char *path);
/* For --each and --follow. It reads the log once, and keeps only the match that it is in. */
bool cli_push_server_log(const struct cli_arguments *arguments, struct tl_error *error);
