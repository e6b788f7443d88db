#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

const char *tl_code_name(enum tl_code code)
{
    static const char *const NAMES[] = {
        [TL_OK] = "ok",
        [TL_BAD_REQUEST] = "bad_request",
        [TL_BAD_RECORD] = "bad_record",
        [TL_MISSING_TIME] = "missing_time",
        [TL_EMPTY_BATCH] = "empty_batch",
        [TL_UNAUTHORIZED] = "unauthorized",
        [TL_NO_SUCH_MATCH] = "no_such_match",
        [TL_NOT_RECORDED] = "not_recorded",
        [TL_NO_SUCH_ROUTE] = "no_such_route",
        [TL_BAD_METHOD] = "bad_method",
        [TL_BAD_MEDIA_TYPE] = "bad_media_type",
        [TL_AMBIGUOUS] = "ambiguous",
        [TL_WRONG_SEQ] = "wrong_seq",
        [TL_STALE_EPOCH] = "stale_epoch",
        [TL_TIME_BACKWARDS] = "time_backwards",
        [TL_FRAME_BACKWARDS] = "frame_backwards",
        [TL_MATCH_ENDED] = "match_ended",
        [TL_TOO_LARGE] = "too_large",
        [TL_UNAVAILABLE] = "unavailable",
        [TL_BAD_FILE] = "bad_file",
        [TL_CONFLICT] = "conflict",
        [TL_FORBIDDEN] = "forbidden",
        [TL_NO_SUCH_VIDEO] = "no_such_video",
        [TL_NO_SUCH_CLIENT] = "no_such_client",
        [TL_PRECONDITION_FAILED] = "precondition_failed",
        [TL_MATCH_LIVE] = "match_live",
        [TL_WRONG_VERSION] = "wrong_version",
        [TL_NO_SUCH_SET] = "no_such_set",
    };
    return (size_t)code < sizeof NAMES / sizeof *NAMES ? NAMES[code] : "unknown";
}

void tl_error_set(struct tl_error *error, enum tl_code code, const char *format, ...)
{
    if (error == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->detail, sizeof error->detail, format, arguments);
    va_end(arguments);
    /* A detail quotes its input, and goes on to terminals, logs and JSON. */
    tl_make_printable(error->detail);
    error->code = code;
    error->line = 0;
}

void tl_error_prefix(struct tl_error *error, const char *format, ...)
{
    if (error == NULL)
        return;
    struct tl_error cause = *error;
    char context[sizeof error->detail / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    tl_error_set(error, cause.code, "%s: %s", context, cause.detail);
    error->line = cause.line;
}

void tl_error_suffix(struct tl_error *error, const char *format, ...)
{
    if (error == NULL)
        return;
    size_t length = strlen(error->detail);
    va_list values;
    va_start(values, format);
    vsnprintf(error->detail + length, sizeof error->detail - length, format, values);
    va_end(values);
    tl_make_printable(error->detail);
}
