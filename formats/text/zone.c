/* The database is asked once for all of a zone's changes, and from then on only that list is used. */
#include "formats/text/zone.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "base/error.h"
#include "base/time_text.h"

enum { MOST_NAME_BYTES = 64, PROBE_EVERY_S = 3 * 24 * 3600 };
static const int64_t FIRST_S = 599616000; /* 1989, since no date before 1990 is taken. */
static const int64_t LAST_S = 4102444800; /* 2100 */

struct change {
    int64_t utc_us, offset_us;
};

struct tl_zone {
    char name[MOST_NAME_BYTES + 1];
    TL_ARRAY(struct change) changes;
    struct tl_zone *next;
};

static tl_ask_zone *ask_zone;
static _Atomic(struct tl_zone *) zones; /* If two threads read the same one at once, it is listed twice. */

void tl_zones_init(tl_ask_zone *ask)
{
    ask_zone = ask;
}

static bool list_changes(struct tl_zone *zone)
{
    int64_t offset_s = ask_zone(zone->name, FIRST_S);
    bool ok = TL_PUSH(zone->changes, (struct change){INT64_MIN, offset_s * TL_SECOND_US});
    for (int64_t at = FIRST_S; ok && at < LAST_S; at += PROBE_EVERY_S) {
        if (ask_zone(zone->name, at) == offset_s)
            continue;
        for (int64_t before = at - PROBE_EVERY_S; at - before > 1;) {
            int64_t middle = before + (at - before) / 2;
            *(ask_zone(zone->name, middle) == offset_s ? &before : &at) = middle;
        }
        offset_s = ask_zone(zone->name, at);
        ok = TL_PUSH(zone->changes, (struct change){at * TL_SECOND_US, offset_s * TL_SECOND_US});
    }
    return ok;
}

static bool read_zone(struct tl_zone *zone, struct tl_error *error)
{
    int64_t offset_us;
    if (tl_scan_zone(tl_slice_of(zone->name), &offset_us))
        return TL_PUSH(zone->changes, (struct change){INT64_MIN, offset_us}) || tl_no_memory(error);
    if (ask_zone == NULL || ask_zone(zone->name, FIRST_S) == TL_NO_ZONE)
        return tl_fail(error, TL_BAD_REQUEST,
                       "zone \"%s\" is unknown; name one like America/New_York, or install tzdata", zone->name);
    return list_changes(zone) || tl_no_memory(error);
}

static struct tl_zone *add_zone(const char *name, struct tl_error *error)
{
    struct tl_zone *zone = calloc(1, sizeof *zone);
    if (zone == NULL) {
        tl_no_memory(error);
        return NULL;
    }
    snprintf(zone->name, sizeof zone->name, "%s", name);
    if (read_zone(zone, error)) {
        zone->next = zones;
        while (!atomic_compare_exchange_weak(&zones, &zone->next, zone))
            continue;
        return zone;
    }
    TL_RELEASE(zone->changes);
    free(zone);
    return NULL;
}

const struct tl_zone *tl_zone_named(const char *name, struct tl_error *error)
{
    struct tl_zone *zone = zones;
    while (zone != NULL && strcmp(zone->name, name) != 0)
        zone = zone->next;
    return zone != NULL ? zone : add_zone(name, error);
}

int64_t tl_zone_offset_us(const struct tl_zone *zone, int64_t utc_us)
{
    return zone->changes.items[TL_RANK(zone->changes, utc_us, utc_us) - 1].offset_us;
}

int64_t tl_zone_day(const struct tl_zone *zone, int64_t utc_us)
{
    return tl_floor_div(utc_us + (zone != NULL ? tl_zone_offset_us(zone, utc_us) : 0), TL_DAY_US);
}

/* It is searched for, since some zones change their clocks at midnight, and then have none. */
int64_t tl_zone_midnight_us(const struct tl_zone *zone, int64_t day)
{
    int64_t before = (day - 2) * TL_DAY_US;
    int64_t within = (day + 2) * TL_DAY_US;
    while (within - before > 1) {
        int64_t middle = before + (within - before) / 2;
        *(tl_zone_day(zone, middle) < day ? &before : &within) = middle;
    }
    return within;
}
