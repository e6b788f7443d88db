/* A position in JSON. One table has its fields, for the answers and for their description. */
#pragma once

#include <jansson.h>

#include "base/array.h"
#include "tickline/timeline.h"

json_t *tl_json_position(const struct tl_position *position);
/* Appends what tl_json_write would for that. It is a fast path around jansson, for the answer that nearly every seek
 * gets, and tests/formats/test_quick.c holds the two equal. */
bool tl_write_position(const struct tl_position *position, tl_bytes *out);
/* The JSON Schema of each field, by name. */
json_t *tl_json_position_schemas(void);
