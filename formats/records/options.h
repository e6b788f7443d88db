/* What a user says about a log that is not in Tickline's own columns. The command line's options and the service's
 * arguments have the same names, and both come here.
 */
#pragma once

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
    bool adapts; /* Any of those below that change a row is given. */
    TL_ARRAY(struct tl_column) columns;
    TL_ARRAY(struct tl_condition) conditions;
    TL_ARRAY(struct tl_renamed_event) events;
    unsigned has_unit; /* A bit for each field's id. */
    int16_t units[TL_FIELDS];
    const struct tl_zone *zone;
    const char *time_format;
    int64_t wrap, rate_uhz;
    bool rows_are_frames, times_by_frames;

    bool whole_match;
    enum tl_backwards backwards;
    int64_t pick; /* Which of a server log's matches, from 1, or 0 for the first. */
};

/* In a name, a hyphen and an underscore are the same. One that is no log's option is passed over. */
bool tl_set_log_option(struct tl_log_options *options, const char *name, const char *value, struct tl_error *error);
bool tl_is_log_option(const char *name);
void tl_log_options_release(struct tl_log_options *options);

static inline bool tl_has_unit(const struct tl_log_options *options, const struct tl_field *field)
{
    return options->has_unit & 1U << field->id;
}
