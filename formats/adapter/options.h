/* What a user says about a log that is not in Tickline's own columns. One table has these options, for the command
 * line, the query, the help, the OpenAPI document, the page and the packages.
 */
#pragma once

#include <jansson.h>

#include "base/array.h"
#include "formats/text/fields.h"
#include "formats/text/zone.h"

/* A log's own name for a field. */
struct tl_column {
    const struct tl_field *field;
    const char *header;
    bool found;
};

/* Only rows that have this value in this column are read. */
struct tl_condition {
    struct tl_slice header;
    const char *value;
};

struct tl_renamed_event {
    struct tl_slice name; /* "*" stands for all that are neither renamed nor Tickline's own. */
    enum tl_event event;
};

/* A unit is a power of ten, as a field's form is, or one of these. */
enum { TL_IN_DOTNET_TICKS = 200, TL_IN_SPREADSHEET_DAYS };
enum { TL_MAX_CONDITIONS = 8 };

/* Zeroed, it has none. It points into the texts that it was given. */
struct tl_log_options {
    uint32_t given; /* A bit for each row of the table. */
    bool adapts;    /* Any of those below that change a row is given. */
    TL_ARRAY(struct tl_column) columns;
    TL_ARRAY(struct tl_condition) conditions;
    TL_ARRAY(struct tl_renamed_event) events;
    unsigned has_unit; /* A bit for each field's id. */
    int16_t units[TL_FIELDS];
    const struct tl_zone *zone;
    const char *time_format;
    int64_t wrap, rate_uhz;
    bool rows_are_frames, times_by_frames;

    bool whole_match, rewinds;
    enum tl_backwards backwards;
    int64_t pick; /* Which of a server log's matches, from 1, or 0 for the first. */
};

/* Each kind of input takes its own options, and those of the kinds after it. */
enum tl_input_kind { TL_ROWS_OF_TEXT, TL_GAMES_FILE, TL_TIMELINE_FILE };

struct tl_log_option {
    const char *name;  /* As the command line has it. A query has underscores for its hyphens. */
    const char *value; /* Its placeholder in the help, or NULL for a flag. */
    const char *help;
    const char *title, *example; /* For a form. */
    bool (*set)(struct tl_log_options *options, const char *text, struct tl_error *error);
    enum tl_input_kind suits;
    bool repeats;
};

/* Ended by one without a name. */
extern const struct tl_log_option TL_LOG_OPTIONS[];

/* In a name, a hyphen and an underscore are the same. NULL if it is no log's option. */
const struct tl_log_option *tl_log_option_named(const char *name);
/* A name that is no log's option is passed over. */
bool tl_set_log_option(struct tl_log_options *options, const char *name, const char *value, struct tl_error *error);
/* Refuses an option that could not take effect. */
bool tl_check_log_options(const struct tl_log_options *options, enum tl_input_kind kind, struct tl_error *error);
/* The table, with names as a query has them. */
json_t *tl_json_log_options(void);
void tl_log_options_release(struct tl_log_options *options);

static inline bool tl_has_unit(const struct tl_log_options *options, const struct tl_field *field)
{
    return options->has_unit & 1U << field->id;
}
