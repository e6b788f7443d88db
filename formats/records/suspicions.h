/* Signs that a log was read without an error, and still not as it was meant. */
#pragma once

#include "formats/text/fields.h"
#include "timeline/model/model.h"

struct tl_suspicions {
    bool has_dotnet_ticks;
    /* Of the rows with a frame: whether any has a time finer than seconds, and whether any one's frames give another.
     */
    bool has_fine_time, frames_differ;
};

/* Call it for each row's record, once that is added. */
void tl_suspect(struct tl_suspicions *suspicions, const struct tl_timeline *draft, const struct tl_record *record);

/* Adds the option that would mend a log whose record went backwards, if there is one. It is always false. */
bool tl_hint_at_option(const struct tl_timeline *draft, const struct tl_record *record, struct tl_error *error);
