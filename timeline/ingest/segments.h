/* Cuts a match's frames into straight runs, so that plain arithmetic maps a frame to within half a tick of a seek. */
#pragma once

#include "timeline/model/lookup.h"

/* Its frames all have the phase, the pause, the period and the anchor of its first, and are all superseded or none. */
struct tl_segment {
    struct tl_position start;
    int64_t last_frame;
    double us_per_frame, match_us_per_frame;
};

/* Every frame from an epoch's first to its last is in one. False if a read fails. */
bool tl_each_segment(struct tl_lookup *lookup, void (*visit)(void *context, const struct tl_segment *segment),
                     void *context);
