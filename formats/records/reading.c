#include "formats/records/reading.h"

#include <stdio.h>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/adapter/rewind.h"
#include "formats/adapter/suspicions.h"
#include "timeline/ingest/rules.h"
#include "timeline/model/anchors.h"
#include "timeline/model/states.h"
#include "timeline/query/periods.h"

enum { MOST_IGNORED = 1000, MOST_NAME_BYTES = 256 };

static const struct tl_field *field_among(const struct tl_field *fields, struct tl_slice name, bool any_case)
{
    while (fields->name != NULL && !tl_same_name(name, fields->name, any_case))
        fields++;
    return fields->name != NULL ? fields : NULL;
}

const struct tl_field *tl_field_for(struct tl_reading *reading, struct tl_slice name, bool any_case)
{
    if (reading->kind != NULL)
        return field_among(reading->kind->fields, name, any_case);
    const struct tl_field *field = tl_field_named(name, any_case);
    for (size_t i = 0; i < reading->adapter.options.columns.count; i++) {
        struct tl_column *column = &reading->adapter.options.columns.items[i];
        if (tl_same_name(name, column->header, any_case)) {
            column->found = true;
            return column->field;
        }
        if (field != NULL && field->id == (column->field->id == TL_FIELD_DELTA ? TL_FIELD_SESSION : column->field->id))
            field = NULL; /* The user has said that another column holds this field. */
    }
    return field;
}

unsigned tl_conditions_on(const struct tl_reading *reading, struct tl_slice name, bool any_case)
{
    unsigned conditions = 0;
    for (size_t i = 0; i < reading->adapter.options.conditions.count; i++) {
        struct tl_slice header = reading->adapter.options.conditions.items[i].header;
        if (header.length == name.length && (any_case ? strncasecmp : strncmp)(header.at, name.at, name.length) == 0)
            conditions |= 1U << i;
    }
    return conditions;
}

unsigned tl_conditions_met(const struct tl_reading *reading, unsigned conditions, struct tl_slice value)
{
    for (size_t i = 0; i < reading->adapter.options.conditions.count; i++) {
        if (!tl_same_name(value, reading->adapter.options.conditions.items[i].value, true))
            conditions &= ~(1U << i);
    }
    return conditions;
}

bool tl_is_wanted(struct tl_reading *reading, unsigned met)
{
    bool is_wanted = met == (1U << reading->adapter.options.conditions.count) - 1;
    reading->unwanted += !is_wanted;
    return is_wanted;
}

void tl_note_ignored(struct tl_reading *reading, struct tl_slice name)
{
    char key[MOST_NAME_BYTES + 1];
    size_t length = name.length < MOST_NAME_BYTES ? name.length : MOST_NAME_BYTES;
    memcpy(key, name.at, length);
    key[length] = '\0';
    if (!tl_is_utf8(key, length))
        tl_make_printable(key);
    if (reading->ignored == NULL)
        reading->ignored = json_object();
    if (json_object_size(reading->ignored) < MOST_IGNORED)
        json_object_set_new_nocheck(reading->ignored, key, json_null());
}

void tl_list_ignored(const struct tl_reading *reading, char *out, size_t size)
{
    const char *name;
    json_t *unused;
    size_t length = 0;
    *out = '\0';
    json_object_foreach(reading->ignored, name, unused)
    {
        int added = snprintf(out + length, size - length, "%s%.48s", length > 0 ? ", " : "", name);
        length += (size_t)added;
        if (length + 64 > size) {
            snprintf(out + length, size - length, " ...");
            break;
        }
    }
}

json_t *tl_json_ignored(const struct tl_reading *reading)
{
    json_t *names = json_array();
    const char *name;
    json_t *unused;
    json_object_foreach(reading->ignored, name, unused) json_array_append_new(names, json_string(name));
    return names;
}

/* The ignored name that has `part` nearest its start, or NULL. */
static const char *ignored_name_with(const struct tl_reading *reading, const char *part)
{
    const char *best = NULL;
    const char *name;
    json_t *unused;
    json_object_foreach(reading->ignored, name, unused)
    {
        const char *found = strcasestr(name, part);
        if (found != NULL && (best == NULL || found - name < strcasestr(best, part) - best))
            best = name;
    }
    return best;
}

