#include "system/clocks.h"

#include <time.h>

#include "base/arithmetic.h"

static int64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * TL_SECOND_US + now.tv_nsec / 1000;
}

struct tl_session_time tl_system_session_clock(void *unused)
{
    (void)unused;
    return (struct tl_session_time){read_us(CLOCK_BOOTTIME)};
}

struct tl_utc tl_system_utc_clock(void *unused)
{
    (void)unused;
    return (struct tl_utc){read_us(CLOCK_REALTIME)};
}

void tl_sleep_ms(int64_t ms)
{
    struct timespec length = {.tv_sec = tl_max(ms, 0) / 1000, .tv_nsec = tl_max(ms, 0) % 1000 * 1000000};
    nanosleep(&length, NULL);
}

int64_t tl_monotonic_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}
