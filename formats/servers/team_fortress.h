/* Team Fortress 2's pauses. A plug-in logs them, if at all, but the game leaves them out of its own length of a round.
 */
#pragma once

#include "formats/servers/scribe.h"

enum { TL_MOST_PAUSES_IN_ROUND = 64 };

struct tl_team_fortress {
    struct tl_scribe *scribe;
    int64_t edges[2 * TL_MOST_PAUSES_IN_ROUND]; /* When each pause of the round begins and ends. */
    size_t count, written;
    bool is_unlogged;
};

/* Writes the pauses that begin or end before a time. */
bool tl_team_fortress_wait(struct tl_team_fortress *game, int64_t us);
bool tl_team_fortress_write(struct tl_team_fortress *game, struct tl_fact fact);
