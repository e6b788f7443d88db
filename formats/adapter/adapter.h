/* Turns a log's row into ordinary records, as its options say.
 *
 * What a row needs to know of those before it is taken from the timeline, so a log may come in several batches.
 */
#pragma once

#include "formats/adapter/options.h"
#include "formats/adapter/spacing.h"
#include "formats/text/dates.h"
#include "timeline/model/model.h"

struct tl_adapter {
    struct tl_log_options options;
    struct tl_calendar calendar;
    int64_t spare_ns; /* What rounding has left of the deltas so far. */
    bool has_set_rate;
    struct tl_spacing spacing;
    int64_t rewinds; /* Each has opened an epoch, which moves the numbers of the log's own. */
    /* After an error: the options that might mend it, as a query names them, with spaces between. It may be NULL. */
    const char *remedy;
};

/* As tl_set_text. NA, n/a and their like are absent values, except as a label. */
bool tl_adapt_text(struct tl_adapter *adapter, struct tl_fields *fields, const struct tl_field *field,
                   struct tl_slice text, bool any_case, struct tl_error *error);

static inline bool tl_says_absent(struct tl_slice text)
{
    if (text.length < 2 || ((*text.at | 0x20) != 'n' && *text.at != '#' && *text.at != '<'))
        return false;
    return tl_slice_is(text, "NA") || tl_same_name(text, "NaN", true) || tl_same_name(text, "n/a", true) ||
           tl_slice_is(text, "#N/A") || tl_slice_is(text, "<NA>") || tl_slice_is(text, "NaT");
}

/* The records that a row comes to. They point into its fields. */
struct tl_adapted {
    struct tl_record records[2];
    size_t count;
    const char *period; /* One that begins with the row, or NULL. */
};

bool tl_adapt_row(struct tl_adapter *adapter, const struct tl_timeline *draft, const struct tl_fields *fields,
                  struct tl_adapted *adapted, struct tl_error *error);
