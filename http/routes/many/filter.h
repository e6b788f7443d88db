/* Reads which matches a request asks about. */
#pragma once

#include "http/request/request.h"
#include "store/queries/lists.h"

/* Those that the token covers, and that begin with `prefix`. */
bool tl_read_ids(const struct tl_request *request, struct tl_ids *ids, struct tl_error *error);
/* The conditions alone: in no order, and without a limit. */
bool tl_read_filter(const struct tl_request *request, struct tl_filter *filter, struct tl_error *error);
/* Adds `order`, `limit` and `after`. */
bool tl_read_paging(const struct tl_request *request, struct tl_filter *filter, struct tl_error *error);
/* The `after` of the page that follows this match. */
json_t *tl_json_after(const struct tl_filter *filter, const struct tl_listed *match);
