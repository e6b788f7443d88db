#include "formats/adapter/adapter.h"

#include <string.h>

#include "base/error.h"
#include "timeline/ingest/rules.h"
#include "timeline/query/periods.h"

enum { NANOSECONDS = -3 }; /* As a field's form. */

/* `is_local` says that the time still needs its zone. */
static bool read_date(struct tl_adapter *adapter, int form, struct tl_slice text, int64_t *us, bool *is_local,
                      struct tl_error *error)
{
    const char *format = adapter->options.time_format;
    bool has_zone = false;
    bool ok;
    if (form == TL_IN_DOTNET_TICKS) {
        has_zone = adapter->options.zone == NULL; /* They are most often those of DateTime.UtcNow. */
        ok = tl_read_dotnet_ticks(text, us, error);
    } else if (form == TL_IN_SPREADSHEET_DAYS) {
        ok = tl_read_spreadsheet_date(text, us, error);
    } else if (format != NULL) {
        has_zone = strstr(format, "%z") != NULL || strstr(format, "%:z") != NULL || strstr(format, "%SZ") != NULL ||
                   strstr(format, "%fZ") != NULL;
        ok = tl_read_formatted_time(text, format, us, error);
    } else {
        ok = tl_read_date_time(text, us, &has_zone, error) ||
             tl_fail_after(error, "; or say how the log writes it, with --time-format or --unit");
    }
    *is_local = !has_zone;
    adapter->remedy = ok ? NULL : "time_format unit";
    return ok;
}

static bool place_in_zone(struct tl_adapter *adapter, struct tl_slice text, int64_t *us, struct tl_error *error)
{
    if (adapter->options.zone != NULL && tl_to_utc(&adapter->calendar, *us, us, error))
        return true;
    adapter->remedy = "zone";
    return adapter->options.zone == NULL &&
           tl_fail(error, TL_BAD_RECORD,
                   "\"%.*s\" has no time zone; name the log's, as in --zone America/New_York or --zone UTC",
                   TL_QUOTE(text));
}

/* .NET ticks of our time, read as Unix nanoseconds, give dates in early 1990, and lengths of a hundredth. */
static bool check_not_ticks(struct tl_adapter *adapter, int64_t utc_us, struct tl_error *error)
{
    static const int64_t YEAR_2000_US = 630822816000000;
    static const int64_t YEAR_2100_US = 662380416000000;
    if (utc_us < YEAR_2000_US || utc_us > YEAR_2100_US)
        return true;
    adapter->remedy = "column unit";
    return tl_fail(error, TL_BAD_RECORD,
                   "as nanoseconds this is a date in 1990, so it is more likely in .NET ticks; read it with --column "
                   "utc=HEADER --unit utc=dotnet");
}

static bool read_time(struct tl_adapter *adapter, const struct tl_field *field, struct tl_slice text, int64_t *value,
                      struct tl_error *error)
{
    const struct tl_log_options *options = &adapter->options;
    int form = tl_has_unit(options, field) ? options->units[field->id] : field->form;
    bool is_local;
    if (tl_has_unit(options, field) && field->form < TL_AS_CLOCK && field->form != form)
        return tl_fail(error, TL_BAD_RECORD,
                       "its name has another unit than --unit gives; map it to the bare name with --column");
    if (field->id == TL_FIELD_DELTA && form != TL_AS_CLOCK)
        return tl_read_decimal(text, form + 3, value, error);
    if (field->id == TL_FIELD_DELTA)
        return tl_read_clock(text, value, error) && (*value *= 1000, true);
    if (form <= TL_AS_CLOCK)
        return tl_read_value(text, form, value, error) &&
               (field->id != TL_FIELD_UTC || form != NANOSECONDS || check_not_ticks(adapter, *value, error));
    return read_date(adapter, form, text, value, &is_local, error) &&
           (!is_local || place_in_zone(adapter, text, value, error));
}

static const struct tl_renamed_event *renaming_of(const struct tl_log_options *options, struct tl_slice name)
{
    for (size_t i = 0; i < options->events.count; i++) {
        struct tl_slice own = options->events.items[i].name;
        if (own.length == name.length && strncasecmp(own.at, name.at, name.length) == 0)
            return &options->events.items[i];
    }
    return NULL;
}

