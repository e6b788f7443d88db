#include "formats/records/formats.h"

#include <strings.h>

#include "base/error.h"
#include "timeline/model/anchors.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/file_scan.h"

/* A file is taken for the first that knows its extension or its first bytes. */
const struct tl_format *const TL_FORMATS[] = {&TL_TKL,        &TL_SLIPPI,     &TL_SPRING, &TL_QUAKEWORLD,
                                              &TL_UNREAD,     &TL_SERVER_LOG, &TL_CSV,    &TL_JSON_VALUES,
                                              &TL_JSON_LINES, &TL_JSON,       NULL};

bool tl_has_extension_of(const struct tl_format *format, const char *path)
{
    size_t length = strlen(path);
    length -= length > 3 && strcasecmp(path + length - 3, ".gz") == 0 ? 3 : 0;
    for (const char *const *extension = format->extensions; *extension != NULL; extension++) {
        size_t size = strlen(*extension);
        if (length > size && strncasecmp(path + length - size, *extension, size) == 0)
            return true;
    }
    return false;
}

const struct tl_format *tl_format_of_file(const char *path, struct tl_slice start)
{
    for (const struct tl_format *const *format = TL_FORMATS; *format != NULL; format++) {
        if (tl_has_extension_of(*format, path) || ((*format)->begins != NULL && (*format)->begins(start)))
            return *format;
    }
    return &TL_CSV;
}

/* A missing time is often a column under a name that we do not know. */
static bool mention_ignored(struct tl_reading *reading, struct tl_error *error)
{
    char names[TL_NAMES_IN_MESSAGE_BYTES];
    struct tl_error cause = *error;
    tl_list_ignored(reading, names, sizeof names);
    if (cause.code != TL_MISSING_TIME || *names == '\0')
        return false;
    tl_error_set(error, cause.code,
                 "%s. If one of these holds the time, rename it or use --column; they were ignored: %s", cause.detail,
                 names);
    reading->adapter.remedy = reading->adapter.remedy != NULL ? reading->adapter.remedy : "column";
    error->line = cause.line;
    return false;
}

bool tl_read_text(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                  struct tl_error *error)
{
    if (!tl_input_fill(input, error))
        return false;
    if (tl_input_starts_with(input, "\xFF\xFE") || tl_input_starts_with(input, "\xFE\xFF")) {
        tl_error_set(error, TL_BAD_RECORD, "the text is UTF-16; save it as UTF-8, or convert it with iconv -f UTF-16");
        return tl_fail_at_line(error, 1);
    }
    tl_input_skip_mark(input);
    return format->read(reading, input, error);
}

static void warn_of_dates(struct tl_reading *reading)
{
    const struct tl_calendar *calendar = &reading->adapter.calendar;
    if (reading->lacks_zone)
        tl_warn(reading, "no_zone",
                "its dates have no time zone, so it has no UTC; name the zone, as in --zone Europe/Berlin");
    if (calendar->is_unsure)
        tl_warn(reading, "hour_unsure",
                "some of its times lie in the hour that comes twice when summer time ends, and were taken for the "
                "first; if they were in the second, give that hour's offset, as in --zone +01:00");
    if (!reading->is_file && reading->dates.differ && !reading->dates.has_fine_date)
        tl_warn(reading, "coarse_time",
                "its frames are timed by dates in whole seconds, so times are up to 1 s off; if the game "
                "kept its tick rate, use --time-by frames");
}

void tl_warn_of_whole(struct tl_reading *reading)
{
    enum { USUAL_IN_100 = 3, FEWEST = 3 };
    const struct tl_batch *batch = &reading->batch;
    int64_t touched = batch->skipped + batch->clamped;
    reading->line = 0;
    warn_of_dates(reading);
    if (touched >= FEWEST && touched * 100 > (batch->records + batch->skipped) * USUAL_IN_100)
        tl_warn(reading, "much_backwards",
                "%" PRId64 " of %" PRId64 " records went backwards, which is more than lateness explains; unless "
                "the game rolls back, look for a reset, a counter that wraps or a second program",
                touched, batch->records + batch->skipped);
}

