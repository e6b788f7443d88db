/* Turns a timeline's entries into the blocks of a .tkl file. */
#pragma once

#include "timeline/walk.h"

enum { TL_MOST_NOTE_BYTES_IN_BLOCK = 320 << 10 };

/* Appends one records block with the walk's next entries: up to `most_frames` frames and that many bytes of notes or,
 * if `most_frames` is 0, up to the end of a chunk. Appends nothing if there are no entries left.
 */
bool tl_write_records(struct tl_walk *walk, size_t most_frames, tl_bytes *out, struct tl_error *error);

/* Writes a closed file piece by piece, so that it can be streamed. */
struct tl_file_writer {
    struct tl_walk walk;
    int64_t offset;
    tl_bytes sizes; /* Of the blocks so far, for the index. */
    bool done;
};

void tl_file_writer_begin(struct tl_file_writer *writer, const struct tl_timeline *timeline, struct tl_error *error);
/* Appends the next piece. Call it until `done`. */
bool tl_file_writer_next(struct tl_file_writer *writer, tl_bytes *out);
void tl_file_writer_end(struct tl_file_writer *writer);
