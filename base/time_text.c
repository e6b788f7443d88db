#include "base/time_text.h"

#include <stdio.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "base/error.h"

/* The calendar repeats every 400 years. Counting from March puts the leap day last. */
enum { DAYS_IN_4_YEARS = 1461, DAYS_IN_400_YEARS = 146097, DAYS_FROM_MARCH_0000_TO_1970 = 719468 };

struct date {
    int64_t year, month, day;
};

struct decimal {
    bool negative;
    struct tl_slice whole, fraction;
    int64_t exponent;
};

static bool accept(struct tl_slice *text, const char *one_of)
{
    for (; text->length > 0 && *one_of != '\0'; one_of++) {
        if (*text->at == *one_of) {
            *text = (struct tl_slice){text->at + 1, text->length - 1};
            return true;
        }
    }
    return false;
}

static bool accept_sign(struct tl_slice *text)
{
    return !accept(text, "+") && accept(text, "-");
}

static struct tl_slice accept_digits(struct tl_slice *text)
{
    size_t count = 0;
    while (count < text->length && text->at[count] >= '0' && text->at[count] <= '9')
        count++;
    struct tl_slice digits = {text->at, count};
    *text = (struct tl_slice){text->at + count, text->length - count};
    return digits;
}

static int64_t with_digit(int64_t value, int digit)
{
    return value > TL_MAX_VALUE ? value : value * 10 + digit;
}

static int64_t value_of(struct tl_slice digits)
{
    int64_t value = 0;
    for (size_t i = 0; i < digits.length; i++)
        value = with_digit(value, digits.at[i] - '0');
    return value;
}

static bool accept_unsigned(struct tl_slice *text, struct decimal *number)
{
    number->whole = accept_digits(text);
    if (accept(text, "."))
        number->fraction = accept_digits(text);
    return number->whole.length + number->fraction.length > 0;
}

static bool scan_decimal(struct tl_slice text, struct decimal *number)
{
    *number = (struct decimal){.negative = accept_sign(&text)};
    if (!accept_unsigned(&text, number))
        return false;
    if (accept(&text, "eE")) {
        bool negative = accept_sign(&text);
        struct tl_slice digits = accept_digits(&text);
        number->exponent = negative ? -value_of(digits) : value_of(digits);
        if (digits.length == 0)
            return false;
    }
    return text.length == 0;
}

/* Rounds digit by digit, so that no input is too long or too fine to be exact. */
static int64_t rounded(const struct decimal *number, int power, bool *exact)
{
    int64_t whole = (int64_t)number->whole.length;
    int64_t count = whole + (int64_t)number->fraction.length;
    int64_t kept = whole + number->exponent + power;
    int64_t value = 0;
    int first_dropped = 0;
    bool more_dropped = false;
    for (int64_t i = 0; i < count; i++) {
        int digit = (i < whole ? number->whole.at[i] : number->fraction.at[i - whole]) - '0';
        if (i < kept)
            value = with_digit(value, digit);
        else if (i == kept)
            first_dropped = digit;
        else
            more_dropped |= digit != 0;
    }
    for (int64_t i = count; i < kept && value != 0 && value <= TL_MAX_VALUE; i++)
        value *= 10;
    *exact = first_dropped == 0 && !more_dropped;
    value += first_dropped > 5 || (first_dropped == 5 && (more_dropped || !number->negative));
    return number->negative ? -value : value;
}

static bool check_range(struct tl_slice text, int64_t value, struct tl_error *error)
{
    return tl_in_range(value) ||
           tl_fail(error, TL_BAD_RECORD,
                   "\"%.*s\" is out of range; frames and microseconds must lie within +-(2^53 - 1), so check the unit",
                   TL_QUOTE(text));
}

static bool read_number(struct tl_slice text, int power, int64_t *value, bool *exact, struct tl_error *error)
{
    struct decimal number;
    if (!scan_decimal(text, &number))
        return tl_fail(error, TL_BAD_RECORD,
                       "\"%.*s\" is not a number; write it like 1234.5, with no unit or thousands separator",
                       TL_QUOTE(text));
    *value = rounded(&number, power, exact);
    return check_range(text, *value, error);
}

