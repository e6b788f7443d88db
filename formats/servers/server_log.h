/* A server's log as a file of one match, which is the one that was picked. */
#pragma once

#include "formats/records/reading.h"
#include "formats/servers/verdict.h"

/* The place among those shown of the one that `pick` names. Without one it is the first that ended, or else the last.
 */
size_t tl_picked_match(const struct tl_server_verdict *verdict, int64_t pick);

/* Fills the reading's draft with the picked match, and lists all of them. */
bool tl_read_picked_match(struct tl_reading *reading, const struct tl_facts *facts, bool is_cut,
                          struct tl_error *error);
