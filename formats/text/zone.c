/* The C library knows one zone at a time, for the whole process. So under a lock it is asked once for all of a zone's
 * changes, and from then on only that list is used.
 */
#include "formats/text/zone.h"

#include <pthread.h>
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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tl_zone *zones;

/* Adding a variable moves the environment under any thread that reads it. Changing one that is there does not. */
void tl_zones_init(void)
{
    setenv("TZ", "UTC", 1);
}

static int64_t offset_s_at(int64_t utc_s)
{
    struct tm local = {0};
    localtime_r(&(time_t){utc_s}, &local);
    return local.tm_gmtoff;
}

static bool list_changes(struct tl_zone *zone)
{
    int64_t offset_s = offset_s_at(FIRST_S);
    bool ok = TL_PUSH(zone->changes, (struct change){INT64_MIN, offset_s * TL_SECOND_US});
    for (int64_t at = FIRST_S; ok && at < LAST_S; at += PROBE_EVERY_S) {
        if (offset_s_at(at) == offset_s)
            continue;
        for (int64_t before = at - PROBE_EVERY_S; at - before > 1;) {
            int64_t middle = before + (at - before) / 2;
            *(offset_s_at(middle) == offset_s ? &before : &at) = middle;
        }
        offset_s = offset_s_at(at);
        ok = TL_PUSH(zone->changes, (struct change){at * TL_SECOND_US, offset_s * TL_SECOND_US});
    }
    return ok;
}

/* The library takes an unknown name for UTC, and a path for a file to open. */
static bool is_in_database(const char *name)
{
    static const char LETTERS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-/";
    if (name[strspn(name, LETTERS)] != '\0' || *name == '/' || strstr(name, "//") != NULL)
        return false;
    char path[1024];
    char magic[4];
    snprintf(path, sizeof path, "%s/%s", getenv("TZDIR") != NULL ? getenv("TZDIR") : "/usr/share/zoneinfo", name);
    FILE *file = fopen(path, "rbe");
    bool found = file != NULL && fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "TZif", sizeof magic) == 0;
    if (file != NULL)
        fclose(file);
    return found;
}

static bool read_zone(struct tl_zone *zone, struct tl_error *error)
{
    int64_t offset_us;
    if (tl_scan_zone(tl_slice_of(zone->name), &offset_us))
        return TL_PUSH(zone->changes, (struct change){INT64_MIN, offset_us}) || tl_no_memory(error);
    if (!is_in_database(zone->name))
        return tl_fail(error, TL_BAD_REQUEST,
                       "zone \"%s\" is unknown; name one like America/New_York, or install tzdata", zone->name);
    setenv("TZ", zone->name, 1);
    tzset();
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
    zone->next = zones;
    if (read_zone(zone, error))
        return zones = zone;
    TL_RELEASE(zone->changes);
    free(zone);
    return NULL;
}

const struct tl_zone *tl_zone_named(const char *name, struct tl_error *error)
{
    pthread_mutex_lock(&lock);
    struct tl_zone *zone = zones;
    while (zone != NULL && strcmp(zone->name, name) != 0)
        zone = zone->next;
    if (zone == NULL)
        zone = add_zone(name, error);
    pthread_mutex_unlock(&lock);
    return zone;
}

int64_t tl_zone_offset_us(const struct tl_zone *zone, int64_t utc_us)
{
    return zone->changes.items[TL_RANK(zone->changes, utc_us, utc_us) - 1].offset_us;
}