static bool read_event(struct tl_adapter *adapter, struct tl_fields *fields, const struct tl_field *field,
                       struct tl_slice text, bool any_case, struct tl_error *error)
{
    const struct tl_log_options *options = &adapter->options;
    const struct tl_renamed_event *renamed = renaming_of(options, text);
    if (renamed == NULL && tl_set_text(fields, field, text, any_case, error))
        return true;
    if (renamed == NULL && (renamed = renaming_of(options, tl_slice_of("*"))) == NULL) {
        if (fields->given & 1U << field->id)
            return false;
        adapter->remedy = "event";
        return tl_fail_after(error, "; or say what it stands for, as in --event round_start=period");
    }
    if (text.length > TL_MAX_LABEL)
        return tl_fail(error, TL_BAD_RECORD, "the event's name is too long for a label; shorten it to %d bytes",
                       TL_MAX_LABEL);
    memcpy(fields->event_name, text.at, text.length);
    fields->event_name[text.length] = '\0';
    return tl_set_value(fields, field, renamed->event, error);
}

bool tl_adapt_text(struct tl_adapter *adapter, struct tl_fields *fields, const struct tl_field *field,
                   struct tl_slice text, bool any_case, struct tl_error *error)
{
    int64_t value = 0;
    if (field->form != TL_AS_LABEL && tl_says_absent(text))
        return true;
    if (field->id == TL_FIELD_EVENT)
        return read_event(adapter, fields, field, text, any_case, error);
    bool may_be_ticks = field->id == TL_FIELD_UTC && field->form == NANOSECONDS;
    if (field->form != TL_AS_RFC_3339 && field->id != TL_FIELD_DELTA && !may_be_ticks &&
        !tl_has_unit(&adapter->options, field))
        return tl_set_text(fields, field, text, any_case, error);
    return read_time(adapter, field, text, &value, error) ? tl_set_value(fields, field, value, error)
                                                          : tl_fail_within(error, "%s", field->name);
}

static bool opens_epoch(const struct tl_timeline *draft, const struct tl_record *record)
{
    return tl_is_empty(draft) || (tl_has(record, TL_HAS_EPOCH) && record->epoch > draft->epoch.number);
}

static bool has_deltas(const struct tl_log_options *options)
{
    bool found = false;
    for (size_t i = 0; i < options->columns.count; i++)
        found |= options->columns.items[i].field->id == TL_FIELD_DELTA;
    return found;
}

/* Deltas are added up before they are rounded, or a million of 16.6667 ms would drift by a third of a second. */
static void add_delta(struct tl_adapter *adapter, const struct tl_timeline *draft, const struct tl_fields *fields,
                      struct tl_record *record)
{
    int64_t ns = adapter->spare_ns + (fields->given & 1U << TL_FIELD_DELTA ? fields->delta_ns : 0);
    int64_t us = tl_floor_div(ns + 500, 1000);
    adapter->spare_ns = ns - us * 1000;
    record->has |= TL_HAS_SESSION;
    record->session.us = draft->epoch.to_us + us;
}

/* The number nearest to `near` that the counter would show as `shown`. */
static int64_t unwrapped(int64_t shown, int64_t near, int64_t wrap)
{
    return shown + tl_floor_div(near - shown + wrap / 2, wrap) * wrap;
}

/* Rows may be more than a whole turn apart, so where their times and the rate tell how far the counter went, they are
 * used. Otherwise it is taken to have gone on, unless it is just a little behind.
 */
static void unwrap(const struct tl_timeline *draft, int64_t wrap, struct tl_record *record)
{
    const struct tl_epoch_row *epoch = &draft->epoch;
    int64_t rate_uhz = TL_LAST(draft->states)->rate_uhz;
    int64_t least = epoch->last.frame + wrap / 2 - wrap / 16;
    bool is_timed = tl_has(record, TL_HAS_SESSION) && !TL_LAST(draft->states)->paused;
    double since_s = is_timed ? (double)(record->session.us - epoch->last.session_us) / 1e6 : 0;
    double frames = since_s * (double)rate_uhz / 1e6;
    int64_t expected = epoch->last.frame + (frames > 0 && frames < (double)TL_MAX_VALUE ? (int64_t)frames : 0);
    if (tl_has(record, TL_HAS_FRAME))
        record->frame = unwrapped(record->frame, tl_max(least, expected), wrap);
    if (tl_has(record, TL_HAS_TO_FRAME))
        record->to_frame =
            unwrapped(record->to_frame, (tl_has(record, TL_HAS_FRAME) ? record->frame : expected) - wrap / 2 + 1, wrap);
}

static bool begins_period(const struct tl_timeline *draft, const struct tl_fields *fields)
{
    return (fields->given & 1U << TL_FIELD_PERIOD) && !tl_ends_match(tl_kind_of(fields->record.event)) &&
           (draft->periods.count == 0 || strcmp(tl_label(draft, TL_LAST(draft->periods)->label), fields->period) != 0);
}