bool tl_read_decimal(struct tl_slice text, int power, int64_t *value, struct tl_error *error)
{
    bool exact;
    return read_number(text, power, value, &exact, error);
}

bool tl_check_ungrouped(struct tl_slice text, struct tl_error *error)
{
    struct decimal number;
    bool may_be_grouped = text.length > 4 && text.at[text.length - 4] == '.' && scan_decimal(text, &number) &&
                          number.fraction.length == 3 && number.whole.length <= 3 && value_of(number.whole) > 0;
    return !may_be_grouped ||
           tl_fail(error, TL_BAD_RECORD, "\"%.*s\" may have a thousands separator; write it as a plain whole number",
                   TL_QUOTE(text));
}

bool tl_read_integer(struct tl_slice text, int64_t *value, struct tl_error *error)
{
    struct tl_slice rest = text;
    if (accept_digits(&rest).length > 0 && rest.length == 0) { /* Most are digits alone, and need no rounding. */
        *value = value_of(text);
        return check_range(text, *value, error);
    }
    bool exact;
    return read_number(text, 0, value, &exact, error) &&
           (exact || tl_fail(error, TL_BAD_RECORD, "\"%.*s\" has a fraction; give a whole number", TL_QUOTE(text)));
}

bool tl_read_rate(struct tl_slice text, int64_t *millionths, struct tl_error *error)
{
    const char *slash = text.length > 0 ? memchr(text.at, '/', text.length) : NULL;
    if (slash == NULL)
        return tl_read_decimal(text, 6, millionths, error);
    size_t length = (size_t)(slash - text.at);
    int64_t above;
    int64_t below;
    if (!tl_read_decimal((struct tl_slice){text.at, length}, 6, &above, NULL) ||
        !tl_read_integer((struct tl_slice){slash + 1, text.length - length - 1}, &below, NULL) || below <= 0)
        return tl_fail(error, TL_BAD_RECORD, "\"%.*s\" is not a rate; write it like 64 or 30000/1001", TL_QUOTE(text));
    *millionths = (above + below / 2) / below;
    return true;
}

bool tl_read_bounded(const char *name, const char *text, int64_t least, int64_t most, int64_t *value,
                     struct tl_error *error)
{
    return text == NULL || (tl_read_integer(tl_slice_of(text), value, NULL) && *value >= least && *value <= most) ||
           tl_fail(error, TL_BAD_REQUEST, "%s is \"%.48s\"; give a whole number from %" PRId64 " to %" PRId64, name,
                   text, least, most);
}

/* Seconds with an optional fraction, in microseconds. `negative` only steers the rounding. */
static bool accept_seconds(struct tl_slice *text, bool negative, int64_t below, int64_t *us)
{
    struct decimal number = {.negative = negative};
    bool exact;
    if (!accept_unsigned(text, &number) || number.whole.length == 0 || value_of(number.whole) >= below)
        return false;
    *us = rounded(&number, 6, &exact);
    return true;
}

static bool scan_clock(struct tl_slice text, int64_t *us)
{
    bool negative = accept_sign(&text);
    struct tl_slice first = accept_digits(&text);
    int64_t minutes = tl_min(value_of(first), TL_MAX_VALUE / TL_SECOND_US / 60 + 1);
    if (first.length == 0 || !accept(&text, ":"))
        return false;
    if (memchr(text.at, ':', text.length) != NULL) {
        struct tl_slice second = accept_digits(&text);
        if (second.length == 0 || value_of(second) >= 60 || !accept(&text, ":"))
            return false;
        minutes = minutes * 60 + value_of(second);
    }
    if (!accept_seconds(&text, negative, 60, us))
        return false;
    *us += (negative ? -minutes : minutes) * 60 * TL_SECOND_US;
    return text.length == 0;
}