static const char *unit_in(const char *name)
{
    static const char *const HINTS[][2] = {{"_ms", "ms"},   {"milli", "ms"}, {"_us", "us"},
                                           {"micro", "us"}, {"_ns", "ns"},   {"nano", "ns"}};
    for (size_t i = 0; name != NULL && i < TL_COUNT(HINTS); i++) {
        if (strcasestr(name, HINTS[i][0]) != NULL)
            return HINTS[i][1];
    }
    return name != NULL && strstr(name, "Ms") != NULL ? "ms" : "s";
}

bool tl_refuse_unknown_names(struct tl_reading *reading, const char *what, struct tl_error *error)
{
    char names[TL_NAMES_IN_MESSAGE_BYTES];
    tl_list_ignored(reading, names, sizeof names);
    if (reading->kind != NULL)
        return tl_fail(error, TL_BAD_RECORD, "no %s is known; there are: %s. Name them %s", what, names,
                       reading->kind->names);
    const char *time = ignored_name_with(reading, "time");
    const char *tick = ignored_name_with(reading, "tick");
    const char *unit = unit_in(time);
    reading->adapter.remedy = "column";
    return tl_fail(error, TL_BAD_RECORD,
                   "no %s is a known field, such as frame, session_s or event; there are: %s. Rename them, or on the "
                   "command line name the one that holds each field, with its unit (_s, _ms, _us or _ns): --column "
                   "session_%s=%.48s%s%.48s",
                   what, names, unit, time != NULL ? time : "NAME", tick != NULL ? " --column frame=" : "",
                   tick != NULL ? tick : "");
}

bool tl_check_columns_found(struct tl_reading *reading, struct tl_error *error)
{
    char names[TL_NAMES_IN_MESSAGE_BYTES];
    for (size_t i = 0; i < reading->adapter.options.columns.count; i++) {
        const struct tl_column *column = &reading->adapter.options.columns.items[i];
        if (column->found)
            continue;
        reading->adapter.remedy = "column";
        tl_list_ignored(reading, names, sizeof names);
        return tl_fail(error, TL_BAD_RECORD,
                       "the log has no column \"%.48s\"; correct --column. Its unused columns: %s", column->header,
                       *names != '\0' ? names : "none");
    }
    return true;
}

void tl_reading_release(struct tl_reading *reading)
{
    json_decref(reading->ignored);
    json_decref(reading->columns);
    json_decref(reading->warnings);
    json_decref(reading->matches);
    tl_log_options_release(&reading->adapter.options);
}

/* Known fields can be unused too: each of these means something only beside certain others. */
static void note_unused(struct tl_reading *reading, const struct tl_fields *fields)
{
    const struct tl_record *record = &fields->record;
    /* On a period it is most likely meant for a half that begins at 45:00, so there it gets a sentence with the remedy.
     */
    if (tl_has(record, TL_HAS_MATCH) && record->event == TL_PERIOD)
        tl_warn(reading, "match_ignored",
                "match is ignored on a period, which does not set the match clock; for a half that begins at "
                "45:00, give hud=45:00");
    else if (tl_has(record, TL_HAS_MATCH) && !tl_record_sets_clock(record))
        tl_note_ignored(reading, tl_slice_of(fields->match_field->name));
    if (record->label != NULL && record->event == TL_NO_EVENT && !(record->has & TL_HAS_PAUSED))
        tl_note_ignored(reading, tl_slice_of("label"));
    if (tl_has(record, TL_HAS_HUD))
        return;
    if (record->hud_runs != TL_HUD_RUNS_AS_BEFORE)
        tl_note_ignored(reading, tl_slice_of("hud_runs"));
    if (record->hud_by != TL_HUD_BY_AS_BEFORE)
        tl_note_ignored(reading, tl_slice_of("hud_by"));
    if (record->hud_label != NULL)
        tl_note_ignored(reading, tl_slice_of("hud_label"));
    if (record->hud_exact)
        tl_note_ignored(reading, tl_slice_of("hud_exact"));
}

