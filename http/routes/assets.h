/* Files that are built into the program. */
#pragma once

#include <stddef.h>

struct tl_asset {
    const char *name;
    const unsigned char *bytes;
    size_t length;
};

/* Ended by one without a name. */
extern const struct tl_asset TL_ASSETS[];

/* NULL if there is none. */
const struct tl_asset *tl_asset_named(const char *name);
