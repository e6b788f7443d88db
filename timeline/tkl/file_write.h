/* Turns a timeline's entries into the blocks of a .tkl file. */
#pragma once

#include "timeline/model/walk.h"

/* Values of `most_frames`. */
#define TL_TO_END_OF_CHUNK ((size_t)0)
#define TL_ALL_THAT_IS_LEFT SIZE_MAX

/* Appends one records block with the walk's next entries, or nothing if none are left. Given a number, the block has up
 * to that many frames, and about 320 KiB of notes.
 */
bool tl_write_records(struct tl_walk *walk, size_t most_frames, tl_bytes *out, struct tl_error *error);

/* Appends the blocks of the timeline's tags and parts. False if memory runs out. */
bool tl_write_beside(const struct tl_timeline *timeline, tl_bytes *out);
/* Appends a whole closed file. */
bool tl_write_file(const struct tl_timeline *timeline, tl_bytes *out, struct tl_error *error);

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