/* A length with units, from the largest down: "1h2m3.5s" and "250ms", or in ISO 8601 "PT10M0S" and "P1DT2H". */
static bool scan_length(struct tl_slice text, int64_t *us)
{
    static const struct {
        const char *name;
        int64_t ms;
    } UNITS[] = {{"d", 86400000}, {"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}};
    bool negative = accept_sign(&text);
    bool is_date = accept(&text, "P"); /* Before its T, an M would be months. */
    size_t unit = 0;
    for (*us = 0; text.length > 0; unit++) {
        struct decimal number = {.negative = negative};
        is_date &= !accept(&text, "T");
        if (!accept_unsigned(&text, &number))
            return false;
        size_t letters = 1U + (text.length > 1 && text.at[1] == 's');
        while (unit < TL_COUNT(UNITS) &&
               (text.length < letters || strlen(UNITS[unit].name) != letters || (*text.at | 0x20) != *UNITS[unit].name))
            unit++;
        if (unit == TL_COUNT(UNITS) || (is_date && unit > 0))
            return false;
        /* Whole seconds or more are read as seconds, and then multiplied. */
        int64_t times = tl_max(UNITS[unit].ms / 1000, 1);
        int64_t value = rounded(&number, UNITS[unit].ms == 1 ? 3 : 6, &(bool){false});
        *us += tl_max(-TL_MAX_VALUE / times - 1, tl_min(value, TL_MAX_VALUE / times + 1)) * times;
        text = (struct tl_slice){text.at + letters, text.length - letters};
    }
    return unit > 0;
}

/* A spreadsheet saves the length 0:13:30 as the time of day "12:13:30 AM". */
static bool scan_time_of_day(struct tl_slice text, int64_t *us)
{
    static const int64_t HOUR_US = 3600 * TL_SECOND_US;
    if (text.length < sizeof "1:00:00 AM" - 1)
        return false;
    struct tl_slice half = {text.at + text.length - 3, 3};
    if (!(tl_slice_is(half, " AM") || tl_slice_is(half, " PM")) ||
        !scan_clock((struct tl_slice){text.at, text.length - half.length}, us) || *us < HOUR_US || *us >= 13 * HOUR_US)
        return false;
    *us = *us % (12 * HOUR_US) + (half.at[1] == 'P' ? 12 * HOUR_US : 0);
    return true;
}

bool tl_read_clock(struct tl_slice text, int64_t *us, struct tl_error *error)
{
    struct decimal seconds;
    if (scan_decimal(text, &seconds))
        return tl_read_decimal(text, 6, us, error);
    /* A spreadsheet also reads 12:34 as hours and minutes, so a time of day with no seconds is ambiguous. */
    if (scan_time_of_day(text, us))
        return *us == 0 || *us % (60 * TL_SECOND_US) != 0 ||
               tl_fail(error, TL_BAD_RECORD,
                       "\"%.*s\" is a time of day, which a spreadsheet makes of both h:mm:ss and m:ss; open the "
                       "original again with that column as text",
                       TL_QUOTE(text));
    if (!scan_clock(text, us) && !scan_length(text, us))
        return tl_fail(
            error, TL_BAD_RECORD,
            "\"%.*s\" is not a time; write it like 12:34.5, 1:02:03, 90 or 1h2m3s, with only the first part over 59",
            TL_QUOTE(text));
    return check_range(text, *us, error);
}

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
    struct tl_slice digits = accept_digits(text);
    *value = value_of(digits);
    return digits.length == width && *value <= most;
}

static bool accept_date(struct tl_slice *text, int64_t *day)
{
    struct date date;
    if (!accept_fixed(text, 4, 9999, &date.year) || !accept(text, "-") || !accept_fixed(text, 2, 12, &date.month) ||
        !accept(text, "-") || !accept_fixed(text, 2, 31, &date.day))
        return false;
    *day = day_of(date);
    return date_of(*day).month == date.month;
}

static bool accept_hour_and_minute(struct tl_slice *text, int64_t *us)
{
    int64_t hour;
    int64_t minute;
    if (!accept_fixed(text, 2, 23, &hour) || !accept(text, ":") || !accept_fixed(text, 2, 59, &minute))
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
    if (accept_digits(&rest).length != 8 || !accept(&rest, "Tt") || accept_digits(&rest).length != 6 ||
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
    if (!accept_date(text, &day) || !accept(text, "Tt ") || !accept_hour_and_minute(text, &minute_us) ||
        !accept(text, ":"))
        return false;
    struct tl_slice ahead = *text;
    if (accept_digits(&ahead).length != 2 || !accept_seconds(text, false, 61, us))
        return false;
    *us += day * TL_DAY_US + minute_us;
    return true;
}

bool tl_scan_zone(struct tl_slice text, int64_t *offset_us)
{
    accept(&text, " ");
    *offset_us = 0;
    if (tl_slice_is(text, "UTC") || tl_slice_is(text, "GMT") || tl_slice_is(text, "Z") || tl_slice_is(text, "z"))
        return true;
    bool behind = accept(&text, "-");
    if (!behind && !accept(&text, "+"))
        return false;
    struct tl_slice digits = accept_digits(&text);
    int64_t hhmm = value_of(digits) * (digits.length == 2 ? 100 : 1);
    int64_t minutes = 0;
    if (digits.length == 2 ? accept(&text, ":") && !accept_fixed(&text, 2, 59, &minutes) : digits.length != 4)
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
    return check_range(text, *us, error);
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

bool tl_parse_clock(const char *text, int64_t *us, struct tl_error *error)
{
    int64_t value;
    if (!tl_read_clock(tl_slice_of(text), &value, error))
        return false;
    *us = value;
    return true;
}

bool tl_parse_utc(const char *text, struct tl_utc *utc, struct tl_error *error)
{
    int64_t value;
    if (!tl_read_utc(tl_slice_of(text), &value, error))
        return false;
    utc->us = value;
    return true;
}

/* Writes the value's last digits, two at a time and from the end, since answers are mostly digits. */
static inline char *put_exactly(char *out, uint64_t value, int count)
{
#define TENS(tens) tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
    static const char PAIRS[] =
        TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5") TENS("6") TENS("7") TENS("8") TENS("9");
    int left = count;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(out + left - 2, PAIRS + value % 100 * 2, 2);
    if (left > 0)
        *out = (char)('0' + value % 10);
    return out + count;
}

char *tl_put_digits(char *out, int64_t value, int width)
{
    int count = 0;
    for (uint64_t bound = 1; bound <= (uint64_t)value; bound *= 10)
        count++;
    return put_exactly(out, (uint64_t)value, count > width ? count : width);
}

/* The value has at most `count` digits. */
static inline char *put_after(char *out, char sign, int64_t value, int count)
{
    *out = sign;
    return put_exactly(out + 1, (uint64_t)value, count);
}

char *tl_put_clock(char *out, int64_t us, int decimals)
{
    uint64_t size = us < 0 ? 0 - (uint64_t)us : (uint64_t)us;
    int64_t seconds = (int64_t)(size / TL_SECOND_US);
    char *end = out + (us < 0);
    *out = '-';
    end = seconds < 3600 ? tl_put_digits(end, seconds / 60, 1)
                         : put_after(tl_put_digits(end, seconds / 3600, 1), ':', seconds / 60 % 60, 2);
    end = put_after(put_after(end, ':', seconds % 60, 2), '.', (int64_t)(size % TL_SECOND_US), 6);
    end -= 6 - tl_max(0, tl_min(decimals, 6));
    while (end[-1] == '0')
        end--;
    return end - (end[-1] == '.');
}

struct tl_text tl_format_clock(int64_t us, int decimals)
{
    struct tl_text out;
    *tl_put_clock(out.text, us, decimals) = '\0';
    return out;
}

static char *put_day(char *out, int64_t day)
{
    struct date date = date_of(tl_max(INT32_MIN, tl_min(day, INT32_MAX)));
    *out = '-';
    out = date.year < 0 ? tl_put_digits(out + 1, -date.year, 3) : tl_put_digits(out, date.year, 4);
    return put_after(put_after(out, '-', date.month, 2), '-', date.day, 2);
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
    char *end = put_after(put_day(out, tl_floor_div(utc.us, TL_DAY_US)), 'T', seconds / 3600, 2);
    end = put_after(put_after(end, ':', seconds / 60 % 60, 2), ':', seconds % 60, 2);
    end = put_after(end, '.', us % TL_SECOND_US, 6);
    *end = 'Z';
    return end + 1;
}

struct tl_text tl_format_utc(struct tl_utc utc)
{
    struct tl_text out = {0};
    tl_put_utc(out.text, utc);
    return out;
}
