/* Turns the options of `tickline correct` into a correction, as the HTTP route takes it. */
#pragma once

#include "cli/command.h"

/* NULL after an error. The edits themselves are checked when they are applied. */
json_t *cli_correction_of(const struct cli_arguments *arguments, struct tl_error *error);
