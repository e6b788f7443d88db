/* Records from JSON, parsed one at a time so that memory stays bounded. */
#include "formats/records/json_records.h"

#include "base/error.h"
#include "formats/records/quick_record.h"
#include "formats/records/reading.h"
#include "formats/text/cells.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "timeline/ingest/thin.h"

enum layout { ONE_VALUE, LINES, ANY_VALUES };

static bool wrong_type(const struct tl_field *field, const char *expected, struct tl_error *error)
{
    return tl_fail(error, TL_BAD_RECORD, "%s has the wrong type; give %s", field->name, expected);
}

static bool set_field(struct tl_adapter *adapter, struct tl_fields *fields, const struct tl_field *field,
                      const json_t *value, struct tl_error *error)
{
    if (json_is_string(value) && field->form == TL_AS_TRUTH && tl_says_absent(tl_slice_of(json_string_value(value))))
        return true;
    if (field->form == TL_AS_TRUTH)
        return json_is_boolean(value) ? tl_set_value(fields, field, json_is_true(value), error)
                                      : wrong_type(field, "true or false, without quotes", error);
    bool may_be_number = tl_is_number(field->form) || field->id == TL_FIELD_PERIOD ||
                         (field->id == TL_FIELD_EVENT && adapter->options.events.count > 0);
    if (!may_be_number && !json_is_string(value))
        return wrong_type(field, "a string", error);
    if (!adapter->options.adapts && json_is_integer(value) && (field->form == 0 || field->form == TL_AS_WHOLE) &&
        tl_in_range(json_integer_value(value)))
        return tl_set_value(fields, field, json_integer_value(value), error);
    struct tl_text buffer;
    struct tl_slice text;
    if (!tl_json_scalar_text(value, &buffer, &text))
        return wrong_type(field, "a number or a string", error);
    return tl_adapt_text(adapter, fields, field, field->form == TL_AS_WORD ? tl_trim(text) : text, true, error);
}

bool tl_read_json_record(json_t *object, struct tl_fields *fields, struct tl_error *error)
{
    const char *key;
    json_t *value;
    tl_fields_clear(fields);
    if (!json_is_object(object))
        return tl_fail(error, TL_BAD_RECORD, "the record is not a JSON object; write it like {\"event\": \"pause\"}");
    json_object_foreach(object, key, value)
    {
        const struct tl_field *field = tl_field_named(tl_slice_of(key), false);
        if (field == NULL && !tl_is_users_name(key))
            return tl_fail(error, TL_BAD_RECORD, "a record has no field \"%.48s\"; correct it, or leave it out", key);
        if (field != NULL && !json_is_null(value) && !set_field(&(struct tl_adapter){0}, fields, field, value, error))
            return false;
    }
    return true;
}

static bool fail_at_time(size_t index, struct tl_error *error)
{
    return tl_fail_within(error, "time %zu of the array", index + 1);
}

/* The times after the first in an array, each for the next frame. */
static bool add_later_frames(struct tl_reading *reading, const struct tl_field *field, const json_t *times,
                             int64_t first_frame, struct tl_error *error)
{
    for (size_t i = 1; i < json_array_size(times); i++) {
        struct tl_fields fields;
        tl_fields_clear(&fields);
        fields.record = (struct tl_record){.has = TL_HAS_FRAME, .frame = first_frame + (int64_t)i};
        if (!set_field(&reading->adapter, &fields, field, json_array_get(times, i), error) ||
            !tl_add_row(reading, &fields, error))
            return fail_at_time(i, error);
    }
    return true;
}

static bool is_wanted(struct tl_reading *reading, json_t *object)
{
    unsigned met = 0;
    const char *key;
    json_t *value;
    json_object_foreach(reading->adapter.options.conditions.count > 0 ? object : NULL, key, value)
    {
        struct tl_text buffer;
        struct tl_slice text = tl_slice_of(json_is_true(value) ? "true" : "false");
        if (json_is_boolean(value) || tl_json_scalar_text(value, &buffer, &text))
            met |= tl_conditions_met(reading, tl_conditions_on(reading, tl_slice_of(key), false), text);
    }
    return tl_is_wanted(reading, met);
}

/* An export says so if its match was thinned, and the match that is read from it must not pass for a full one. */
static bool add_thinning(struct tl_reading *reading, const json_t *object, struct tl_error *error)
{
    uint8_t extra[TL_THINNING_BYTES];
    struct tl_thinning thinning = {tl_number_at(object, "thinned_within_us"), tl_number_at(object, "thinned_frames"),
                                   tl_digest_at(object, "thinned_digest")};
    struct tl_entry note = tl_note_of_thinning(thinning, tl_number_at(object, "session_us"), extra);
    if (tl_is_empty(reading->batch.draft) || thinning.within_us < 0 || !tl_in_range(thinning.within_us) ||
        thinning.frames < 0)
        return tl_fail(error, TL_BAD_RECORD,
                       "the note of thinning is malformed or out of place; export the match again");
    return tl_batch_add_entry(&reading->batch, &note, error);
}

