/* Who may ask what: tokens, origins and hosts. */
#pragma once

#include "http/request/request.h"

bool tl_check_exposure(const struct tl_server *server, struct tl_error *error);
/* Sets the request's `grant`. */
bool tl_check_access(struct tl_request *request, struct tl_error *error);
/* For a route that finds in its body something that takes more than the route itself does. */
bool tl_check_need(const struct tl_request *request, enum tl_need need, struct tl_error *error);
/* Once its arguments are read. The answer does not depend on whether a match exists. */
bool tl_check_scope(const struct tl_request *request, struct tl_error *error);
/* For a route that `keeps_scope`, and takes ids from elsewhere than its path. */
bool tl_check_in_scope(const struct tl_request *request, const char *id, struct tl_error *error);
/* The request's origin if --cors-origin admits it, or NULL. */
const char *tl_admitted_origin(const struct tl_request *request);