/* A half whose time or frames begin again is an epoch of its own. */
static void go_on_in_period(const struct tl_timeline *draft, struct tl_record *record)
{
    const struct tl_epoch_row *epoch = &draft->epoch;
    if (!opens_epoch(draft, record) &&
        ((tl_has(record, TL_HAS_SESSION) && record->session.us < epoch->to_us) ||
         (tl_has(record, TL_HAS_FRAME) && epoch->frames > 0 && record->frame < epoch->last.frame))) {
        record->epoch = epoch->number + 1;
        record->has |= TL_HAS_EPOCH;
    }
}

static struct tl_record adapt_fields(struct tl_adapter *adapter, const struct tl_timeline *draft,
                                     const struct tl_fields *fields)
{
    const struct tl_log_options *options = &adapter->options;
    struct tl_record record = fields->record;
    if (record.label == NULL && record.event != TL_NO_EVENT && *fields->event_name != '\0')
        record.label = fields->event_name;
    if (options->times_by_frames)
        record.has &= ~(unsigned)TL_HAS_SESSION;
    else if (has_deltas(options))
        add_delta(adapter, draft, fields, &record);
    if (begins_period(draft, fields) &&
        !(options->rewinds && tl_find_period(draft, fields->period, 0) < draft->periods.count))
        go_on_in_period(draft, &record);
    bool has_frames = !opens_epoch(draft, &record) && draft->epoch.frames > 0;
    if (options->wrap > 0 && has_frames)
        unwrap(draft, options->wrap, &record);
    if (options->rows_are_frames) {
        record.has |= TL_HAS_FRAME;
        record.frame = has_frames ? draft->epoch.last.frame + 1 : 0;
    }
    return record;
}

/* The option's rate holds from the input's first row on. In an epoch that is under way it must already time the frames
 * up to that row, so there it is a record of its own. */
static bool set_rate(struct tl_adapter *adapter, const struct tl_timeline *draft, struct tl_record *record,
                     struct tl_adapted *adapted, struct tl_error *error)
{
    int64_t rate_uhz = adapter->options.rate_uhz;
    double rate = (double)rate_uhz / 1e6;
    adapter->has_set_rate = true;
    if (tl_has(record, TL_HAS_TICK_RATE) && llabs((int64_t)(record->tick_rate * 1e6) - rate_uhz) > 1)
        return tl_fail(error, TL_BAD_RECORD, "the log has a tick rate of its own, %g; leave out --tick-rate",
                       record->tick_rate);
    if (opens_epoch(draft, record)) {
        record->has |= TL_HAS_TICK_RATE;
        record->tick_rate = rate;
    } else if (TL_LAST(draft->states)->rate_uhz != rate_uhz) {
        adapted->records[adapted->count++] = (struct tl_record){TL_HAS_TICK_RATE, .tick_rate = rate};
    }
    return true;
}

/* An epoch that opens with a date is timed by its dates, so here it is opened without one. */
static bool time_by_frames(const struct tl_timeline *draft, const struct tl_record *record, struct tl_adapted *adapted,
                           struct tl_error *error)
{
    if (opens_epoch(draft, record))
        adapted->records[adapted->count++] =
            (struct tl_record){TL_HAS_EPOCH, .epoch = tl_has(record, TL_HAS_EPOCH) ? record->epoch : 0};
    return opens_epoch(draft, record) || draft->timing.by != TL_TIMED_BY_UTC ||
           tl_fail(
               error, TL_BAD_RECORD,
               "the epoch's earlier records were timed by their dates; give --time-by frames from its first record on");
}

bool tl_adapt_row(struct tl_adapter *adapter, const struct tl_timeline *draft, const struct tl_fields *fields,
                  struct tl_adapted *adapted, struct tl_error *error)
{
    struct tl_record record = adapt_fields(adapter, draft, fields);
    adapted->count = 0;
    adapted->period = begins_period(draft, fields) ? fields->period : NULL;
    if (adapter->options.rate_uhz > 0 && !adapter->has_set_rate && !set_rate(adapter, draft, &record, adapted, error))
        return false;
    if (adapter->options.times_by_frames && tl_has(&record, TL_HAS_UTC) &&
        !time_by_frames(draft, &record, adapted, error))
        return false;
    bool was_only_an_event = record.has == 0 && record.event == TL_NO_EVENT &&
                             (fields->given & (1U << TL_FIELD_EVENT | 1U << TL_FIELD_PERIOD));
    if (!was_only_an_event)
        adapted->records[adapted->count++] = record;
    return true;
}
