#include "formats/text/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

static void *allocate_or_abort(size_t size)
{
    void *memory = malloc(size);
    if (memory == NULL) {
        fputs("tickline: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void tl_json_init(void)
{
    json_set_alloc_funcs(allocate_or_abort, free);
    json_object_seed(0);
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static json_t *parse(struct tl_slice text, size_t most, size_t flags, size_t *used, struct tl_error *error)
{
    enum { LONGEST_CHARACTER = 4 };
    json_error_t complaint;
    size_t length = text.length < most ? text.length : most;
    /* A failed allocation can cost a number a digit, and still give a value. Only errno tells of that. */
    errno = 0;
    json_t *value = json_loadb(text.at, length, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | flags, &complaint);
    *used = (size_t)complaint.position;
    if (errno == ENOMEM) {
        json_decref(value);
        tl_no_memory(error);
        return NULL;
    }
    if (value != NULL)
        return value;
    if (length < text.length && *used + LONGEST_CHARACTER >= length)
        tl_error_set(error, TL_TOO_LARGE, "a JSON record holds at most 1 MiB; split its array of times");
    else if (json_error_code(&complaint) == json_error_numeric_overflow)
        tl_error_set(error, TL_BAD_RECORD, "a number is too large to read (%s); write it as a string", complaint.text);
    else if (json_error_code(&complaint) == json_error_null_character)
        tl_error_set(error, TL_BAD_RECORD, "a string holds \\u0000; take it out");
    else
        tl_error_set(error, TL_BAD_RECORD, "the JSON is invalid (%s); mend it, and keep to UTF-8", complaint.text);
    return NULL;
}

json_t *tl_json_parse(struct tl_slice text, size_t *used, struct tl_error *error)
{
    return parse(text, TL_MAX_JSON_RECORD, JSON_REJECT_DUPLICATES, used, error);
}

bool tl_json_pass_value(struct tl_input *input, struct tl_slice *value, struct tl_error *error)
{
    *value = input->window;
    json_t *parsed =
        parse(input->window, TL_MAX_JSON_RECORD, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &value->length, error);
    json_decref(parsed);
    tl_input_skip(input, value->length);
    return parsed != NULL;
}

static bool refuse_rest(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_RECORD,
                   "more follows a complete JSON value; put several records in one array, or one on each line as "
                   "JSON Lines");
}

json_t *tl_json_parse_long(struct tl_slice text, size_t most, struct tl_error *error)
{
    size_t used;
    json_t *value = parse(text, most, JSON_REJECT_DUPLICATES, &used, error);
    while (used < text.length && is_space(text.at[used]))
        used++;
    if (value == NULL || used == text.length)
        return value;
    json_decref(value);
    refuse_rest(error);
    return NULL;
}

json_t *tl_json_parse_all(struct tl_slice text, struct tl_error *error)
{
    return tl_json_parse_long(text, TL_MAX_JSON_RECORD, error);
}

bool tl_json_skip_space(struct tl_input *input, int64_t *lines, struct tl_error *error)
{
    while (tl_input_fill(input, error)) {
        if (input->window.length == 0 || !is_space(*input->window.at))
            return true;
        *lines += *input->window.at == '\n';
        tl_input_skip(input, 1);
    }
    return false;
}

bool tl_json_accept(struct tl_input *input, char mark, bool *found, struct tl_error *error)
{
    int64_t lines = 0;
    if (!tl_json_skip_space(input, &lines, error))
        return false;
    *found = input->window.length > 0 && *input->window.at == mark;
    tl_input_skip(input, *found);
    return tl_json_skip_space(input, &lines, error);
}

bool tl_json_before_element(struct tl_input *input, int64_t number, bool *ended, struct tl_error *error)
{
    bool found = false;
    if (number == 1 && (!tl_json_accept(input, '[', &found, error) || !found))
        return tl_fail(error, TL_BAD_RECORD, "this is not a JSON array; put the elements between [ and ]");
    if (!tl_json_accept(input, ']', ended, error))
        return false;
    if (*ended)
        return input->window.length == 0 || refuse_rest(error);
    return number == 1 ||
           (tl_json_accept(input, ',', &found, error) &&
            (found || tl_fail(error, TL_BAD_RECORD, "the array lacks a comma or its closing ]; add it")));
}

bool tl_json_next_element(struct tl_input *input, int64_t number, json_t **element, struct tl_error *error)
{
    bool ended = false;
    size_t used = 0;
    *element = NULL;
    if (tl_json_before_element(input, number, &ended, error) && !ended)
        *element = tl_json_parse(input->window, &used, error);
    tl_input_skip(input, used);
    return *element != NULL || (ended && input->window.length == 0) || tl_fail_at_line(error, number);
}

/* jansson keeps only a real's double. The shortest text that gives it back is what was written, up to 15 digits. */
static void write_real(double real, struct tl_text *buffer)
{
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(buffer->text, sizeof buffer->text, "%.*g", digits, real);
        if (strtod(buffer->text, NULL) == real)
            return;
    }
}

bool tl_json_scalar_text(const json_t *value, struct tl_text *buffer, struct tl_slice *text)
{
    if (json_is_string(value)) {
        *text = (struct tl_slice){json_string_value(value), json_string_length(value)};
        return true;
    }
    if (json_is_integer(value))
        snprintf(buffer->text, sizeof buffer->text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        write_real(json_real_value(value), buffer);
    else
        return false;
    *text = tl_slice_of(buffer->text);
    return true;
}

static int append(const char *text, size_t length, void *context)
{
    tl_bytes *out = context;
    return TL_APPEND(*out, text, length) ? 0 : -1;
}

static bool write_with(json_t *value, size_t flags, tl_bytes *out)
{
    bool ok = json_dump_callback(value, append, out, JSON_COMPACT | JSON_ENCODE_ANY | flags) == 0;
    json_decref(value);
    return ok;
}

bool tl_json_write(json_t *value, tl_bytes *out)
{
    return write_with(value, JSON_REAL_PRECISION(15), out);
}

bool tl_json_write_exactly(json_t *value, tl_bytes *out)
{
    return write_with(value, JSON_REAL_PRECISION(17), out);
}

bool tl_json_write_sorted(json_t *value, tl_bytes *out)
{
    return write_with(value, JSON_REAL_PRECISION(17) | JSON_SORT_KEYS, out);
}

json_t *tl_json_number(int64_t value)
{
    return value == TL_UNKNOWN ? json_null() : json_integer(value);
}

json_t *tl_json_text(const char *text)
{
    return text == NULL ? json_null() : json_string(text);
}

json_t *tl_json_utc(struct tl_utc utc)
{
    return utc.us == TL_UNKNOWN ? json_null() : json_string(tl_format_utc(utc).text);
}

json_t *tl_json_day(int64_t day)
{
    return day == TL_UNKNOWN ? json_null() : json_string(tl_format_day(day).text);
}

json_t *tl_json_digest(uint64_t digest)
{
    return json_sprintf("%016" PRIx64, digest);
}

uint64_t tl_digest_at(const json_t *object, const char *key)
{
    const char *text = tl_text_at(object, key);
    return text != NULL ? strtoull(text, NULL, 16) : 0;
}

json_t *tl_json_instant(struct tl_instant instant)
{
    return json_pack("{sI sI}", "epoch", (json_int_t)instant.epoch, "session_us", (json_int_t)instant.session.us);
}

json_t *tl_json_from(const void *bytes, size_t length)
{
    return length > 0 ? json_loadb(bytes, length, 0, NULL) : NULL;
}
