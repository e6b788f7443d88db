/* A request's headers. */
#pragma once

#include "http/request/request.h"

/* NULL if absent. */
const char *tl_header(const struct tl_request *request, const char *name);
/* Whether a header is `word`, in any case and with any parameters. */
bool tl_header_is(const struct tl_request *request, const char *name, const char *word);
/* Whether a list such as Accept prefers `other` to `usual`. If it names `other`, a tie is enough. */
bool tl_prefers(const struct tl_request *request, const char *header, const char *other, const char *usual);
/* Whether it prefers CSV to JSON. */
bool tl_wants_csv(const struct tl_request *request);
