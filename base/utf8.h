#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the bytes are UTF-8 without a NUL. */
bool tl_is_utf8(const char *text, size_t length);

/* Whether UTF-8 text begins with a control character. Those from U+0080 take two bytes, and terminals obey them too. */
static inline bool tl_is_control(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return bytes[0] < 0x20 || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0);
}

/* Whether UTF-8 text has nothing to see: only spaces of any width, and control characters. */
bool tl_is_blank(const char *text);

/* Copies as many whole characters as fit in `size` bytes with their NUL, with U+FFFD for each byte that is not UTF-8.
 * Gives whether the copy differs.
 */
bool tl_mend_text(const char *text, char *out, size_t size);
/* Replaces control characters and bytes that are not UTF-8 with '?'. */
void tl_make_printable(char *text);
