#include "http/request/reply.h"

#include "base/error.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "system/clocks.h"

enum { SLICE_US = 4000 };

bool tl_reply_json(struct tl_request *request, json_t *value, struct tl_error *error)
{
    enum { USUAL_BYTES = 512 };
    tl_bytes *body = &request->reply.body;
    request->reply.type = TL_JSON_TYPE;
    TL_APPEND(*body, NULL, USUAL_BYTES);
    body->count = 0;
    return (tl_json_write(value, body) && TL_APPEND(*body, "\n", 1)) || tl_no_memory(error);
}

bool tl_reply_bytes(struct tl_request *request, const char *type, const void *bytes, size_t length,
                    struct tl_error *error)
{
    request->reply.type = type;
    return TL_APPEND(request->reply.body, bytes, length) || tl_no_memory(error);
}

bool tl_pull(struct tl_stream *stream, tl_bytes *out)
{
    int64_t until_us = tl_monotonic_us() + SLICE_US;
    do {
        if (!stream->done && !stream->next(stream, out))
            return false;
    } while (!stream->done && out->count < TL_PIECE_BYTES && tl_monotonic_us() < until_us);
    return true;
}

bool tl_reply_stream(struct tl_request *request, const char *type, struct tl_stream *stream, struct tl_error *error)
{
    request->reply.type = type;
    request->reply.stream = stream;
    return stream != NULL || tl_no_memory(error);
}

void tl_release_reply(struct tl_reply *reply)
{
    free(reply->link);
    reply->link = NULL;
    if (reply->stream != NULL)
        reply->stream->close(reply->stream);
    reply->stream = NULL;
    TL_RELEASE(reply->body);
    json_decref(reply->problem);
    reply->problem = NULL;
    reply->is_gzipped = false;
}

void tl_note_progress(const struct tl_request *request, size_t bytes)
{
    /* A client must average 8 KiB a second. */
    enum { US_PER_BYTE = 122 };
    int64_t most_us = tl_monotonic_us() + request->server->options->timeout_s * TL_SECOND_US;
    request->watched->deadline_us = tl_min(request->watched->deadline_us + (int64_t)bytes * US_PER_BYTE, most_us);
}
