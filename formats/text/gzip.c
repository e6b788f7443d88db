#include "formats/text/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/arithmetic.h"
#include "formats/text/input.h"

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, USUAL_RATIO = 8 };

/* A stream that is cut short inflates without complaint, so each member is held to its end. */
static bool inflate_members(z_stream *stream, size_t most, tl_bytes *out, bool *is_cut, struct tl_error *error)
{
    int code = Z_OK;
    while (code == Z_OK || (code == Z_STREAM_END && stream->avail_in > 0 && inflateReset(stream) == Z_OK)) {
        if (stream->avail_out == 0) {
            size_t room = (size_t)tl_min(((int64_t)stream->avail_in + 1) * USUAL_RATIO + (int64_t)out->count,
                                         (int64_t)(most + 1 - out->count));
            if (room == 0)
                break;
            if (!TL_APPEND(*out, NULL, room))
                return tl_no_memory(error);
            stream->next_out = out->items + out->count - room;
            stream->avail_out = (uInt)room;
        }
        code = inflate(stream, Z_NO_FLUSH);
    }
    out->count -= stream->avail_out;
    if (out->count > most)
        return tl_fail(error, TL_TOO_LARGE, "it is over %zu MiB once inflated; split it into several", most >> 20);
    *is_cut = code == Z_BUF_ERROR;
    return code == Z_STREAM_END || *is_cut || (code == Z_MEM_ERROR ? tl_no_memory(error) : tl_fail_as_bad_gzip(error));
}

bool tl_gunzip(struct tl_slice packed, size_t most, tl_bytes *plain, bool *is_cut, struct tl_error *error)
{
    z_stream stream = {.next_in = (const Bytef *)packed.at, .avail_in = (uInt)packed.length};
    *plain = (tl_bytes){0};
    bool ok = inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK ? inflate_members(&stream, most, plain, is_cut, error)
                                                              : tl_no_memory(error);
    inflateEnd(&stream);
    return ok;
}