/* Of two requests that race, or that come through two nodes, the second may have the slightly earlier date. */
static struct tl_record dated_now(const struct tl_reading *reading, struct tl_record record)
{
    const struct tl_timeline *draft = reading->batch.draft;
    int64_t latest_us = tl_utc_at(draft, &draft->epoch, tl_last_place(&draft->epoch));
    bool is_just_behind = latest_us > reading->now_us && latest_us - reading->now_us <= TL_SECOND_US;
    record.has |= TL_HAS_UTC;
    record.utc.us = is_just_behind ? latest_us : reading->now_us;
    return record;
}

static bool add_record(struct tl_reading *reading, const struct tl_record *record, struct tl_error *error)
{
    if ((record->has & (TL_HAS_UTC | TL_HAS_SESSION)) == TL_HAS_UTC) {
        struct tl_record refined = tl_refine(&reading->dates, reading->batch.draft, *record);
        return tl_batch_add(&reading->batch, reading->is_file ? &refined : record, error);
    }
    if (reading->now_us == 0 || (record->has & (TL_HAS_SESSION | TL_HAS_UTC | TL_HAS_FRAME)))
        return tl_batch_add(&reading->batch, record, error);
    /* It is checked first, or its date would make a record of one that has no field. */
    struct tl_record dated = dated_now(reading, *record);
    return tl_check_record(record, error) && tl_batch_add(&reading->batch, &dated, error);
}

static bool start_if_whole(struct tl_reading *reading, struct tl_error *error)
{
    const struct tl_state *state = TL_LAST(reading->batch.draft->states);
    if (!reading->adapter.options.whole_match || state->phase != TL_LOBBY)
        return true;
    struct tl_record start = {.event = TL_START, .has = TL_HAS_PAUSED, .paused = state->paused};
    return tl_batch_add_here(&reading->batch, &start, error);
}

static bool is_earlier_period(const struct tl_timeline *draft, const char *period)
{
    return period != NULL && tl_find_period(draft, period, 0) + 1 < draft->periods.count;
}

static bool add_or_rewind(struct tl_reading *reading, struct tl_record record, const char *period,
                          struct tl_error *error)
{
    const struct tl_timeline *draft = reading->batch.draft;
    struct tl_error refusal = {TL_OK};
    bool rewinds = is_earlier_period(draft, period) && (record.has & (TL_HAS_SESSION | TL_HAS_FRAME));
    record.epoch += tl_has(&record, TL_HAS_EPOCH) && tl_in_range(record.epoch) ? reading->adapter.rewinds : 0;
    if (!rewinds && add_record(reading, &record, &refusal))
        return true;
    rewinds |=
        refusal.code == TL_FRAME_BACKWARDS || (refusal.code == TL_TIME_BACKWARDS && tl_has(&record, TL_HAS_SESSION));
    if (rewinds && !tl_rewind_to(&reading->batch, &record, period, error))
        return false;
    record.epoch += rewinds;
    reading->adapter.rewinds += rewinds;
    return add_record(reading, &record, error);
}

static bool add_of_row(struct tl_reading *reading, const struct tl_record *record, const char *period,
                       struct tl_error *error)
{
    if (reading->is_file && !tl_check_year(reading->batch.draft, record, error))
        return false;
    if (!(reading->adapter.options.rewinds ? add_or_rewind(reading, *record, period, error)
                                           : add_record(reading, record, error)))
        return tl_hint_at_option(&reading->adapter, reading->batch.draft, record, error);
    return start_if_whole(reading, error);
}

/* A lap ends where the next one's first row is. If the frames begin again there too, it is one frame further on. */
static bool finish_lap(struct tl_reading *reading, const struct tl_record *row, int64_t step_us, struct tl_error *error)
{
    const struct tl_epoch_row *epoch = &reading->batch.draft->epoch;
    struct tl_record end = {TL_HAS_SESSION, .session = {epoch->to_us + step_us}};
    if (epoch->frames > 1 && tl_has(row, TL_HAS_FRAME) && row->frame < epoch->last.frame) {
        end.has |= TL_HAS_FRAME;
        end.frame = epoch->last.frame + (epoch->last.frame - epoch->first.frame) / (epoch->frames - 1);
    }
    return step_us == 0 || tl_batch_add(&reading->batch, &end, error);
}

