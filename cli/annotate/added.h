/* The cells that `annotate` adds to a row. */
#pragma once

#include "formats/answers/seek_columns.h"
#include "formats/answers/seeker.h"
#include "formats/answers/table.h"

enum { CLI_VIDEO_BYTES = 2300, CLI_ADDED_BYTES = 16 * TL_TEXT_CELL_BYTES + CLI_VIDEO_BYTES };

/* What a seek gave for a row. */
struct cli_answer {
    enum tl_code code;
    struct tl_position at; /* With TL_OK. */
    const char *video;     /* Then also the cells of the video, each after its separator, or "" if none is in use. */
};

/* Seeks the current row. `video` is a buffer of CLI_VIDEO_BYTES. A failure has its cause in the seeker's error. */
void cli_seek_row(struct tl_seeker *seeker, const struct tl_seek_columns *columns, const struct tl_rows *rows,
                  struct cli_answer *answer, char *video);

/* Each writes up to CLI_ADDED_BYTES of cells, with the separator before each, and gives their end. */
char *cli_put_added_names(char *out, const struct tl_rows *header, bool is_in_video);
char *cli_put_answer(char *out, char separator, const struct cli_answer *answer, bool is_in_video);

/* A table of many matches has all its answers in memory at once, at a third of the size of their text. An unpacked
 * answer points into the packed bytes. */
bool cli_pack_answer(tl_bytes *packed, const struct cli_answer *answer);
void cli_unpack_answer(struct tl_wire packed, struct cli_answer *answer);
