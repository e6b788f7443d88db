/* Picks the driver for a store's location. */
#pragma once

#include "store/sql/database.h"

/* NULL for a location that is neither's. The error does not quote it, since it may hold a password. */
const struct tl_driver *tl_driver_for(const char *location, struct tl_error *error);
