#include "cli/stream.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/progress.h"
#include "system/disk.h"

enum { READ_BYTES = 2 * TL_LOOKAHEAD, MOST_BYTES_AT_ONCE = 1 << 30 };

static bool cannot_read(struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "cannot read it: %s; %s", strerror(errno), tl_remedy_for(errno));
}

static void reach_end(struct cli_stream *stream)
{
    struct tl_slice *window = &stream->input.window;
    stream->input.refill = NULL;
    while ((stream->how & CLI_WHOLE_LINES) && window->length > 0 && window->at[window->length - 1] != '\n')
        window->length--;
}

static bool refill(struct tl_input *input, struct tl_error *error)
{
    struct cli_stream *stream = (struct cli_stream *)input;
    size_t kept = input->window.length;
    if (kept > 0 && input->window.at != (char *)stream->buffer.items)
        memmove(stream->buffer.items, input->window.at, kept);
    stream->buffer.count = kept;
    if (!TL_APPEND(stream->buffer, NULL, READ_BYTES))
        return tl_no_memory(error);
    int got = gzread(stream->file, stream->buffer.items + kept, READ_BYTES);
    int code;
    gzerror(stream->file, &code);
    input->window = (struct tl_slice){(char *)stream->buffer.items, kept + (got > 0 ? (size_t)got : 0)};
    if (code == Z_ERRNO)
        return cannot_read(error);
    if (code != Z_OK && !(code == Z_BUF_ERROR && stream->how != 0))
        return tl_fail_as_bad_gzip(error);
    input->is_cut = code == Z_BUF_ERROR && !(stream->how & CLI_WHOLE_LINES);
    cli_progress_at(gzoffset(stream->file));
    if (got < READ_BYTES)
        reach_end(stream);
    return true;
}

bool cli_stream_open(struct cli_stream *stream, const char *path, unsigned how, struct tl_error *error)
{
    struct stat status;
    bool is_stdin = strcmp(path, "-") == 0;
    *stream = (struct cli_stream){.input.refill = refill, .how = how};
    stream->file = is_stdin ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (stream->file == NULL)
        return cannot_read(error);
    if (!(how & CLI_WHOLE_LINES) && !(is_stdin && isatty(STDIN_FILENO)))
        cli_progress_step("reading", !is_stdin && stat(path, &status) == 0 ? status.st_size : 0);
    return refill(&stream->input, error);
}

bool cli_stream_go_on(struct cli_stream *stream, struct tl_error *error)
{
    gzclearerr(stream->file);
    stream->input.refill = refill;
    return tl_input_fill(&stream->input, error);
}

bool cli_stream_read_all(struct cli_stream *stream, struct tl_error *error)
{
    while (stream->input.refill != NULL) {
        if (stream->input.window.length > MOST_BYTES_AT_ONCE)
            return tl_fail(error, TL_TOO_LARGE, "it is over 1 GiB, which is more than can be read at once; split it");
        if (!refill(&stream->input, error))
            return false;
    }
    return true;
}

void cli_stream_close(struct cli_stream *stream)
{
    if (stream->file != NULL)
        gzclose(stream->file);
    TL_RELEASE(stream->buffer);
}
