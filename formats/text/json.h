/* What every user of jansson here needs. */
#pragma once

#include <jansson.h>

#include "base/array.h"
#include "formats/text/input.h"

/* For a program, to call first. jansson can drop a digit and go on if an allocation fails, so this makes that end the
 * process. It changes jansson for the whole process, so a library that shares jansson with its host must not call it.
 */
void tl_json_init(void);

/* Parses the value at the start of `text`, of at most 1 MiB, and says how many bytes it took. */
json_t *tl_json_parse(struct tl_slice text, size_t *used, struct tl_error *error);
/* The same where nothing but white space may follow. */
json_t *tl_json_parse_all(struct tl_slice text, struct tl_error *error);

/* The same for a text of up to `most` bytes, where 1 MiB is too little. */
json_t *tl_json_parse_long(struct tl_slice text, size_t most, struct tl_error *error);
/* Passes a value that is to be kept as it is written, and gives its text. It may have numbers of any length. */
bool tl_json_pass_value(struct tl_input *input, struct tl_slice *value, struct tl_error *error);

/* Passes `mark` if it comes next, and the white space around it. */
bool tl_json_accept(struct tl_input *input, char mark, bool *found, struct tl_error *error);
/* Passes what stands before an array's element, for `number` = 1, 2 ..., or else the array's end. */
bool tl_json_before_element(struct tl_input *input, int64_t number, bool *ended, struct tl_error *error);
/* Parses the array that the input holds an element at a time, for `number` = 1, 2 ... After the last, `element` is
 * NULL.
 */
bool tl_json_next_element(struct tl_input *input, int64_t number, json_t **element, struct tl_error *error);
/* Passes white space, and adds the line ends in it to `lines`. */
bool tl_json_skip_space(struct tl_input *input, int64_t *lines, struct tl_error *error);

/* A string's text, or a number's, which is written to `buffer`. False for any other value. */
bool tl_json_scalar_text(const json_t *value, struct tl_text *buffer, struct tl_slice *text);

/* Appends `value` compactly, and releases it. */
bool tl_json_write(json_t *value, tl_bytes *out);

/* The same for what a user wrote, whose fractions may need every digit to be read back as they were. */
bool tl_json_write_exactly(json_t *value, tl_bytes *out);

/* The same with the keys in order, so that the same content is the same bytes. */
bool tl_json_write_sorted(json_t *value, tl_bytes *out);

/* These give null for TL_UNKNOWN or NULL. */
json_t *tl_json_number(int64_t value);
json_t *tl_json_text(const char *text);
json_t *tl_json_utc(struct tl_utc utc);
json_t *tl_json_day(int64_t day);

json_t *tl_json_digest(uint64_t digest);
/* 0 unless the field is a digest. */
uint64_t tl_digest_at(const json_t *object, const char *key);
/* As a seek that finds it. */
json_t *tl_json_instant(struct tl_instant instant);
/* NULL unless the bytes are an object or an array. */
json_t *tl_json_from(const void *bytes, size_t length);

/* NULL unless the field is a string. */
static inline const char *tl_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* 0 unless the field is a whole number. */
static inline int64_t tl_number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline bool tl_json_is(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

/* Gives the value if `ok`, and otherwise releases it and gives NULL. */
static inline json_t *tl_json_if(bool ok, json_t *value)
{
    if (!ok)
        json_decref(value);
    return ok ? value : NULL;
}