static bool check_not_empty(struct tl_reading *reading, struct tl_error *error)
{
    const struct tl_timeline *draft = reading->batch.draft;
    bool has_beside = draft->tags.count + draft->parts.count + draft->trail.count > 0;
    if (reading->batch.records + reading->batch.skipped > 0 || (has_beside && !tl_is_empty(draft)))
        return true;
    reading->adapter.remedy = reading->unwanted > 0 ? "where" : NULL;
    if (reading->unwanted > 0)
        return tl_fail(error, TL_EMPTY_BATCH,
                       "none of its %" PRId64 " rows meets --where; check the header and the value", reading->unwanted);
    return tl_fail(error, TL_EMPTY_BATCH,
                   "there are no records in it; give at least one, such as a frame and its time");
}

void tl_begin_reading(struct tl_reading *reading)
{
    const struct tl_timeline *draft = reading->batch.draft;
    const struct tl_log_options *options = &reading->adapter.options;
    reading->adapter.calendar.zone = options->zone;
    if (options->zone != NULL && !tl_is_empty(draft))
        reading->adapter.calendar.latest_us = tl_max(0, tl_utc_at(draft, &draft->epoch, tl_last_place(&draft->epoch)));
    if (options->backwards != TL_BACKWARDS_REFUSE)
        reading->batch.backwards = options->backwards;
}

static bool check_suits(const struct tl_reading *reading, const struct tl_format *format, struct tl_error *error)
{
    enum tl_input_kind kind = format->is_game ? TL_GAMES_FILE : format->is_binary ? TL_TIMELINE_FILE : TL_ROWS_OF_TEXT;
    if (reading->adapter.options.pick > 1 && format != &TL_SERVER_LOG)
        return tl_fail(error, TL_BAD_REQUEST, "only a server log holds several matches; leave out pick");
    if (reading->now_us != 0 && kind != TL_ROWS_OF_TEXT)
        return tl_fail(error, TL_BAD_REQUEST, "this file has its own times; leave out stamp");
    if (format->is_game && !tl_is_empty(reading->batch.draft))
        return tl_fail(error, TL_CONFLICT,
                       "a game's file is read from its beginning, and this match already has records; post the whole "
                       "file to the match's /merge, or use tickline push");
    return tl_check_log_options(&reading->adapter.options, kind, error);
}

bool tl_read_records(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                     struct tl_error *error)
{
    struct tl_batch *batch = &reading->batch;
    if (!check_suits(reading, format, error))
        return false;
    tl_begin_reading(reading);
    bool ok = tl_has_rows(format) ? tl_read_text(reading, format, input, error)
                                  : tl_input_fill(input, error) && format->read(reading, input, error);
    if (input->is_cut && !format->is_game)
        return tl_fail_as_bad_gzip(error);
    if (!ok)
        return mention_ignored(reading, error);
    tl_warn_of_whole(reading);
    if (!check_not_empty(reading, error) ||
        (!reading->unfinished && tl_has_rows(format) && !tl_check_columns_found(reading, error)))
        return false;
    if (reading->adapter.options.whole_match && !tl_batch_add_here(batch, &(struct tl_record){.event = TL_END}, error))
        return false;
    return tl_update_stretches(batch->draft, error);
}

bool tl_read_file(struct tl_reading *reading, const struct tl_format *format, struct tl_input *input,
                  struct tl_error *error)
{
    struct tl_wire bytes = tl_wire_over(input->window.at, input->window.length);
    reading->is_file = true;
    if (format != &TL_TKL || input->is_cut)
        return tl_read_records(reading, format, input, error);
    return check_suits(reading, format, error) &&
           tl_scan_bytes(&(struct tl_scan){0}, bytes, reading->batch.draft, error);
}
