/* Restore by frame: a backup knows its tick, and dividing that by the tick rate is wrong on a server that ran slow. */
#pragma once

#include "tickline/timeline.h"

/* The match time at a frame of official play. `epoch` may be TL_ANY_EPOCH. The timeline need not be counted. */
bool tl_match_time_of_frame(const struct tl_timeline *timeline, int64_t epoch, int64_t frame,
                            struct tl_match_time *time, struct tl_error *error);
