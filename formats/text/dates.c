#include "formats/text/dates.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "base/error.h"

enum { MOST_TEXT_BYTES = 127 };

bool tl_to_utc(struct tl_calendar *calendar, int64_t local_us, int64_t *utc_us, struct tl_error *error)
{
    const struct tl_zone *zone = calendar->zone;
    int64_t first = local_us - tl_zone_offset_us(zone, local_us - TL_DAY_US);
    int64_t second = local_us - tl_zone_offset_us(zone, local_us + TL_DAY_US);
    bool first_is_real = first + tl_zone_offset_us(zone, first) == local_us;
    bool second_is_real = second + tl_zone_offset_us(zone, second) == local_us;
    if (!first_is_real && !second_is_real)
        return tl_fail(error, TL_BAD_RECORD,
                       "%.19s never was in that zone, whose clocks jumped past it; check the zone",
                       tl_format_utc((struct tl_utc){local_us}).text);
    bool comes_twice = first_is_real && second_is_real && first != second;
    bool goes_back = first < calendar->latest_us - TL_DISORDER_US;
    calendar->is_unsure = comes_twice ? !goes_back : calendar->is_unsure;
    *utc_us = calendar->latest_us = first_is_real && !(comes_twice && goes_back) ? first : second;
    return true;
}

/* Spells a format with the directives that every strptime has, but for %f and %z, which are read here. */
static bool spell_format(const char *format, char *out, struct tl_error *error)
{
    static const char *const SPELLINGS[][2] = {{"F", "%Y-%m-%d"}, {"k", "%H"}, {"l", "%I"}, {"P", "%p"}, {":z", "%z"}};
    const char *end = out + MOST_TEXT_BYTES - strlen("%Y-%m-%d");
    for (*out = '\0'; *format != '\0' && out < end;) {
        if (*format++ != '%') {
            out = stpcpy(out, (char[]){format[-1], '\0'});
            continue;
        }
        format += strspn(format, "-_0EO");
        size_t known = 0;
        while (known < TL_COUNT(SPELLINGS) && strncmp(format, SPELLINGS[known][0], strlen(SPELLINGS[known][0])) != 0)
            known++;
        if (known == TL_COUNT(SPELLINGS) &&
            (*format == '\0' || strchr("%aAbBcCdDefhHIjmMnprRStTxXyYz", *format) == NULL))
            return tl_fail(
                error, TL_BAD_REQUEST,
                "time-format has %%%.1s, which is not read; for %%s use unit utc=s, for %%Z write the zone's "
                "letters and name it with zone, and otherwise spell the date with %%Y, %%m and %%d",
                format);
        out = stpcpy(out, known < TL_COUNT(SPELLINGS) ? SPELLINGS[known][1] : (char[]){'%', *format, '\0'});
        format += known < TL_COUNT(SPELLINGS) ? strlen(SPELLINGS[known][0]) : 1;
    }
    return *format == '\0' || tl_fail(error, TL_BAD_REQUEST, "time-format is too long; give at most 100 characters");
}

bool tl_check_time_format(const char *format, struct tl_error *error)
{
    return spell_format(format, (char[MOST_TEXT_BYTES + 1]){0}, error);
}

/* strptime's own %z takes no offset of one digit, and is missing from some libraries. */
static const char *scan_formatted(const char *text, char *format, struct tm *time, int64_t *offset_us)
{
    char *zone = strstr(format, "%z");
    if (zone == NULL)
        return strptime(text, format, time);
    *zone = '\0';
    text = strptime(text, format, time);
    size_t length = text != NULL ? (size_t)tl_min((int64_t)strlen(text), sizeof " +00:00" - 1) : 0;
    while (length > 0 && !tl_scan_zone((struct tl_slice){text, length}, offset_us))
        length--;
    return length > 0 ? strptime(text + length, zone + strlen("%z"), time) : NULL;
}

/* strptime takes no fraction, so one that follows the seconds is cut from the text, and any .%f from the format. */
static int64_t cut_fraction(char *text, char *format)
{
    char *seconds = strstr(format, "%S") != NULL ? strstr(format, "%S") : strstr(format, "%T");
    if (seconds == NULL)
        return 0;
    char *rest = seconds + 2;
    if (*rest != '\0' && strncmp(rest + 1, "%f", 2) == 0)
        memmove(rest, rest + 3, strlen(rest + 3) + 1);
    char kept = *rest;
    *rest = '\0';
    char *mark = strptime(text, format, &(struct tm){0});
    *rest = kept;
    int64_t us = 0;
    if (mark == NULL || (*mark != '.' && *mark != ',') || *mark == kept || !isdigit((unsigned char)mark[1]))
        return 0;
    size_t length = 1 + strspn(mark + 1, "0123456789");
    *mark = '.';
    tl_read_decimal((struct tl_slice){mark, length}, 6, &us, NULL);
    memmove(mark, mark + length, strlen(mark + length) + 1);
    return us;
}

