/* A restart says that what looked like the match was a warm-up. */
#pragma once

#include "timeline/model/model.h"

/* Turns all of a timeline into lobby, as if nothing had ever started. `ended` is the latest state, carried to the
 * instant of the restart, and is turned too. False if memory runs out, which spoils the timeline.
 */
bool tl_make_all_lobby(struct tl_timeline *timeline, struct tl_state *ended);
