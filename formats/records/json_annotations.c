/* An annotation's object is read a member at a time, so that its `data` can be kept as it was written. */
#include <string.h>

#include "base/error.h"
#include "formats/records/annotation_reading.h"
#include "formats/text/json.h"

struct members {
    json_t *others; /* All but data, by key. */
    size_t data_length;
    char data[TL_MAX_DATA_BYTES + 1]; /* Enough to tell that it is too long. */
};

static void keep_data(struct tl_slice text, struct members *members)
{
    bool in_string = false;
    bool is_escaped = false;
    for (const char *at = text.at; at < text.at + text.length && members->data_length < sizeof members->data; at++) {
        if (in_string || strchr(" \t\r\n", *at) == NULL)
            members->data[members->data_length++] = *at;
        in_string ^= *at == '"' && !is_escaped;
        is_escaped = *at == '\\' && !is_escaped;
    }
    if (tl_slice_is(text, "null"))
        members->data_length = 0;
}

static json_t *next_value(struct tl_input *input, struct tl_error *error)
{
    size_t used;
    json_t *value = tl_json_parse(input->window, &used, error);
    tl_input_skip(input, used);
    return value;
}

static bool read_value(struct tl_input *input, const char *key, struct members *members, struct tl_error *error)
{
    if (json_object_get(members->others, key) != NULL)
        return tl_fail(error, TL_BAD_RECORD, "\"%.48s\" is given twice; give it once", key);
    if (strcmp(key, "data") != 0)
        return json_object_set_new(members->others, key, next_value(input, error)) == 0;
    struct tl_slice text;
    json_object_set_new(members->others, key, json_null());

    bool ok = tl_json_pass_value(input, &text, error);
    keep_data(text, members);
    return ok;
}

static bool expect(struct tl_input *input, char mark, struct tl_error *error)
{
    bool found;
    return tl_json_accept(input, mark, &found, error) &&
           (found ||
            tl_fail(
                error, TL_BAD_RECORD,
                "the JSON lacks a \"%c\"; write each annotation like {\"at\": {\"frame\": 6400}, \"label\": \"ace\"}",
                mark));
}

static bool read_members(struct tl_input *input, struct members *members, struct tl_error *error)
{
    bool ended = false;
    bool ok = expect(input, '{', error);
    while (ok && (ok = tl_json_accept(input, '}', &ended, error)) && !ended) {
        json_t *key =
            json_object_size(members->others) == 0 || expect(input, ',', error) ? next_value(input, error) : NULL;
        ok = key != NULL && (json_is_string(key) || tl_fail(error, TL_BAD_RECORD, "a key is not a string; quote it")) &&
             expect(input, ':', error) && read_value(input, json_string_value(key), members, error);
        json_decref(key);
    }
    return ok;
}

static bool pin(struct tl_annotation_reading *self, const struct members *members, struct tl_error *error)
{
    json_t *at = json_object_get(members->others, "at");
    json_t *label = json_object_get(members->others, "label");
    struct tl_question question = {0};
    const char *key;
    json_t *value;
    json_object_foreach(members->others, key, value)
    {
        if (strcmp(key, "at") != 0 && strcmp(key, "label") != 0 && strcmp(key, "data") != 0)
            tl_note_ignored(&self->reading, tl_slice_of(key));
    }
    if (at == NULL)
        return tl_fail(error, TL_BAD_RECORD,
                       "the annotation has no \"at\"; give a seek, like {\"at\": {\"frame\": 6400}}");
    if (label != NULL && !json_is_string(label) && !json_is_null(label))
        return tl_fail(error, TL_BAD_RECORD, "label has the wrong type; give a string");
    return tl_question_add_object(&question, at, error) && tl_question_finish(&question, error) &&
           tl_pin_annotation(self, &question, json_string_value(label),
                             (struct tl_slice){members->data, members->data_length}, error);
}

static bool read_object(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    struct members members = {json_object()};
    bool ok = read_members(input, &members, error) && pin((struct tl_annotation_reading *)reading, &members, error);
    if (!ok && members.data_length > TL_MAX_DATA_BYTES)
        tl_check_data_length(members.data_length, error);
    json_decref(members.others);
    return ok;
}

static bool read_array(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    bool ended = false;
    for (int64_t number = 1; !ended; number++) {
        if (!tl_json_before_element(input, number, &ended, error) || (!ended && !read_object(reading, input, error)))
            return tl_fail_at_line(error, number);
    }
    return true;
}

bool tl_read_json_annotations(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    int64_t line = 1;
    if (!tl_json_skip_space(input, &line, error))
        return false;
    if (tl_input_starts_with(input, "["))
        return read_array(reading, input, error);
    while (input->window.length > 0) {
        const char *start = input->window.at;
        if (!read_object(reading, input, error))
            return tl_fail_at_line(error, line);
        for (; start < input->window.at; start++)
            line += *start == '\n';
    }
    return true;
}