bool tl_read_formatted_time(struct tl_slice text, const char *format, int64_t *us, struct tl_error *error)
{
    char own_text[MOST_TEXT_BYTES + 1];
    char own_format[MOST_TEXT_BYTES + 1];
    char spelled[96];
    struct tm time = {0};
    snprintf(own_text, sizeof own_text, "%.*s", (int)tl_min((int64_t)text.length, MOST_TEXT_BYTES), text.at);
    if (!spell_format(format, own_format, error))
        return false;
    int64_t offset_us = 0;
    int64_t fraction_us = cut_fraction(own_text, own_format);
    const char *rest = scan_formatted(own_text, own_format, &time, &offset_us);
    if (rest == NULL || *rest != '\0' || text.length > MOST_TEXT_BYTES)
        return tl_fail(error, TL_BAD_RECORD, "\"%.*s\" does not fit the time format \"%.48s\"; correct that",
                       TL_QUOTE(text), format);
    /* strptime takes 30 February, and our own reader does not. */
    snprintf(spelled, sizeof spelled, "%04d-%02d-%02dT%02d:%02d:%02dZ", time.tm_year + 1900, time.tm_mon + 1,
             time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
    if (!tl_read_utc(tl_slice_of(spelled), us, NULL))
        return tl_fail(
            error, TL_BAD_RECORD,
            "\"%.*s\" is not a real date by the time format \"%.48s\"; give one with a year, a month and a day",
            TL_QUOTE(text), format);
    *us += fraction_us - offset_us;
    return true;
}

bool tl_read_dotnet_ticks(struct tl_slice text, int64_t *us, struct tl_error *error)
{
    enum { DIGITS = 18, IN_SECONDS = 11 };
    static const int64_t SECONDS_BEFORE_1970 = 62135596800;
    int64_t seconds;
    /* As microseconds it would be out of range, so the seconds are read apart. */
    if (text.length != DIGITS || !tl_read_integer((struct tl_slice){text.at, IN_SECONDS}, &seconds, NULL) ||
        !isdigit((unsigned char)text.at[IN_SECONDS]) || seconds < SECONDS_BEFORE_1970 ||
        !tl_read_decimal((struct tl_slice){text.at + IN_SECONDS, DIGITS - IN_SECONDS}, -1, us, NULL) ||
        seconds >= 2 * SECONDS_BEFORE_1970)
        return tl_fail(error, TL_BAD_RECORD,
                       "\"%.*s\" is not a date in .NET ticks, which has 18 digits; check the unit", TL_QUOTE(text));
    *us += (seconds - SECONDS_BEFORE_1970) * TL_SECOND_US;
    return true;
}

/* A day's fraction is never exact. So it is taken for the second that it is nearest to, if its digits cannot tell the
 * two apart, and otherwise for the nearest millisecond, which is all that a spreadsheet keeps.
 */
bool tl_read_spreadsheet_date(struct tl_slice text, int64_t *us, struct tl_error *error)
{
    enum { DECIMALS = 11, DAYS_BEFORE_1970 = 25569 };
    int64_t value;
    if (!tl_read_decimal(text, DECIMALS, &value, NULL))
        return tl_fail(error, TL_BAD_RECORD, "\"%.*s\" is not a spreadsheet's date, such as 46082.84; check the unit",
                       TL_QUOTE(text));
    const char *point = memchr(text.at, '.', text.length);
    int64_t step_us = TL_DAY_US;
    for (const char *digit = point != NULL ? point + 1 : text.at + text.length; digit < text.at + text.length; digit++)
        step_us /= 10;
    int64_t exact_us = value * 864 / 1000 - DAYS_BEFORE_1970 * TL_DAY_US;
    int64_t second_us = tl_floor_div(exact_us + TL_SECOND_US / 2, TL_SECOND_US) * TL_SECOND_US;
    *us = llabs(exact_us - second_us) <= step_us / 2 ? second_us : tl_floor_div(exact_us + 500, 1000) * 1000;
    return true;
}
