/* Adds columns to a user's table. Each row's own bytes are copied as they are, so nothing in it is reformatted.
 *
 * The rows are first checked, so that a malformed table prints nothing, and cut into pieces on the way. Threads then
 * take a piece each, and print them in order. */
#pragma once

#include "cli/annotate/added.h"
#include "cli/parallel.h"

/* What one thread writes to for each row would stall the others, if it shared a cache line with theirs. */
#define CLI_OWN_CACHE_LINE _Alignas(64)

/* One thread's way through some of the rows. */
struct cli_row_cursor {
    CLI_OWN_CACHE_LINE struct tl_input input;
    struct tl_rows rows;
    struct tl_error error;
    tl_bytes out;
    int64_t missed;
    const char *first_missed; /* The text of the first row that had no answer, and why. */
    struct tl_error cause;
};

struct cli_piece {
    const char *at;
    size_t first_row; /* Counted from the one after the header. */
};

/* Zeroed but for its first three fields, it is before the header. All of the table is in the input's window. */
struct cli_event_table {
    struct tl_input *input;
    struct tl_seek_columns *columns;
    bool is_in_video;

    struct tl_slice text;
    struct tl_rows rows;
    tl_bytes head; /* All up to the first row, as it is to be printed. */
    TL_ARRAY(struct cli_piece) pieces;
    struct cli_row_cursor cursors[CLI_MOST_THREADS];
};

/* Makes the header the current one of `rows`. */
bool cli_table_find_header(struct cli_event_table *table, struct tl_error *error);
/* Checks the rest. `visit` is optional, and sees each row. */
bool cli_table_check(struct cli_event_table *table,
                     bool (*visit)(void *context, const struct tl_rows *rows, struct tl_error *error), void *context,
                     struct tl_error *error);

/* A thread's cursor, with the row that begins at `at` as its next. */
struct cli_row_cursor *cli_table_cursor(struct cli_event_table *table, size_t thread, const char *at);
/* Counts the cursor's current row as one without an answer, for the cause in its error. */
void cli_note_missed(struct cli_row_cursor *cursor);

/* Gives the answer for the current row of that thread's cursor, which is not blank. False stops the printing, for the
 * cause in the cursor's error. */
typedef bool cli_answer_row(void *context, size_t thread, size_t row, struct cli_answer *answer);
bool cli_table_print(struct cli_event_table *table, cli_answer_row *answer_row, void *context, struct tl_error *error);
/* Checks and prints a table whose rows are all about the seeker's match. */
bool cli_annotate_one(struct cli_event_table *table, const struct tl_seeker *seeker, struct tl_error *error);
void cli_table_release(struct cli_event_table *table);
