/* The lines of a Team Fortress 2 server's log, with those that F2/F2s-sourcemod-plugins describes in logs-spec.md. */
#pragma once

#include "formats/games/server_match.h"

/* `text` is what follows the line's time. */
bool tl_read_team_fortress_line(struct tl_server_log *log, struct tl_slice text);
