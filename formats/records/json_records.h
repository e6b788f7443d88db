/* One record from JSON, for a caller that does not append it. The formats themselves are in formats.h. */
#pragma once

#include <jansson.h>

#include "formats/text/fields.h"

/* There is no reply in which to name an unknown key, so one is refused unless it begins with x_. */
bool tl_read_json_record(json_t *object, struct tl_fields *fields, struct tl_error *error);