/* Before a period's first row. A break is a pause, which the caller lifts once the row is in. */
static bool bridge_periods(struct tl_reading *reading, const struct tl_record *row, bool *is_break,
                           struct tl_error *error)
{
    const struct tl_timeline *draft = reading->batch.draft;
    const struct tl_epoch_row *epoch = &draft->epoch;
    struct tl_spacing spacing = reading->adapter.spacing;
    reading->adapter.spacing = (struct tl_spacing){0};
    if (draft->periods.count == 0 || !tl_is_running(TL_LAST(draft->states)))
        return true;
    if (tl_has(row, TL_HAS_EPOCH) && row->epoch + reading->adapter.rewinds > epoch->number)
        return !tl_has(row, TL_HAS_SESSION) || row->session.us >= epoch->to_us ||
               draft->timing.by != TL_TIMED_BY_SESSION ||
               finish_lap(reading, row, tl_step_between_laps(&spacing, draft), error);
    int64_t gap_us = tl_has(row, TL_HAS_SESSION) ? row->session.us - epoch->to_us
                     : tl_has(row, TL_HAS_UTC) && draft->timing.by == TL_TIMED_BY_UTC
                         ? row->utc.us - tl_utc_at(draft, epoch, tl_last_place(epoch))
                         : 0;
    *is_break = tl_is_break(&spacing, gap_us);
    return !*is_break ||
           tl_batch_add_here(&reading->batch, &(struct tl_record){.event = TL_PAUSE, .label = "break"}, error);
}

static bool add_adapted(struct tl_reading *reading, const struct tl_adapted *adapted, const char *period,
                        struct tl_error *error)
{
    const struct tl_epoch_row *epoch = &reading->batch.draft->epoch;
    const struct tl_record *row = adapted->count > 0 ? &adapted->records[adapted->count - 1] : NULL;
    int64_t number = tl_is_empty(reading->batch.draft) ? TL_UNKNOWN : epoch->number;
    int64_t latest_us = epoch->to_us;
    bool is_break = false;
    bool is_rewound = reading->adapter.options.rewinds && is_earlier_period(reading->batch.draft, period);
    bool ok = adapted->period == NULL || row == NULL || is_rewound || bridge_periods(reading, row, &is_break, error);
    for (size_t i = 0; ok && i < adapted->count; i++)
        ok = add_of_row(reading, &adapted->records[i], period, error);
    if (ok && adapted->period == NULL && epoch->number == number)
        tl_note_step(&reading->adapter.spacing, epoch->to_us - latest_us);
    return ok && (!is_break || row->event == TL_PAUSE || (tl_has(row, TL_HAS_PAUSED) && row->paused) ||
                  tl_batch_add_here(&reading->batch, &(struct tl_record){.event = TL_RESUME}, error));
}

bool tl_add_row(struct tl_reading *reading, const struct tl_fields *fields, struct tl_error *error)
{
    if (reading->kind != NULL)
        return reading->kind->take(reading, fields, error);
    note_unused(reading, fields);
    if (!reading->adapter.options.adapts)
        return add_of_row(reading, &fields->record, NULL, error);
    struct tl_adapted adapted;
    bool ok = tl_adapt_row(&reading->adapter, reading->batch.draft, fields, &adapted, error) &&
              add_adapted(reading, &adapted, fields->given & 1U << TL_FIELD_PERIOD ? fields->period : NULL, error);
    if (!ok || adapted.period == NULL)
        return ok;
    /* A row that has nothing but its period must have a time as any event does. */
    struct tl_record period = {.event = TL_PERIOD, .label = adapted.period};
    return adapted.count > 0 ? tl_batch_add_here(&reading->batch, &period, error)
                             : add_of_row(reading, &period, NULL, error);
}
