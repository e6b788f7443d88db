/* Text to be read: all in memory, or a window that moves along a stream. */
#pragma once

#include "base/error.h"
#include "base/time_text.h"

enum { TL_MAX_JSON_RECORD = 1 << 20, TL_LOOKAHEAD = 2 * TL_MAX_JSON_RECORD };

struct tl_input {
    struct tl_slice window;
    /* Moves the window on, so that it starts with what is left in it. NULL once the window reaches the end. */
    bool (*refill)(struct tl_input *input, struct tl_error *error);
    bool is_cut; /* It comes from gzip data that stops short. Only a game's own file is read in spite of that. */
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

/* Passes any number of bytes. `was_there` is false if the input ended before. */
static inline bool tl_input_pass(struct tl_input *input, uint64_t length, bool *was_there, struct tl_error *error)
{
    while (length > input->window.length && input->refill != NULL) {
        length -= input->window.length;
        tl_input_skip(input, input->window.length);
        if (!input->refill(input, error))
            return false;
    }
    *was_there = length <= input->window.length;
    tl_input_skip(input, *was_there ? length : input->window.length);
    return tl_input_fill(input, error);
}

static inline bool tl_fail_as_bad_gzip(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_RECORD, "the gzip data is damaged or cut short; copy or compress the file again");
}

static inline bool tl_input_starts_with(const struct tl_input *input, const char *text)
{
    struct tl_slice window = input->window;
    return tl_accept(&window, text);
}

/* Passes a UTF-8 byte-order mark. */
static inline void tl_input_skip_mark(struct tl_input *input)
{
    tl_input_skip(input, tl_input_starts_with(input, "\xEF\xBB\xBF") ? 3 : 0);
}
