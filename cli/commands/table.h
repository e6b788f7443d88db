/* The table of commands. */
#pragma once

#include "cli/command.h"

/* In the order of the help, and ended by NULL. */
extern const struct cli_command *const CLI_COMMANDS[];
