/* A request's body. */
#pragma once

#include "formats/records/reading.h"
#include "http/request/request.h"

/* Judges the body by its headers. */
bool tl_expect_body(struct tl_request *request, struct tl_error *error);
bool tl_has_body(const struct tl_request *request);
bool tl_receive_body(struct tl_request *request, const char *bytes, size_t length, struct tl_error *error);
void tl_drop_body(struct tl_request *request);
/* By its Content-Type. NULL if that names no input format. */
const struct tl_format *tl_format_of_body(const struct tl_request *request);
/* About how many bytes the body comes to once it is unpacked. For one that is large and gzipped, the most that it can.
 */
size_t tl_body_weight(const struct tl_request *request);
/* Whether the Content-Type leaves it to the content to tell the format. That may then be gzipped too. */
bool tl_is_any_file(const struct tl_request *request);
/* Gives `body`, for the caller to release, the bytes without their gzip. `is_cut` says that the gzip data stops short.
 */
bool tl_decode_body(const struct tl_request *request, tl_bytes *body, bool *is_cut, struct tl_error *error);

/* The body of a route that takes plain JSON alone. It lasts as long as the request's. */
bool tl_json_body(const struct tl_request *request, struct tl_slice *text, struct tl_error *error);
