#include "cli/zones.h"

#include <glib.h>
#include <string.h>

#include "formats/text/zone.h"

/* GLib would also take a rule such as "ABC3" for a name. */
static bool is_in_tzdata(const char *name)
{
    const char *folder = g_getenv("TZDIR");
    char *path = g_build_filename(folder != NULL ? folder : "/usr/share/zoneinfo", name, NULL);
    bool found = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_free(path);
    return found;
}

/* Each zone is read from its file once, and kept. */
static GTimeZone *zone_named(const char *name)
{
    static GMutex lock;
    static GHashTable *zones;
    g_mutex_lock(&lock);
    if (zones == NULL)
        zones = g_hash_table_new(g_str_hash, g_str_equal);
    GTimeZone *zone = g_hash_table_lookup(zones, name);
    if (zone == NULL && is_in_tzdata(name) && (zone = g_time_zone_new_identifier(name)) != NULL)
        g_hash_table_insert(zones, g_strdup(name), zone);
    g_mutex_unlock(&lock);
    return zone;
}

static int32_t ask_system(const char *name, int64_t utc_s)
{
    /* GLib misreads Ireland's rule after 2037, which counts winter as the exception. London has had its clocks since
     * 1971. */
    bool is_irish = strcmp(name, "Europe/Dublin") == 0 || strcmp(name, "Eire") == 0;
    GTimeZone *zone = zone_named(is_irish ? "Europe/London" : name);
    if (zone == NULL)
        return TL_NO_ZONE;
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, utc_s));
}

void cli_use_system_zones(void)
{
    tl_zones_init(ask_system);
}
