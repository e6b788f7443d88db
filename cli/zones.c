#include "cli/zones.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "formats/text/zone.h"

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

/* The C library knows one zone at a time, for the whole process. */
static int32_t ask_system(const char *name, int64_t utc_s)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct tm local = {.tm_gmtoff = TL_NO_ZONE};
    pthread_mutex_lock(&lock);
    const char *current = getenv("TZ");
    bool is_set = current != NULL && strcmp(current, name) == 0;
    if (!is_set && is_in_database(name)) {
        is_set = setenv("TZ", name, 1) == 0;
        tzset();
    }
    if (is_set)
        localtime_r(&(time_t){utc_s}, &local);
    pthread_mutex_unlock(&lock);
    return (int32_t)local.tm_gmtoff;
}

/* Adding a variable moves the environment under any thread that reads it. Changing one that is there does not. */
void cli_use_system_zones(void)
{
    setenv("TZ", "UTC", 1);
    tl_zones_init(ask_system);
}
