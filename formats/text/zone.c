/* Asking a database is slow, above all from another language. So a zone remembers its offset at each midnight of UTC
 * that it is asked about. No zone changes twice in a day, so between two equal ones it is known too. */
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

enum { MOST_NAME_BYTES = 64, DAY_S = 86400, DAYS = TL_MAX_VALUE / TL_DAY_US + 2 };

struct tl_zone {
    char name[MOST_NAME_BYTES + 1];
    int64_t fixed_us;
    /* NULL for a fixed offset. For each day from 1970 on, 0 until it is asked, and then the offset plus a day. */
    _Atomic int32_t *at_midnight_s;
    struct tl_zone *next;
};

static tl_ask_zone *ask_zone;
static _Atomic(struct tl_zone *) zones; /* If two threads read the same one at once, it is listed twice. */

void tl_zones_init(tl_ask_zone *ask)
{
    ask_zone = ask;
}

/* Databases have more than zones, such as the machine's own, `localtime`. A zone's name begins with a capital. */
static bool is_in_database(const char *name)
{
    static const char LETTERS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-/";
    bool is_name = *name >= 'A' && *name <= 'Z' && name[strspn(name, LETTERS)] == '\0' && strstr(name, "//") == NULL;
    return is_name && ask_zone != NULL && ask_zone(name, 0) != TL_NO_ZONE;
}

static bool read_zone(struct tl_zone *zone, struct tl_error *error)
{
    if (tl_scan_zone(tl_slice_of(zone->name), &zone->fixed_us))
        return true;
    if (!is_in_database(zone->name))
        return tl_fail(error, TL_BAD_REQUEST,
                       "zone \"%s\" is unknown; name one like America/New_York, or install tzdata", zone->name);
    zone->at_midnight_s = calloc(DAYS, sizeof *zone->at_midnight_s);
    return zone->at_midnight_s != NULL || tl_no_memory(error);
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

static int32_t offset_at_midnight_s(const struct tl_zone *zone, int64_t day)
{
    if (zone->at_midnight_s[day] == 0)
        zone->at_midnight_s[day] = ask_zone(zone->name, day * DAY_S) + DAY_S;
    return zone->at_midnight_s[day] - DAY_S;
}

int64_t tl_zone_offset_us(const struct tl_zone *zone, int64_t utc_us)
{
    if (zone->at_midnight_s == NULL)
        return zone->fixed_us;
    int64_t utc_s = tl_max(0, tl_min(utc_us, TL_MAX_VALUE)) / TL_SECOND_US;
    int32_t offset_s = offset_at_midnight_s(zone, utc_s / DAY_S);
    bool changes_that_day = offset_s != offset_at_midnight_s(zone, utc_s / DAY_S + 1);
    return (changes_that_day ? ask_zone(zone->name, utc_s) : offset_s) * TL_SECOND_US;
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
