/* Reads records in any format into a batch. */
#pragma once

#include <jansson.h>

#include "timeline/append.h"
#include "timeline/text/fields.h"
#include "timeline/text/input.h"

enum tl_format {
    TL_CSV,
    TL_JSON,        /* One record, or an array of them. */
    TL_JSON_LINES,  /* One record a line. */
    TL_JSON_VALUES, /* Records one after another, however they are laid out. */
    TL_TKL,         /* All in memory. */
};

/* A log's own name for a field. */
struct tl_column {
    const struct tl_field *field;
    const char *header;
    bool found;
};

struct tl_reading;

/* For rows that are not a match's records, but come in the same formats. */
struct tl_row_kind {
    const struct tl_field *fields; /* Ended by one without a name. */
    const char *names;             /* Those that a row needs, for messages. */
    bool (*take)(struct tl_reading *reading, const struct tl_fields *fields, struct tl_error *error);
};

struct tl_reading {
    const struct tl_row_kind *kind; /* NULL for records. */
    struct tl_batch batch;
    struct tl_column *columns;
    size_t column_count;
    bool whole_match;
    bool unfinished; /* A key that no record has had may yet come. */
    int64_t now_us;  /* If it is not 0, the UTC to give each record that has no time. */
    int64_t line;    /* Of the row that is being read. */

    /* What the sender should be told. */
    json_t *ignored;  /* Its keys are the names that were not used, up to 1,000. */
    json_t *warnings; /* An array of the first 100, or NULL. */
};

void tl_reading_release(struct tl_reading *reading);

/* Reads all of the input, and settles the batch's draft. */
bool tl_read_records(struct tl_reading *reading, enum tl_format format, struct tl_input *input, struct tl_error *error);

/* Reads all of an input that is text, and leaves it at that. */
bool tl_read_text(struct tl_reading *reading, enum tl_format format, struct tl_input *input, struct tl_error *error);

/* The ignored names, with commas, or as many as fit. */
void tl_list_ignored(const struct tl_reading *reading, char *out, size_t size);

/* What the readers of each format share */

bool tl_read_csv(struct tl_reading *reading, struct tl_input *input, struct tl_error *error);
bool tl_read_json(struct tl_reading *reading, enum tl_format format, struct tl_input *input, struct tl_error *error);

/* The field that a column or key stands for, or NULL. */
const struct tl_field *tl_field_for(struct tl_reading *reading, struct tl_slice name, bool any_case);
void tl_note_ignored(struct tl_reading *reading, struct tl_slice name);
bool tl_add_row(struct tl_reading *reading, const struct tl_fields *fields, struct tl_error *error);

/* Both list the ignored names, and say how to map one to a field. */
bool tl_refuse_unknown_names(const struct tl_reading *reading, const char *what, struct tl_error *error);
bool tl_check_columns_found(const struct tl_reading *reading, struct tl_error *error);
