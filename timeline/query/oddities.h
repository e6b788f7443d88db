/* Signs that a log is wrong, though each of its records was valid. */
#pragma once

#include "timeline/model/lookup.h"

enum tl_oddity_kind {
    TL_PAUSE_NEVER_LIFTED, /* Periods or marks go on inside it. `place` is where it began, and `us` its length. */
    TL_GAP_IN_FRAMES,      /* The first in official play. `place` is the frame before it, and `us` its length. */
    TL_CLOCKS_PART, /* `us` is how far logic time ends ahead of match time. At `place` they came to be 1 s apart. */
    TL_ODDITY_KINDS,
};

struct tl_oddity {
    int64_t place, us;
};

/* False if there is no such sign, or a read failed. It reads only a few chunks, unless frames came very unevenly. */
bool tl_find_oddity(struct tl_lookup *lookup, enum tl_oddity_kind kind, struct tl_oddity *oddity);
