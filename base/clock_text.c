/* Reads and writes clock readings and lengths of time, such as "12:34.5". */
#include "base/time_text.h"

#include "base/array.h"
#include "base/digits.h"
#include "base/error.h"

static bool scan_clock(struct tl_slice text, int64_t *us)
{
    bool negative = tl_accept_sign(&text);
    struct tl_slice first = tl_accept_digits(&text);
    int64_t minutes = tl_min(tl_value_of_digits(first), TL_MAX_VALUE / TL_SECOND_US / 60 + 1);
    if (first.length == 0 || !tl_accept_one_of(&text, ":"))
        return false;
    if (memchr(text.at, ':', text.length) != NULL) {
        struct tl_slice second = tl_accept_digits(&text);
        if (second.length == 0 || tl_value_of_digits(second) >= 60 || !tl_accept_one_of(&text, ":"))
            return false;
        minutes = minutes * 60 + tl_value_of_digits(second);
    }
    if (!tl_accept_seconds(&text, negative, 60, us))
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
    bool negative = tl_accept_sign(&text);
    bool is_date = tl_accept_one_of(&text, "P"); /* Before its T, an M would be months. */
    size_t unit = 0;
    for (*us = 0; text.length > 0; unit++) {
        struct tl_decimal number = {.negative = negative};
        is_date &= !tl_accept_one_of(&text, "T");
        if (!tl_accept_unsigned(&text, &number))
            return false;
        size_t letters = 1U + (text.length > 1 && text.at[1] == 's');
        while (unit < TL_COUNT(UNITS) &&
               (text.length < letters || strlen(UNITS[unit].name) != letters || (*text.at | 0x20) != *UNITS[unit].name))
            unit++;
        if (unit == TL_COUNT(UNITS) || (is_date && unit > 0))
            return false;
        /* Whole seconds or more are read as seconds, and then multiplied. */
        int64_t times = tl_max(UNITS[unit].ms / 1000, 1);
        int64_t value = tl_round_decimal(&number, UNITS[unit].ms == 1 ? 3 : 6, &(bool){false});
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

/* pandas has "1 days 01:12:40" and Python "1 day, 1:12:40", where only the days may be negative. .NET has
 * "-1.01:12:40". */
static bool scan_with_days(struct tl_slice text, int64_t *us)
{
    bool negative = tl_accept_sign(&text);
    struct tl_slice digits = tl_accept_digits(&text);
    int64_t days_us = tl_min(tl_value_of_digits(digits), TL_MAX_VALUE / TL_DAY_US + 1) * TL_DAY_US;
    bool is_named = tl_accept(&text, " days") || tl_accept(&text, " day");
    *us = 0;
    if (digits.length == 0 || !(tl_accept_one_of(&text, ",.") || is_named))
        return false;
    if (is_named && tl_accept_one_of(&text, " "))
        tl_accept_one_of(&text, "+");
    const char *colon = memchr(text.at, ':', text.length);
    bool has_hours =
        colon != NULL && *text.at != '-' && memchr(colon + 1, ':', text.length - (size_t)(colon + 1 - text.at));
    if (!(is_named && text.length == 0) && !(has_hours && scan_clock(text, us) && *us < TL_DAY_US))
        return false;
    *us = !negative ? days_us + *us : is_named ? *us - days_us : -days_us - *us;
    return true;
}

bool tl_read_clock(struct tl_slice text, int64_t *us, struct tl_error *error)
{
    struct tl_decimal seconds;
    if (tl_scan_decimal(text, &seconds))
        return tl_read_decimal(text, 6, us, error);
    /* A spreadsheet also reads 12:34 as hours and minutes, so a time of day with no seconds is ambiguous. */
    if (scan_time_of_day(text, us))
        return *us == 0 || *us % (60 * TL_SECOND_US) != 0 ||
               tl_fail(error, TL_BAD_RECORD,
                       "\"%.*s\" is a time of day, which a spreadsheet makes of both h:mm:ss and m:ss; open the "
                       "original again with that column as text",
                       TL_QUOTE(text));
    if (!scan_clock(text, us) && !scan_length(text, us) && !scan_with_days(text, us))
        return tl_fail(
            error, TL_BAD_RECORD,
            "\"%.*s\" is not a time; write it like 12:34.5, 1:02:03, 90 or 1h2m3s, with only the first part over 59",
            TL_QUOTE(text));
    return tl_check_read_range(text, *us, error);
}

bool tl_parse_clock(const char *text, int64_t *us, struct tl_error *error)
{
    int64_t value;
    if (!tl_read_clock(tl_slice_of(text), &value, error))
        return false;
    *us = value;
    return true;
}

char *tl_put_clock(char *out, int64_t us, int decimals)
{
    uint64_t size = us < 0 ? 0 - (uint64_t)us : (uint64_t)us;
    int64_t seconds = (int64_t)(size / TL_SECOND_US);
    char *end = out + (us < 0);
    *out = '-';
    end = seconds < 3600 ? tl_put_digits(end, seconds / 60, 1)
                         : tl_put_after(tl_put_digits(end, seconds / 3600, 1), ':', seconds / 60 % 60, 2);
    end = tl_put_after(tl_put_after(end, ':', seconds % 60, 2), '.', (int64_t)(size % TL_SECOND_US), 6);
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
