/* Time zones. Any thread may call these, but for the first. */
#pragma once

#include "tickline/timeline.h"

/* Asks a database of zones how many seconds one is ahead of UTC at a Unix time. It gives TL_NO_ZONE for an unknown
 * name. The program asks GLib, and a binding its own language. */
typedef int32_t tl_ask_zone(const char *name, int64_t utc_s);
enum { TL_NO_ZONE = 1 << 30 };

/* Call it before any thread is started. Until then, only fixed offsets are known. */
void tl_zones_init(tl_ask_zone *ask);

struct tl_zone;

/* Takes a name such as America/New_York, or a fixed offset. A zone is read once, and kept for good. */
const struct tl_zone *tl_zone_named(const char *name, struct tl_error *error);
/* How far the zone's clocks are ahead of UTC at that time. */
int64_t tl_zone_offset_us(const struct tl_zone *zone, int64_t utc_us);

/* The day that it is there at that time, and the time at which a day begins there. With no zone, those of UTC. */
int64_t tl_zone_day(const struct tl_zone *zone, int64_t utc_us);
int64_t tl_zone_midnight_us(const struct tl_zone *zone, int64_t day);
