/* The table of routes. */
#pragma once

#include "http/request/route.h"

extern const struct tl_route TL_ROUTES[];
extern const size_t TL_ROUTE_COUNT;
