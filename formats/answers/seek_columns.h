/* The columns of a user's table that say when each row happened, and the seek that a row's cells make. */
#pragma once

#include "formats/answers/question.h"
#include "formats/text/rows.h"

enum { TL_MAX_SEEK_COLUMNS = 3 };

struct tl_seek_columns {
    const char *option; /* How the user names them, for messages. */
    bool snaps, goes_by_hud;
    size_t count;
    struct tl_seek_column {
        char name[32];             /* An argument of a seek. */
        struct tl_seek_name known; /* But for its text, since the columns may be copied. */
        bool is_whole;
        const char *header; /* NULL if that is the name too. */
        size_t index;       /* SIZE_MAX until it is found. */
    } items[TL_MAX_SEEK_COLUMNS];
};

/* Takes CLOCK=COLUMN, or a clock alone for the column of that name. It keeps the text. */
bool tl_add_seek_column(struct tl_seek_columns *columns, const char *mapping, struct tl_error *error);
/* Tries them on a sample row, so that a wrong choice is bad usage and not an error in every row. */
bool tl_check_seek_columns(struct tl_seek_columns *columns, struct tl_error *error);

/* A tl_is_name, for finding the header. */
bool tl_is_seek_header(void *columns, struct tl_slice cell);
/* Call it while the header is the current row. */
bool tl_find_seek_columns(struct tl_seek_columns *columns, const struct tl_rows *rows, struct tl_error *error);
bool tl_is_seek_column(const struct tl_seek_columns *columns, size_t index);

bool tl_question_of_row(const struct tl_seek_columns *columns, const struct tl_rows *rows, struct tl_question *question,
                        struct tl_error *error);

static inline const char *tl_header_of(const struct tl_seek_column *column)
{
    return column->header != NULL ? column->header : column->name;
}
