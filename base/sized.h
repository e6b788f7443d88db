/* Public structs grow at their ends, so a caller that was built against another release may have a shorter or a
 * longer one. These calls pass its size.
 */
#pragma once

#include <string.h>

/* Copies what both structs have, and zeroes the rest of `to`. */
static inline void tl_copy_sized(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    memcpy(to, from, to_size < from_size ? to_size : from_size);
}
