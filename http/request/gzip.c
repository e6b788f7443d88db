#define ZLIB_CONST
#include "http/request/gzip.h"

#include <zlib.h>

#include "base/error.h"
#include "formats/text/media_types.h"
#include "http/request/headers.h"
#include "http/request/reply.h"

enum { LEAST_GZIPPED_BYTES = 1024, GZIP_WINDOW_BITS = 16 + 13, MEMORY_LEVEL = 6, STEP_BYTES = 16 << 10 };

struct gzipper {
    struct tl_stream stream;
    struct tl_stream *source; /* NULL if `plain` is all there is. */
    tl_bytes plain;
    z_stream zlib;
    struct tl_error *error;
};

static bool next(struct tl_stream *stream, tl_bytes *out)
{
    struct gzipper *self = (struct gzipper *)stream;
    if (self->source != NULL && !tl_pull(self->source, &self->plain))
        return false;
    stream->done = self->source == NULL || self->source->done;
    self->zlib.next_in = self->plain.items;
    self->zlib.avail_in = (uInt)self->plain.count;
    self->plain.count = 0;
    if (self->zlib.avail_in == 0 && !stream->done)
        return true;
    /* Each piece is flushed, however well it packs. Only sending shows that a client has left. */
    do {
        if (!TL_APPEND(*out, NULL, STEP_BYTES))
            return tl_no_memory(self->error);
        self->zlib.next_out = out->items + out->count - STEP_BYTES;
        self->zlib.avail_out = STEP_BYTES;
        deflate(&self->zlib, stream->done ? Z_FINISH : Z_SYNC_FLUSH);
        out->count -= self->zlib.avail_out;
    } while (self->zlib.avail_out == 0);
    return true;
}

static void close_gzipper(struct tl_stream *stream)
{
    struct gzipper *self = (struct gzipper *)stream;
    if (self->source != NULL)
        self->source->close(self->source);
    deflateEnd(&self->zlib);
    TL_RELEASE(self->plain);
    free(self);
}

/* Turns the reply into a stream of its gzipped bytes. */
static bool gzip_reply(struct tl_reply *reply, struct tl_error *error)
{
    struct gzipper *self = malloc(sizeof *self);
    if (self == NULL)
        return tl_no_memory(error);
    *self = (struct gzipper){{.next = next, .close = close_gzipper}, reply->stream, reply->body, .error = error};
    reply->stream = &self->stream;
    reply->body = (tl_bytes){0};
    reply->is_gzipped = true;
    return deflateInit2(&self->zlib, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) ==
               Z_OK ||
           tl_no_memory(error);
}

bool tl_encode_reply(struct tl_request *request, struct tl_error *error)
{
    struct tl_reply *reply = &request->reply;
    bool goes_on = reply->stream != NULL && !reply->stream->done;
    if ((reply->body.count < LEAST_GZIPPED_BYTES && !goes_on) || (goes_on && reply->stream->read != NULL) ||
        strcmp(reply->type, TL_TKL_TYPE) == 0 ||
        !tl_prefers(request, MHD_HTTP_HEADER_ACCEPT_ENCODING, "gzip", "identity"))
        return true;
    return gzip_reply(reply, error) && reply->stream->next(reply->stream, &reply->body);
}
