/* The logs of Source-engine servers, as the Valve Developer Community's "HL Log Standard" has them. */
#pragma once

#include "formats/games/server_match.h"

/* Reads lines until the input or the picked match ends, and can be called again with more of the log. The reading's
 * draft is then ready for questions. While the reading is `unfinished`, a last line without its end is left.
 */
bool tl_read_server_lines(struct tl_server_log *log, struct tl_input *input, struct tl_error *error);
