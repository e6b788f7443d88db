/* What the readers of all formats share. A reader takes its input apart into rows, fills a struct tl_fields for each,
 * and hands it to tl_add_row. That adds the record to the batch, and notes what its sender should be told.
 */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "formats/adapter/adapter.h"
#include "formats/adapter/coarse.h"
#include "formats/text/fields.h"
#include "formats/text/input.h"
#include "timeline/ingest/append.h"

struct tl_reading;

/* Clients' claims come as CSV and JSON too. A row kind lets the same readers read them, with other fields. */
struct tl_row_kind {
    const struct tl_field *fields; /* Ended by one without a name. */
    const char *names;             /* Those that a row needs, for messages. */
    bool (*take)(struct tl_reading *reading, const struct tl_fields *fields, struct tl_error *error);
};

struct tl_reading {
    const struct tl_row_kind *kind; /* NULL for records. */
    struct tl_batch batch;
    struct tl_adapter adapter;
    bool unfinished; /* The input is still being written, so a key that no record has had may yet come. */
    bool is_file;    /* It is a whole log, and not a batch that a program has made for us. */
    int64_t now_us;  /* If it is not 0, the UTC to give each record that has no time. */
    int64_t line;    /* Of the row that is being read. */

    /* What the sender should be told. */
    json_t *ignored;  /* Its keys are the names that were not used, up to 1,000. */
    json_t *columns;  /* NULL, or for each column of a CSV that is used, the name of its field. */
    json_t *warnings; /* An array of the first 100, or NULL. */
    struct tl_coarse_dates dates;
    int64_t unwanted; /* Rows that did not meet a condition. */

    /* A game's file has local dates, or several matches, and no option to say which are meant. */
    bool lacks_zone, lacks_pick;
    json_t *matches; /* NULL, or those of a server log, each {start_utc, end_utc, rounds, map, outcome, picked}. */
};

void tl_reading_release(struct tl_reading *reading);
/* Refuses what can be looked at, but would be stored wrong or in part. */
bool tl_check_storable(struct tl_reading *reading, struct tl_error *error);
/* After an error, the fields that its problem has besides the usual ones. */
json_t *tl_json_remedy(const struct tl_reading *reading);

/* It is about the row that is being read, or about the whole input if `line` is 0. One that is a doubt stays with the
 * draft too. */
TL_PRINTF(3) void tl_warn(struct tl_reading *reading, const char *code, const char *format, ...);

/* The same about the draft's latest instant, which no one row has made. */
TL_PRINTF(3) void tl_warn_here(struct tl_reading *reading, const char *code, const char *format, ...);

enum { TL_NAMES_IN_MESSAGE_BYTES = 600 };

/* The ignored names, with commas, or as many as fit. */
void tl_list_ignored(const struct tl_reading *reading, char *out, size_t size);

json_t *tl_json_ignored(const struct tl_reading *reading);

/* An input format. Its reader defines it, and formats.c lists it. */
struct tl_format {
    const char *media_type;    /* As in Content-Type, or NULL if the service does not take it. */
    const char *extensions[4]; /* Of its files, each of which may also have .gz. Ended by NULL. */
    /* Optional. Whether a file's first bytes show that it has this format. */
    bool (*begins)(struct tl_slice start);
    bool (*read)(struct tl_reading *reading, struct tl_input *input, struct tl_error *error);
    /* Then `read` gets all of the input in one window, and it is not checked as text. */
    bool is_binary;
    /* It is a game's own file: it streams, it is not checked as text, and it may be cut. */
    bool is_game;
    /* For a compressed format: about how many bytes of memory its content comes to. */
    size_t (*weigh)(struct tl_slice content);
};

/* The field that a column or key stands for, or NULL. */
const struct tl_field *tl_field_for(struct tl_reading *reading, struct tl_slice name, bool any_case);
/* The conditions that are about a column or key, a bit for each. */
unsigned tl_conditions_on(const struct tl_reading *reading, struct tl_slice name, bool any_case);
/* Those of them that a value meets. */
unsigned tl_conditions_met(const struct tl_reading *reading, unsigned conditions, struct tl_slice value);
/* Whether a row that meets these is to be read. */
bool tl_is_wanted(struct tl_reading *reading, unsigned met);
void tl_note_ignored(struct tl_reading *reading, struct tl_slice name);
bool tl_add_row(struct tl_reading *reading, const struct tl_fields *fields, struct tl_error *error);

/* Both list the ignored names, and say how to map one to a field. */
bool tl_refuse_unknown_names(struct tl_reading *reading, const char *what, struct tl_error *error);
bool tl_check_columns_found(struct tl_reading *reading, struct tl_error *error);
