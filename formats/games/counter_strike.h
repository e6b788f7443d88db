/* The lines of a CS2 or CS:GO server's log. */
#pragma once

#include "formats/games/server_match.h"

/* Whether only Counter-Strike writes such a line. `text` is what follows the line's time. */
bool tl_is_counter_strike_line(struct tl_slice text);
bool tl_read_counter_strike_line(struct tl_server_log *log, struct tl_slice text);
