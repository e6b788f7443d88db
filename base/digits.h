/* The steps that number_text.c, clock_text.c and date_text.c share. Other code uses time_text.h.
 *
 * A function called "accept" reads from the front of the text, and moves the text past what it has read. One called
 * "scan" must match the whole text.
 */
#pragma once

#include "base/arithmetic.h"
#include "base/time_text.h"

struct tl_decimal {
    bool negative;
    struct tl_slice whole, fraction;
    int64_t exponent;
};

static inline bool tl_accept_one_of(struct tl_slice *text, const char *one_of)
{
    for (; text->length > 0 && *one_of != '\0'; one_of++) {
        if (*text->at == *one_of) {
            *text = (struct tl_slice){text->at + 1, text->length - 1};
            return true;
        }
    }
    return false;
}

/* Passes over any sign, and gives whether it was a minus. */
static inline bool tl_accept_sign(struct tl_slice *text)
{
    return !tl_accept_one_of(text, "+") && tl_accept_one_of(text, "-");
}

static inline struct tl_slice tl_accept_digits(struct tl_slice *text)
{
    size_t count = 0;
    while (count < text->length && text->at[count] >= '0' && text->at[count] <= '9')
        count++;
    struct tl_slice digits = {text->at, count};
    *text = (struct tl_slice){text->at + count, text->length - count};
    return digits;
}

/* A value stops growing once it is out of range, so no number of digits can overflow it. */
static inline int64_t tl_with_digit(int64_t value, int digit)
{
    return value > TL_MAX_VALUE ? value : value * 10 + digit;
}

static inline int64_t tl_value_of_digits(struct tl_slice digits)
{
    int64_t value = 0;
    for (size_t i = 0; i < digits.length; i++)
        value = tl_with_digit(value, digits.at[i] - '0');
    return value;
}

bool tl_accept_unsigned(struct tl_slice *text, struct tl_decimal *number);
/* Seconds with an optional fraction, in microseconds. `negative` only steers the rounding. */
bool tl_accept_seconds(struct tl_slice *text, bool negative, int64_t below, int64_t *us);
bool tl_scan_decimal(struct tl_slice text, struct tl_decimal *number);
/* The number times 10^`power`, to the nearest whole. The result may be out of range. */
int64_t tl_round_decimal(const struct tl_decimal *number, int power, bool *exact);
/* Fails, quoting the text, unless the value that was read from it lies within +-TL_MAX_VALUE. */
bool tl_check_read_range(struct tl_slice text, int64_t value, struct tl_error *error);

/* Writes the value's last digits, two at a time and from the end, since answers are mostly digits. */
static inline char *tl_put_last_digits(char *out, uint64_t value, int count)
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

/* Writes a separator, and then a value of at most `count` digits, with zeros in front. */
static inline char *tl_put_after(char *out, char sign, int64_t value, int count)
{
    *out = sign;
    return tl_put_last_digits(out + 1, (uint64_t)value, count);
}
