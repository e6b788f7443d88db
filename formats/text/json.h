/* What every user of jansson here needs. */
#pragma once

#include <jansson.h>

#include "base/array.h"
#include "formats/text/input.h"

/* Call it first. jansson can drop a digit and go on if an allocation fails, so this makes that end the process. */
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
bool tl_json_accept(struct tl_input *input, const char *mark, bool *found, struct tl_error *error);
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

/* These give null for TL_UNKNOWN or NULL. */
json_t *tl_json_number(int64_t value);
json_t *tl_json_text(const char *text);
json_t *tl_json_utc(struct tl_utc utc);
json_t *tl_json_day(int64_t day);
