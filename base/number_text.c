/* Reads whole numbers, decimals and rates. */
#include "base/time_text.h"

#include "base/digits.h"
#include "base/error.h"

static bool read_number(struct tl_slice text, int power, int64_t *value, bool *exact, struct tl_error *error)
{
    struct tl_decimal number;
    if (!tl_scan_decimal(text, &number))
        return tl_fail(error, TL_BAD_RECORD,
                       "\"%.*s\" is not a number; write it like 1234.5, with no unit or thousands separator",
                       TL_QUOTE(text));
    *value = tl_round_decimal(&number, power, exact);
    return tl_check_read_range(text, *value, error);
}

bool tl_read_decimal(struct tl_slice text, int power, int64_t *value, struct tl_error *error)
{
    bool exact;
    return read_number(text, power, value, &exact, error);
}

bool tl_check_ungrouped(struct tl_slice text, struct tl_error *error)
{
    struct tl_decimal number;
    bool may_be_grouped = text.length > 4 && text.at[text.length - 4] == '.' && tl_scan_decimal(text, &number) &&
                          number.fraction.length == 3 && number.whole.length <= 3 &&
                          tl_value_of_digits(number.whole) > 0;
    return !may_be_grouped ||
           tl_fail(error, TL_BAD_RECORD, "\"%.*s\" may have a thousands separator; write it as a plain whole number",
                   TL_QUOTE(text));
}

bool tl_read_integer(struct tl_slice text, int64_t *value, struct tl_error *error)
{
    struct tl_slice rest = text;
    if (tl_accept_digits(&rest).length > 0 && rest.length == 0) { /* Most are digits alone, and need no rounding. */
        *value = tl_value_of_digits(text);
        return tl_check_read_range(text, *value, error);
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
