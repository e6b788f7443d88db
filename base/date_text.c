/* Reads and writes dates, time zones and UTC, such as "2026-03-01T23:50:00Z". */
#include "base/time_text.h"

#include <stdio.h>

#include "base/digits.h"
#include "base/error.h"

/* The calendar repeats every 400 years. Counting from March puts the leap day last. */
enum { DAYS_IN_4_YEARS = 1461, DAYS_IN_400_YEARS = 146097, DAYS_FROM_MARCH_0000_TO_1970 = 719468 };

struct date {
    int64_t year, month, day;
};

static int64_t days_before_march_of(int64_t year)
{
    return year * 365 + tl_floor_div(year, 4) - tl_floor_div(year, 100) + tl_floor_div(year, 400);
}

/* From March on, month lengths repeat 31, 30, 31, 30, 31: 153 days in every five. */
static int64_t days_before_month(int64_t months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

static int64_t day_of(struct date date)
{
    return days_before_march_of(date.year - (date.month <= 2)) + days_before_month((date.month + 9) % 12) + date.day -
           1 - DAYS_FROM_MARCH_0000_TO_1970;
}

/* A century lasts a quarter of the 400 years, and a year a quarter of four. Counted in quarter days, both divide
 * evenly. */
static struct date date_of(int64_t day)
{
    int64_t quarters = (day + DAYS_FROM_MARCH_0000_TO_1970) * 4 + 3;
    int64_t century = tl_floor_div(quarters, DAYS_IN_400_YEARS);
    unsigned in_century = (unsigned)(quarters - century * DAYS_IN_400_YEARS) | 3;
    int64_t year = century * 100 + in_century / DAYS_IN_4_YEARS;
    day = in_century % DAYS_IN_4_YEARS / 4;
    int64_t month = (5 * day + 2) / 153;
    return (struct date){year + (month >= 10), (month + 2) % 12 + 1, day - days_before_month(month) + 1};
}

static bool accept_fixed(struct tl_slice *text, size_t width, int64_t most, int64_t *value)
{
    struct tl_slice digits = tl_accept_digits(text);
    *value = tl_value_of_digits(digits);
    return digits.length == width && *value <= most;
}

static bool accept_date(struct tl_slice *text, int64_t *day)
{
    struct date date;
    if (!accept_fixed(text, 4, 9999, &date.year) || !tl_accept_one_of(text, "-") ||
        !accept_fixed(text, 2, 12, &date.month) || !tl_accept_one_of(text, "-") ||
        !accept_fixed(text, 2, 31, &date.day))
        return false;
    *day = day_of(date);
    return date_of(*day).month == date.month;
}

static bool accept_hour_and_minute(struct tl_slice *text, int64_t *us)
{
    int64_t hour;
    int64_t minute;
    if (!accept_fixed(text, 2, 23, &hour) || !tl_accept_one_of(text, ":") || !accept_fixed(text, 2, 59, &minute))
        return false;
    *us = (hour * 60 + minute) * 60 * TL_SECOND_US;
    return true;
}

/* Gives the text as it is, unless it begins in ISO 8601's basic form, 20260301T201000. That is spelled out in `buffer`.
 */
static struct tl_slice spelled_out(struct tl_slice text, char *buffer, size_t size)
{
    enum { BASIC = sizeof "20260301T201000" - 1 };
    struct tl_slice rest = text;
    if (tl_accept_digits(&rest).length != 8 || !tl_accept_one_of(&rest, "Tt") || tl_accept_digits(&rest).length != 6 ||
        text.length + 5 > size)
        return text;
    const char *at = text.at;
    snprintf(buffer, size, "%.4s-%.2s-%.2sT%.2s:%.2s:%.2s", at, at + 4, at + 6, at + 9, at + 11, at + 13);
    memcpy(buffer + BASIC + 4, rest.at, rest.length);
    return (struct tl_slice){buffer, text.length + 4};
}

static bool accept_local_time(struct tl_slice *text, int64_t *us)
{
    int64_t day;
    int64_t minute_us;
    if (!accept_date(text, &day) || !tl_accept_one_of(text, "Tt ") || !accept_hour_and_minute(text, &minute_us) ||
        !tl_accept_one_of(text, ":"))
        return false;
    struct tl_slice ahead = *text;
    if (tl_accept_digits(&ahead).length != 2 || !tl_accept_seconds(text, false, 61, us))
        return false;
    *us += day * TL_DAY_US + minute_us;
    return true;
}

bool tl_scan_zone(struct tl_slice text, int64_t *offset_us)
{
    tl_accept_one_of(&text, " ");
    *offset_us = 0;
    if (tl_slice_is(text, "UTC") || tl_slice_is(text, "GMT") || tl_slice_is(text, "Z") || tl_slice_is(text, "z"))
        return true;
    bool behind = tl_accept_one_of(&text, "-");
    if (!behind && !tl_accept_one_of(&text, "+"))
        return false;
    struct tl_slice digits = tl_accept_digits(&text);
    int64_t hhmm = tl_value_of_digits(digits) * (digits.length <= 2 ? 100 : 1);
    int64_t minutes = 0;
    if (digits.length == 1 || digits.length == 2 ? tl_accept_one_of(&text, ":") && !accept_fixed(&text, 2, 59, &minutes)
                                                 : digits.length != 4)
        return false;
    *offset_us = (behind ? -1 : 1) * (hhmm / 100 * 60 + hhmm % 100 + minutes) * 60 * TL_SECOND_US;
    return text.length == 0 && hhmm / 100 <= 23 && hhmm % 100 <= 59;
}

bool tl_read_date_time(struct tl_slice text, int64_t *us, bool *has_zone, struct tl_error *error)
{
    char buffer[64];
    struct tl_slice rest = spelled_out(text, buffer, sizeof buffer);
    int64_t offset_us = 0;
    if (!accept_local_time(&rest, us))
        return tl_fail(error, TL_BAD_RECORD,
                       "\"%.*s\" is not a real date and time in RFC 3339; write it like 2026-03-01T23:50:00Z, or give "
                       "Unix time as utc_s or utc_ms",
                       TL_QUOTE(text));
    *has_zone = rest.length > 0;
    if (*has_zone && !tl_scan_zone(rest, &offset_us))
        return tl_fail(error, TL_BAD_RECORD, "\"%.*s\" has no valid time zone; end it with Z or an offset like +02:00",
                       TL_QUOTE(text));
    *us -= offset_us;
    return tl_check_read_range(text, *us, error);
}

bool tl_read_utc(struct tl_slice text, int64_t *us, struct tl_error *error)
{
    bool has_zone;
    return tl_read_date_time(text, us, &has_zone, error) &&
           (has_zone || tl_fail(error, TL_BAD_RECORD,
                                "\"%.*s\" has no time zone; end it with Z or an offset like +02:00", TL_QUOTE(text)));
}

bool tl_read_day(struct tl_slice text, int64_t *day, struct tl_error *error)
{
    struct tl_slice rest = text;
    return (accept_date(&rest, day) && rest.length == 0) ||
           tl_fail(error, TL_BAD_RECORD, "\"%.*s\" is not a real date; write it like 2026-03-01", TL_QUOTE(text));
}

bool tl_parse_utc(const char *text, struct tl_utc *utc, struct tl_error *error)
{
    int64_t value;
    if (!tl_read_utc(tl_slice_of(text), &value, error))
        return false;
    utc->us = value;
    return true;
}

static char *put_day(char *out, int64_t day)
{
    struct date date = date_of(tl_max(INT32_MIN, tl_min(day, INT32_MAX)));
    *out = '-';
    out = date.year < 0 ? tl_put_digits(out + 1, -date.year, 3) : tl_put_digits(out, date.year, 4);
    return tl_put_after(tl_put_after(out, '-', date.month, 2), '-', date.day, 2);
}

struct tl_text tl_format_day(int64_t day)
{
    struct tl_text out = {0};
    put_day(out.text, day);
    return out;
}

char *tl_put_utc(char *out, struct tl_utc utc)
{
    int64_t us = (utc.us % TL_DAY_US + TL_DAY_US) % TL_DAY_US;
    int64_t seconds = us / TL_SECOND_US;
    char *end = tl_put_after(put_day(out, tl_floor_div(utc.us, TL_DAY_US)), 'T', seconds / 3600, 2);
    end = tl_put_after(tl_put_after(end, ':', seconds / 60 % 60, 2), ':', seconds % 60, 2);
    end = tl_put_after(end, '.', us % TL_SECOND_US, 6);
    *end = 'Z';
    return end + 1;
}

struct tl_text tl_format_utc(struct tl_utc utc)
{
    struct tl_text out = {0};
    tl_put_utc(out.text, utc);
    return out;
}
