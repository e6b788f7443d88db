/* Numbers as bytes: little endian and LEB128 (docs/format.md). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TL_VARINT_MAX = 10 };

/* Maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ... Unsigned on both sides, so that differences may wrap. */
static inline uint64_t tl_zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t tl_unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

/* Each writer returns the end of what it wrote. */
static inline uint8_t *tl_put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline uint8_t *tl_put_signed(uint8_t *out, int64_t value)
{
    return tl_put_varint(out, tl_zigzag((uint64_t)value));
}

static inline uint8_t *tl_put_fixed(uint8_t *out, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++)
        *out++ = (uint8_t)(value >> 8 * i);
    return out;
}

/* Reading past the end gives zeros and sets `bad`, so a decoder checks once, when it has read a whole item. */
struct tl_wire {
    const uint8_t *at;
    size_t left;
    bool bad;
};

static inline struct tl_wire tl_wire_over(const void *bytes, size_t length)
{
    return (struct tl_wire){.at = bytes, .left = length};
}

static inline struct tl_wire tl_take(struct tl_wire *wire, uint64_t length)
{
    if (length > wire->left) {
        wire->bad = true;
        return (struct tl_wire){.bad = true};
    }
    struct tl_wire part = {.at = wire->at, .left = (size_t)length};
    if (length > 0) {
        wire->at += length;
        wire->left -= (size_t)length;
    }
    return part;
}

static inline uint64_t tl_get_fixed(struct tl_wire *wire, size_t width)
{
    struct tl_wire part = tl_take(wire, width);
    uint64_t value = 0;
    for (size_t i = 0; i < part.left; i++)
        value |= (uint64_t)part.at[i] << 8 * i;
    return value;
}

static inline uint64_t tl_get_varint(struct tl_wire *wire)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && wire->left > 0; shift += 7) {
        uint8_t byte = *wire->at++;
        wire->left--;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    wire->bad = true;
    return 0;
}

static inline int64_t tl_get_signed(struct tl_wire *wire)
{
    return (int64_t)tl_unzigzag(tl_get_varint(wire));
}
