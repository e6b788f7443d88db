/* A request's path and query. */
#pragma once

#include "http/request/request.h"

bool tl_find_route(struct tl_request *request, struct tl_error *error);
/* Checks the path's parameters, and takes the query apart. */
bool tl_read_arguments(struct tl_request *request, struct tl_error *error);

/* NULL if absent. */
const char *tl_argument(const struct tl_request *request, const char *name);
/* These leave `value` alone if the argument is absent. */
bool tl_integer_argument(const struct tl_request *request, const char *name, int64_t least, int64_t most,
                         int64_t *value, struct tl_error *error);
bool tl_day_argument(const struct tl_request *request, const char *name, int64_t *value, struct tl_error *error);
/* False if it is absent. */
bool tl_flag_argument(const struct tl_request *request, const char *name, bool *value, struct tl_error *error);

/* A length that is not negative, in any of a time's spellings. Leaves `length_us` alone if it is absent. */
bool tl_length_argument(const struct tl_request *request, const char *name, int64_t *length_us, struct tl_error *error);

/* A target that is told or logged is cut at any of these, since a query that lacks its ? may still have a token. */
#define TL_PATH_ENDS "?&="
