/* Who may ask what: tokens, origins and hosts. */
#pragma once

#include "http/request/request.h"

bool tl_check_exposure(const struct tl_server *server, struct tl_error *error);
bool tl_check_access(const struct tl_request *request, struct tl_error *error);
/* The request's origin if --cors-origin admits it, or NULL. */
const char *tl_admitted_origin(const struct tl_request *request);
