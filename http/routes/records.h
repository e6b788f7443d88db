/* Appending records, as the route for one match and the route for many both do it. */
#pragma once

#include "http/request/batch.h"

/* `reading` is zeroed but for its options. */
bool tl_append_posted(struct tl_match *draft, struct tl_reading *reading, const struct tl_posted *posted,
                      struct tl_error *error);
/* Appends the answer to a batch, as JSON. False if memory runs out. */
bool tl_write_receipt(const struct tl_match *match, const struct tl_reading *reading, bool duplicate, tl_bytes *out);
