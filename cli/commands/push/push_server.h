/* Pushes the matches of a server's logs, for --each and --follow. */
#pragma once

#include "cli/command.h"

bool cli_push_server_logs(const struct cli_arguments *arguments, struct tl_error *error);
