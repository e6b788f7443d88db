/* A file or standard input, gzipped or not, as an input for the text readers. */
#pragma once

#include <zlib.h>

#include "base/array.h"
#include "formats/text/input.h"

struct cli_stream {
    struct tl_input input;
    gzFile file;
    tl_bytes buffer;
    unsigned how;
};

enum {
    CLI_WHOLE_LINES = 1 << 0, /* Leave out a last line without its end: it is still being written. */
    CLI_MAY_BE_CUT = 1 << 1,  /* Gzip data that stops short only sets the input's `is_cut`. */
};

/* "-" is standard input. The window is filled at once. Close the stream whatever the result. */
bool cli_stream_open(struct cli_stream *stream, const char *path, unsigned how, struct tl_error *error);
/* Takes in what has been added to the file since the window reached its end. */
bool cli_stream_go_on(struct cli_stream *stream, struct tl_error *error);
/* Makes the window hold all that is left, if that is at most 1 GiB. */
bool cli_stream_read_all(struct cli_stream *stream, struct tl_error *error);
void cli_stream_close(struct cli_stream *stream);

/* How a message names the path. */
static inline const char *cli_name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}
