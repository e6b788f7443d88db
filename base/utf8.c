#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

/* The length of the character at `bytes`, or 0 if it is NUL or not UTF-8. */
static size_t decode(const unsigned char *bytes, size_t left, uint32_t *point)
{
    static const uint32_t LEAST_FOR_LENGTH[] = {0, 0, 0x80, 0x800, 0x10000};
    *point = bytes[0];
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > left)
        return 0;
    *point = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *point = *point << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = *point >= 0xD800 && *point <= 0xDFFF;
    return *point < LEAST_FOR_LENGTH[length] || *point > 0x10FFFF || surrogate ? 0 : length;
}

static size_t character_length(const unsigned char *bytes, size_t left)
{
    return decode(bytes, left, &(uint32_t){0});
}

static bool is_unseen(uint32_t point)
{
    static const uint16_t RANGES[][2] = {{0, 0x20},        {0x7F, 0xA0},     {0xAD, 0xAD},     {0x1680, 0x1680},
                                         {0x2000, 0x200F}, {0x2028, 0x202F}, {0x205F, 0x206F}, {0x3000, 0x3000},
                                         {0x3164, 0x3164}, {0xFEFF, 0xFEFF}};
    bool found = false;
    for (size_t i = 0; i < sizeof RANGES / sizeof *RANGES; i++)
        found |= point >= RANGES[i][0] && point <= RANGES[i][1];
    return found;
}

bool tl_is_blank(const char *text)
{
    uint32_t point;
    for (size_t left = strlen(text), step; left > 0; text += step, left -= step) {
        step = decode((const unsigned char *)text, left, &point);
        if (step == 0 || !is_unseen(point))
            return false;
    }
    return true;
}

bool tl_is_utf8(const char *text, size_t length)
{
    for (size_t at = 0, step = 0; at < length; at += step) {
        step = character_length((const unsigned char *)text + at, length - at);
        if (step == 0)
            return false;
    }
    return true;
}

bool tl_mend_text(const char *text, char *out, size_t size)
{
    static const char REPLACEMENT[] = "\xEF\xBF\xBD";
    enum { LONGEST_CHARACTER = 4 };
    bool replaced = false;
    while (*text != '\0') {
        /* A NUL ends the check of a character, so it reads nothing beyond the text. */
        size_t step = character_length((const unsigned char *)text, LONGEST_CHARACTER);
        size_t length = step > 0 ? step : sizeof REPLACEMENT - 1;
        if (length >= size)
            break;
        memcpy(out, step > 0 ? text : REPLACEMENT, length);
        replaced |= step == 0;
        text += step > 0 ? step : 1;
        out += length;
        size -= length;
    }
    *out = '\0';
    return replaced || *text != '\0';
}

void tl_make_printable(char *text)
{
    unsigned char *bytes = (unsigned char *)text;
    for (size_t left = strlen(text); left > 0;) {
        size_t step = character_length(bytes, left);
        if (step == 0 || tl_is_control((const char *)bytes)) {
            bytes[0] = '?';
            step = 1;
        }
        bytes += step;
        left -= step;
    }
}
