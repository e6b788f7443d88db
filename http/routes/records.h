/* What the routes that take records share. */
#pragma once

#include "http/request/batch.h"
#include "store/attached/merge.h"

enum { TL_MAX_RECORDS_IN_BATCH = 5000000 };

bool tl_read_log_arguments(const struct tl_request *request, struct tl_reading *reading, struct tl_error *error);
/* A merge into the draft, with the rights of the request's token. */
struct tl_merge tl_merge_for(const struct tl_request *request, struct tl_match *draft, struct tl_error *error);

/* `reading` is zeroed but for its options. */
bool tl_append_posted(const struct tl_request *request, struct tl_match *draft, struct tl_reading *reading,
                      const struct tl_posted *posted, struct tl_error *error);
/* Appends the answer to a batch, as JSON. False if memory runs out. */
bool tl_write_receipt(const struct tl_match *match, const struct tl_reading *reading, bool duplicate, tl_bytes *out);
