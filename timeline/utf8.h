#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the bytes are UTF-8 without a NUL. */
bool tl_is_utf8(const char *text, size_t length);

/* Replaces control characters and bytes that are not UTF-8 with '?'. */
void tl_make_printable(char *text);
