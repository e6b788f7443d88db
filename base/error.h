/* Filling in errors. tl_fail and the inline functions give false, so that a caller can fail in one statement. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

#include "tickline/timeline.h"

#ifdef __MINGW32__
#define TL_PRINTF(format_at) __attribute__((format(__MINGW_PRINTF_FORMAT, format_at, (format_at) + 1)))
#else
#define TL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#endif

TL_PRINTF(3) void tl_error_set(struct tl_error *error, enum tl_code code, const char *format, ...);
TL_PRINTF(2) void tl_error_prefix(struct tl_error *error, const char *format, ...);

TL_PRINTF(2) void tl_error_suffix(struct tl_error *error, const char *format, ...);

/* Macros, so that compilers and analysers see the false. */
#define tl_fail(...) (tl_error_set(__VA_ARGS__), false)
/* Each layer adds its context in front: file, then line, then cause. */
#define tl_fail_within(...) (tl_error_prefix(__VA_ARGS__), false)
/* An upper layer may know of another remedy. */
#define tl_fail_after(...) (tl_error_suffix(__VA_ARGS__), false)

static inline bool tl_no_memory(struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "out of memory; free some and try again");
}

static inline bool tl_no_thread(struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "cannot start a thread; raise the limit on processes or memory");
}

/* Keeps the detail of an error from a lower layer, for which the caller knows a better code. */
static inline bool tl_fail_as(struct tl_error *error, enum tl_code code)
{
    if (error != NULL && error->code != TL_UNAVAILABLE)
        error->code = code;
    return false;
}

static inline bool tl_fail_at_line(struct tl_error *error, int64_t line)
{
    if (error == NULL || error->code == TL_UNAVAILABLE)
        return false;
    error->line = line;
    return tl_fail_within(error, "line %" PRId64, line);
}
