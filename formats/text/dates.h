/* Dates as other programs write them: with no zone, in a layout of their own, or as a count from another origin. */
#pragma once

#include "base/time_text.h"
#include "formats/text/zone.h"

/* Turns one log's local times into UTC. Zeroed but for its zone, it is at the log's beginning. */
struct tl_calendar {
    const struct tl_zone *zone;
    int64_t latest_us;
    bool is_unsure; /* A time lay in an hour that came twice, and no later one has shown in which. */
};

/* The calendar must have a zone. When summer time ends, an hour comes twice. A time in it is taken for the first,
 * unless that would go back. */
bool tl_to_utc(struct tl_calendar *calendar, int64_t local_us, int64_t *utc_us, struct tl_error *error);

/* Refuses a directive that not every C library would read alike. */
bool tl_check_time_format(const char *format, struct tl_error *error);
/* As strptime has it, with any fraction after the seconds. Without %z the time is given as if it were UTC. */
bool tl_read_formatted_time(struct tl_slice text, const char *format, int64_t *us, struct tl_error *error);
/* Counts of 100 ns since the year 1, and of days since the end of 1899. Neither has a zone. */
bool tl_read_dotnet_ticks(struct tl_slice text, int64_t *us, struct tl_error *error);
bool tl_read_spreadsheet_date(struct tl_slice text, int64_t *us, struct tl_error *error);

/* Rows that are written by several threads are out of order by less than this. */
#define TL_DISORDER_US (2 * TL_SECOND_US)
