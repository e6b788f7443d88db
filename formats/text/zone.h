/* Time zones, from the system's own database. Any thread may call these, but for the first. */
#pragma once

#include "tickline/timeline.h"

struct tl_zone;

/* Call it before any thread is started. */
void tl_zones_init(void);

/* Takes a name such as America/New_York, or a fixed offset. A zone is read once, and kept for good. */
const struct tl_zone *tl_zone_named(const char *name, struct tl_error *error);

/* How far the zone's clocks are ahead of UTC at that time. */
int64_t tl_zone_offset_us(const struct tl_zone *zone, int64_t utc_us);
