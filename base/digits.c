#include "base/digits.h"

#include "base/error.h"

bool tl_accept_unsigned(struct tl_slice *text, struct tl_decimal *number)
{
    number->whole = tl_accept_digits(text);
    if (tl_accept_one_of(text, "."))
        number->fraction = tl_accept_digits(text);
    return number->whole.length + number->fraction.length > 0;
}

bool tl_scan_decimal(struct tl_slice text, struct tl_decimal *number)
{
    *number = (struct tl_decimal){.negative = tl_accept_sign(&text)};
    if (!tl_accept_unsigned(&text, number))
        return false;
    if (tl_accept_one_of(&text, "eE")) {
        bool negative = tl_accept_sign(&text);
        struct tl_slice digits = tl_accept_digits(&text);
        number->exponent = negative ? -tl_value_of_digits(digits) : tl_value_of_digits(digits);
        if (digits.length == 0)
            return false;
    }
    return text.length == 0;
}

/* Rounds digit by digit, so that no input is too long or too fine to be exact. */
int64_t tl_round_decimal(const struct tl_decimal *number, int power, bool *exact)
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
            value = tl_with_digit(value, digit);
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

bool tl_accept_seconds(struct tl_slice *text, bool negative, int64_t below, int64_t *us)
{
    struct tl_decimal number = {.negative = negative};
    bool exact;
    if (!tl_accept_unsigned(text, &number) || number.whole.length == 0 || tl_value_of_digits(number.whole) >= below)
        return false;
    *us = tl_round_decimal(&number, 6, &exact);
    return true;
}

bool tl_check_read_range(struct tl_slice text, int64_t value, struct tl_error *error)
{
    return tl_in_range(value) ||
           tl_fail(error, TL_BAD_RECORD,
                   "\"%.*s\" is out of range; frames and microseconds must lie within +-(2^53 - 1), so check the unit",
                   TL_QUOTE(text));
}

char *tl_put_digits(char *out, int64_t value, int width)
{
    int count = 0;
    for (uint64_t bound = 1; bound <= (uint64_t)value; bound *= 10)
        count++;
    return tl_put_last_digits(out, (uint64_t)value, count > width ? count : width);
}
