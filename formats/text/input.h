/* Text to be read: all in memory, or a window that moves along a stream. */
#pragma once

#include "base/time_text.h"

enum { TL_MAX_JSON_RECORD = 1 << 20, TL_LOOKAHEAD = 2 * TL_MAX_JSON_RECORD };

struct tl_input {
    struct tl_slice window;
    /* Moves the window on, so that it starts with what is left in it. NULL once the window reaches the end. */
    bool (*refill)(struct tl_input *input, struct tl_error *error);
};

/* Afterwards the window holds TL_LOOKAHEAD bytes, or all that are left. */
static inline bool tl_input_fill(struct tl_input *input, struct tl_error *error)
{
    return input->refill == NULL || input->window.length >= TL_LOOKAHEAD || input->refill(input, error);
}

static inline void tl_input_skip(struct tl_input *input, size_t length)
{
    input->window.at += length;
    input->window.length -= length;
}

static inline bool tl_input_starts_with(const struct tl_input *input, const char *text)
{
    return input->window.length >= strlen(text) && memcmp(input->window.at, text, strlen(text)) == 0;
}

/* Passes a UTF-8 byte-order mark. */
static inline void tl_input_skip_mark(struct tl_input *input)
{
    tl_input_skip(input, tl_input_starts_with(input, "\xEF\xBB\xBF") ? 3 : 0);
}
