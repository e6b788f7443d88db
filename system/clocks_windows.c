/* clocks.h for Windows 8 and later. */

#include <windows.h>

#include "base/arithmetic.h"
#include "system/clocks.h"

struct tl_session_time tl_system_session_clock(void *unused)
{
    (void)unused;
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (struct tl_session_time){tl_scale_down(count.QuadPart, TL_SECOND_US, rate.QuadPart)};
}

struct tl_utc tl_system_utc_clock(void *unused)
{
    (void)unused;
    enum { DAYS_FROM_1601_TO_1970 = 134774, UNITS_IN_US = 10 };
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    int64_t units = (int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime;
    return (struct tl_utc){units / UNITS_IN_US - DAYS_FROM_1601_TO_1970 * TL_DAY_US};
}

void tl_sleep_ms(int64_t ms)
{
    Sleep((DWORD)tl_max(ms, 0));
}
