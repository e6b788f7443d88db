/* The system's clocks. The timeline never reads one: it is always told the time. */
#pragma once

#include "tickline/timeline.h"

/* It runs on while the machine sleeps, so a suspend is a long frame and not a lost one. */
struct tl_session_time tl_system_session_clock(void *unused);
struct tl_utc tl_system_utc_clock(void *unused);

static inline int64_t tl_system_ms(void)
{
    return tl_system_session_clock(NULL).us / 1000;
}

void tl_sleep_ms(int64_t ms);

static inline int64_t tl_calendar_us(void)
{
    return tl_system_utc_clock(NULL).us;
}

/* For timeouts. It stands still while the machine sleeps. Not on Windows, where nothing needs it. */
int64_t tl_monotonic_us(void);
