/* `tickline push` for a pool's folder. */
#pragma once

#include "cli/command.h"

bool cli_is_folder(const char *path);
bool cli_push_folder(const struct cli_arguments *arguments, struct tl_error *error);
