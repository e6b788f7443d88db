/* Reads and writes numbers and times as text, exactly. The code is in number_text.c, clock_text.c and date_text.c,
 * which also have the public header's tl_parse_ and tl_format_ functions, and in digits.c. */
#pragma once

#include <string.h>

#include "tickline/timeline.h"

/* Text that need not end in a NUL. */
struct tl_slice {
    const char *at;
    size_t length;
};

static inline struct tl_slice tl_slice_of(const char *text)
{
    return (struct tl_slice){text, strlen(text)};
}

static inline bool tl_slices_equal(struct tl_slice a, struct tl_slice b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

static inline bool tl_slice_is(struct tl_slice slice, const char *text)
{
    return tl_slices_equal(slice, tl_slice_of(text));
}

/* If the text has this beginning, it passes over that. */
static inline bool tl_accept(struct tl_slice *text, const char *beginning)
{
    size_t length = strlen(beginning);
    if (text->length < length || memcmp(text->at, beginning, length) != 0)
        return false;
    *text = (struct tl_slice){text->at + length, text->length - length};
    return true;
}

/* The arguments for "%.*s" that quote the start of a slice in a message. */
#define TL_QUOTE(slice) (int)((slice).length < 48 ? (slice).length : 48), (slice).at

/* All of these fail with TL_BAD_RECORD, and give values within +-TL_MAX_VALUE. */

/* A decimal number times 10^`power`, to the nearest whole, halves toward +infinity. */
bool tl_read_decimal(struct tl_slice text, int power, int64_t *value, struct tl_error *error);
/* A whole number, also as "5.0". */
bool tl_read_integer(struct tl_slice text, int64_t *value, struct tl_error *error);
bool tl_read_clock(struct tl_slice text, int64_t *us, struct tl_error *error);
bool tl_read_utc(struct tl_slice text, int64_t *us, struct tl_error *error);
/* The same where the zone may be missing. The time is then given as if it were UTC. */
bool tl_read_date_time(struct tl_slice text, int64_t *us, bool *has_zone, struct tl_error *error);
/* A zone alone, such as "Z", "UTC", "+2", "+0200" or "+02:00". False if it is none. */
bool tl_scan_zone(struct tl_slice text, int64_t *offset_us);
/* A decimal number, or a fraction such as "30000/1001", in millionths. */
bool tl_read_rate(struct tl_slice text, int64_t *millionths, struct tl_error *error);
/* YYYY-MM-DD, as days since 1970-01-01. */
bool tl_read_day(struct tl_slice text, int64_t *day, struct tl_error *error);

/* A named argument that is a whole number in a range. It fails with TL_BAD_REQUEST, and does nothing for NULL. */
bool tl_read_bounded(const char *name, const char *text, int64_t least, int64_t most, int64_t *value,
                     struct tl_error *error);

/* For counts and the finest units, in which "12.000" more likely means 12,000 than 12. */
bool tl_check_ungrouped(struct tl_slice text, struct tl_error *error);

/* As stpcpy, but a compiler turns it into a few stores where the text is a literal. */
static inline char *tl_put_text(char *out, const char *text)
{
    size_t length = strlen(text);
    return (char *)memcpy(out, text, length + 1) + length;
}

/* Writes a value that is not negative, with zeros in front up to `width`, and gives the end. */
char *tl_put_digits(char *out, int64_t value, int width);
/* These write what tl_format_clock and tl_format_utc give, without its NUL, and give the end. They need room for a
 * `struct tl_text`. */
char *tl_put_clock(char *out, int64_t us, int decimals);
char *tl_put_utc(char *out, struct tl_utc utc);
/* As tl_put_digits, for any value but INT64_MIN, with its sign. */
static inline char *tl_put_integer(char *out, int64_t value)
{
    *out = '-';
    return tl_put_digits(out + (value < 0), value < 0 ? -value : value, 1);
}
