/* Finds what a restore sets the match clock to, where it names its target by a frame or by a period. A backup knows its
 * tick or its round. Dividing a tick by the tick rate would be wrong on a server that ran slow.
 */
#pragma once

#include "tickline/timeline.h"

/* The match time at a frame of official play. `epoch` may be TL_ANY_EPOCH. It works in the middle of a batch, before
 * tl_update_stretches. */
bool tl_match_time_of_frame(const struct tl_timeline *timeline, int64_t epoch, int64_t frame,
                            struct tl_match_time *time, struct tl_error *error);
/* The match time at which the official period with this label began. */
bool tl_match_time_of_period(const struct tl_timeline *timeline, const char *label, struct tl_match_time *time,
                             struct tl_error *error);
