/* Pushing a folder to a service: any files that can be read, or a pool's, with its marks and its redo log. */
#pragma once

#include "cli/command.h"

bool cli_push_folder(const struct cli_arguments *arguments, struct tl_error *error);
