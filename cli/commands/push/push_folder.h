/* Pushing a folder: a pool's, with its marks and its redo log, or one of logs. */
#pragma once

#include "cli/command.h"

/* `push_file` is given a log and its match's URL as the operands. */
typedef bool cli_push_file(const struct cli_arguments *arguments, struct tl_error *error);
bool cli_push_folder(const struct cli_arguments *arguments, cli_push_file *push_file, struct tl_error *error);
