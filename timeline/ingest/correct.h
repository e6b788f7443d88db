/* A correction: from one timeline to another. It records the match again from its beginning. Frames, epochs, anchors
 * and rates are loaded as they were, and between them the edited events (script.h) go through the rules for new
 * records. So the result is an ordinary timeline, the one that those events would have given in the first place.
 */
#pragma once

#include "timeline/model/model.h"

/* An event that changes nothing where it now stands, such as the resume of a pause that was dropped. */
struct tl_left_out {
    enum tl_event event;
    int64_t number; /* TL_UNKNOWN if it was to be added. */
    int64_t line;   /* Of its edit, or 0. */
};

struct tl_corrected {
    struct tl_timeline timeline;
    TL_ARRAY(struct tl_left_out) left_out;
};

/* Release `corrected` whatever the result. */
bool tl_correct(const struct tl_timeline *timeline, const struct tl_edit *edits, size_t count,
                struct tl_corrected *corrected, struct tl_error *error);
void tl_corrected_release(struct tl_corrected *corrected);
