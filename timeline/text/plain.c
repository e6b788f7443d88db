#include "timeline/text/plain.h"

#include "timeline/text/answers.h"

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
    size_t length = strlen(token);
    skip_spaces(text);
    bool found = text->length >= length && memcmp(text->at, token, length) == 0;
    skip(text, found ? length : 0);
    return found;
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

bool tl_scan_plain_record(struct tl_slice text, struct tl_plain_record *record)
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

bool tl_next_plain_time(struct tl_plain_record *record, int64_t *session_us)
{
    accept(&record->times, ",");
    return accept_number(&record->times, session_us);
}

static char *put_number(char *out, int64_t value)
{
    if (value == TL_UNKNOWN)
        return stpcpy(out, "null");
    if (value < 0)
        *out++ = '-';
    return tl_put_digits(out, value < 0 ? -value : value, 1);
}

bool tl_write_position(const struct tl_position *position, tl_bytes *out)
{
    char text[512];
    char *end = put_number(stpcpy(text, "{\"epoch\":"), position->instant.epoch);
    end = put_number(stpcpy(end, ",\"session_us\":"), position->instant.session.us);
    end = put_number(stpcpy(end, ",\"frame\":"), position->frame);
    end = put_number(stpcpy(end, ",\"match_us\":"), position->match.us);
    end = put_number(stpcpy(end, ",\"logic_us\":"), position->logic.us);
    end = position->utc.us == TL_UNKNOWN
              ? stpcpy(end, ",\"utc\":null")
              : stpcpy(stpcpy(stpcpy(end, ",\"utc\":\""), tl_format_utc(position->utc).text), "\"");
    end = stpcpy(stpcpy(end, ",\"phase\":\""), tl_phase_name(position->phase));
    end = stpcpy(stpcpy(end, "\",\"paused\":"), position->paused ? "true" : "false");
    end = stpcpy(stpcpy(end, ",\"superseded\":"), position->superseded ? "true" : "false");
    end = put_number(stpcpy(end, ",\"recorded_frame\":"), position->recorded_frame);
    end = put_number(stpcpy(end, ",\"next_frame\":"), position->next_frame);
    end = stpcpy(put_number(stpcpy(end, ",\"recorded_us\":"), position->recorded_us), "}");
    return TL_APPEND(*out, text, (size_t)(end - text));
}
