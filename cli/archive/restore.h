/* Sends one match of an archive back to a service. */
#pragma once

#include "cli/archive/folder.h"

/* Whatever the service has of it already is not sent twice. */
bool cli_restore_match(const char *service, const char *folder, const char *id, struct tl_error *error);
