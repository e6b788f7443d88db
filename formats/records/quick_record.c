#include "formats/records/quick_record.h"

#include "formats/text/input.h"

enum { MOST_DIGITS = 15 }; /* So that every number is in range. */

static void skip(struct tl_slice *text, size_t length)
{
    *text = (struct tl_slice){text->at + length, text->length - length};
}

static void skip_spaces(struct tl_slice *text)
{
    while (text->length > 0 && *text->at == ' ')
        skip(text, 1);
}

static inline bool accept(struct tl_slice *text, const char *token)
{
    skip_spaces(text);
    return tl_accept(text, token);
}

static bool accept_number(struct tl_slice *text, int64_t *value)
{
    size_t digits = 0;
    int64_t sum = 0;
    skip_spaces(text);
    for (; digits < text->length && digits < MOST_DIGITS && text->at[digits] >= '0' && text->at[digits] <= '9';
         digits++)
        sum = sum * 10 + (text->at[digits] - '0');
    bool ok = digits == 1 || (digits > 1 && *text->at != '0');
    skip(text, digits);
    *value = sum;
    return ok;
}

bool tl_scan_quick_record(struct tl_slice text, struct tl_quick_record *record)
{
    struct tl_slice rest = {text.at, text.length < TL_MAX_JSON_RECORD ? text.length : TL_MAX_JSON_RECORD};
    if (!accept(&rest, "{") || !accept(&rest, "\"frame\":") || !accept_number(&rest, &record->frame) ||
        !accept(&rest, ",") || !accept(&rest, "\"session_us\":"))
        return false;
    bool has_array = accept(&rest, "[");
    record->times = rest;
    do {
        if (!accept_number(&rest, &(int64_t){0}))
            return false;
    } while (has_array && accept(&rest, ","));
    if ((has_array && !accept(&rest, "]")) || !accept(&rest, "}"))
        return false;
    record->length = (size_t)(rest.at - text.at);
    return true;
}

bool tl_next_quick_time(struct tl_quick_record *record, int64_t *session_us)
{
    accept(&record->times, ",");
    return accept_number(&record->times, session_us);
}
