/* A fast path around jansson, for the answer that nearly every seek gets. tests/formats/test_plain.c holds it equal
 * to the plain way.
 */
#pragma once

#include "base/array.h"
#include "tickline/timeline.h"

/* Appends what tl_json_write would for tl_json_position. */
bool tl_write_position(const struct tl_position *position, tl_bytes *out);
