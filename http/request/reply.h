/* Makes replies: whole if they are short, and piece by piece if not. */
#pragma once

#include "base/array.h"
#include "http/request/request.h"
enum { TL_PIECE_BYTES = 64 << 10 };

/* Each takes over what it is given. */
bool tl_reply_json(struct tl_request *request, json_t *value, struct tl_error *error);
bool tl_reply_stream(struct tl_request *request, const char *type, struct tl_stream *stream, struct tl_error *error);
bool tl_reply_bytes(struct tl_request *request, const char *type, const void *bytes, size_t length,
                    struct tl_error *error);

/* Adds to `out` until that has a piece, the stream is done, or a slice of time has passed. */
bool tl_pull(struct tl_stream *stream, tl_bytes *out);
void tl_release_reply(struct tl_reply *reply);

/* Gives the connection more time for having moved `bytes`. */
void tl_note_progress(const struct tl_request *request, size_t bytes);