static bool add_fields(struct tl_reading *reading, json_t *object, struct tl_error *error)
{
    struct tl_fields fields;
    const struct tl_field *times_field = NULL;
    const json_t *times = NULL;
    bool any_known = false;
    const char *key;
    json_t *value;
    tl_fields_clear(&fields);
    json_object_foreach(object, key, value)
    {
        const struct tl_field *field = tl_field_for(reading, tl_slice_of(key), false);
        any_known |= field != NULL;
        if (field == NULL) {
            if (tl_conditions_on(reading, tl_slice_of(key), false) == 0)
                tl_note_ignored(reading, tl_slice_of(key));
        } else if (field->id == TL_FIELD_SESSION && json_array_size(value) > 0) {
            times_field = field;
            times = value;
            if (!set_field(&reading->adapter, &fields, field, json_array_get(times, 0), error))
                return false;
        } else if (!json_is_null(value) && !set_field(&reading->adapter, &fields, field, value, error)) {
            return false;
        }
    }
    if (!any_known && json_object_size(object) > 0)
        return tl_refuse_unknown_names(reading, "key", error);
    if (times != NULL && !(fields.record.has & TL_HAS_FRAME))
        return tl_fail(error, TL_BAD_RECORD, "an array of times has no frame; add the frame of its first time");
    return tl_add_row(reading, &fields, error) &&
           (times == NULL || add_later_frames(reading, times_field, times, fields.record.frame, error));
}

static bool add_object(struct tl_reading *reading, json_t *object, struct tl_error *error)
{
    if (!json_is_object(object))
        return tl_fail(error, TL_BAD_RECORD,
                       "a record must be a JSON object, like {\"frame\": 0, \"session_ms\": 1500}");
    if (reading->kind == NULL && json_object_get(object, "thinned_digest") != NULL)
        return add_thinning(reading, object, error);
    return !is_wanted(reading, object) || add_fields(reading, object, error);
}

/* Whether the next record is quick, and nothing else is where it should end. */
static bool is_quick(const struct tl_reading *reading, enum layout layout, struct tl_slice text,
                     struct tl_quick_record *record)
{
    if (reading->kind != NULL || reading->adapter.options.adapts || !tl_scan_quick_record(text, record))
        return false;
    size_t left = text.length - record->length;
    return left == 0 || (text.at[record->length] == '\n' && (layout != ONE_VALUE || left == 1));
}

static bool add_quick(struct tl_reading *reading, struct tl_quick_record *quick, struct tl_error *error)
{
    struct tl_fields fields;
    tl_fields_clear(&fields);
    fields.record = (struct tl_record){.has = TL_HAS_FRAME | TL_HAS_SESSION, .frame = quick->frame};
    for (size_t i = 0; tl_next_quick_time(quick, &fields.record.session.us); i++, fields.record.frame++) {
        if (!tl_add_row(reading, &fields, error))
            return i > 0 && fail_at_time(i, error);
    }
    return true;
}

static bool read_array(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    json_t *element;
    for (int64_t number = 1; tl_json_next_element(input, number, &element, error); number++) {
        if (element == NULL)
            return true;
        reading->line = number;
        bool ok = add_object(reading, element, error);
        json_decref(element);
        if (!ok)
            return tl_fail_at_line(error, number);
    }
    return false;
}

/* Parses the next record, which under LINES must fill its line, and under ONE_VALUE the input. */
static json_t *next_object(struct tl_input *input, enum layout layout, int64_t *lines, struct tl_error *error)
{
    struct tl_slice text = input->window;
    const char *line_end = layout == LINES ? memchr(text.at, '\n', text.length) : NULL;
    size_t used = line_end != NULL ? (size_t)(line_end - text.at) : text.length;
    json_t *object = layout == ANY_VALUES ? tl_json_parse(text, &used, error)
                                          : tl_json_parse_all((struct tl_slice){text.at, used}, error);
    for (size_t i = 0; layout == ANY_VALUES && i < used; i++)
        *lines += text.at[i] == '\n';
    tl_input_skip(input, used);
    return object;
}

static bool add_next(struct tl_reading *reading, enum layout layout, struct tl_input *input, int64_t *lines,
                     struct tl_error *error)
{
    struct tl_quick_record quick;
    if (is_quick(reading, layout, input->window, &quick)) {
        tl_input_skip(input, quick.length);
        return add_quick(reading, &quick, error);
    }
    json_t *object = next_object(input, layout, lines, error);
    bool ok = object != NULL && add_object(reading, object, error);
    json_decref(object);
    return ok;
}

static bool read_json(struct tl_reading *reading, enum layout layout, struct tl_input *input, struct tl_error *error)
{
    int64_t line = 1;
    if (!tl_json_skip_space(input, &line, error))
        return false;
    if (layout != LINES && tl_input_starts_with(input, "["))
        return read_array(reading, input, error);
    while (input->window.length > 0) {
        reading->line = layout == ONE_VALUE ? 1 : line;
        if (!add_next(reading, layout, input, &line, error))
            return tl_fail_at_line(error, reading->line);
        if (!tl_json_skip_space(input, &line, error))
            return false;
    }
    return true;
}

static bool read_one_value(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    return read_json(reading, ONE_VALUE, input, error);
}

static bool read_lines(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    return read_json(reading, LINES, input, error);
}

static bool read_any_values(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    return read_json(reading, ANY_VALUES, input, error);
}

/* A byte-order mark and white space may come first. */
static bool begins(struct tl_slice start)
{
    size_t at = 0;
    while (at < start.length && strchr("\xEF\xBB\xBF \t\r\n", start.at[at]) != NULL)
        at++;
    return at < start.length && (start.at[at] == '{' || start.at[at] == '[');
}

const struct tl_format TL_JSON = {TL_JSON_TYPE, .read = read_one_value};
const struct tl_format TL_JSON_LINES = {TL_LINES_TYPE, .read = read_lines};
const struct tl_format TL_JSON_VALUES = {NULL, {".json", ".jsonl", ".ndjson"}, begins, read_any_values};
