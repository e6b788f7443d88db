#include "formats/answers/seek_arrays.h"

#include <assert.h>
#include <ctype.h>
#include <stddef.h>

#include "formats/answers/question.h"
#include "formats/text/json.h"
#include "timeline/model/decoded.h"

enum { SLICE = 1024 };

enum kind { NUMBER, UTC, PHASE, FLAG, LABEL };

struct tl_column {
    const char *name;
    enum kind kind;
    size_t offset; /* Of its pointer, in struct tl_columns. */
};

/* clang-format off */
#define COLUMN(name, kind) {#name, kind, offsetof(struct tl_columns, name)}
static const struct tl_column COLUMNS[] = {
    COLUMN(match_us, NUMBER),   COLUMN(frame, NUMBER),       COLUMN(epoch, NUMBER),      COLUMN(session_us, NUMBER),
    COLUMN(logic_us, NUMBER),   COLUMN(recorded_us, NUMBER), COLUMN(utc_us, NUMBER),
    {"utc", UTC, offsetof(struct tl_columns, utc_us)},
    COLUMN(period, LABEL),      COLUMN(elapsed_us, NUMBER),  COLUMN(hud_us, NUMBER),     COLUMN(hud_label, LABEL),
    COLUMN(phase, PHASE),       COLUMN(paused, FLAG),        COLUMN(superseded, FLAG),
};
/* clang-format on */
static_assert(TL_COUNT(COLUMNS) <= TL_MAX_ANSWER_COLUMNS, "a request may ask for every column");

/* Reading */

static bool refuse_column(struct tl_slice name, struct tl_error *error)
{
    char names[TL_MAX_ANSWER_COLUMNS * sizeof "recorded_us, "];
    char *end = names;
    for (size_t i = 0; i < TL_COUNT(COLUMNS); i++)
        end = tl_put_text(tl_put_text(end, i > 0 ? ", " : ""), COLUMNS[i].name);
    return tl_fail(error, TL_BAD_REQUEST, "to has \"%.*s\"; list any of %.*s", TL_QUOTE(name), (int)(end - names),
                   names);
}

/* The codes come in any case, and a column that is named twice comes once. */
static bool add_column(struct tl_seek_arrays *arrays, struct tl_slice name, struct tl_error *error)
{
    bool is_there = tl_slice_is(name, "code");
    for (size_t i = 0; i < arrays->column_count; i++)
        is_there |= tl_slice_is(name, arrays->columns[i]->name);
    for (size_t i = 0; !is_there && i < TL_COUNT(COLUMNS); i++) {
        is_there = tl_slice_is(name, COLUMNS[i].name);
        if (is_there)
            arrays->columns[arrays->column_count++] = &COLUMNS[i];
    }
    return is_there || refuse_column(name, error);
}

static bool read_columns(struct tl_seek_arrays *arrays, const char *to, struct tl_error *error)
{
    for (size_t length; to != NULL; to = to[length] == ',' ? to + length + 1 : NULL) {
        length = strcspn(to, ",");
        if (!add_column(arrays, (struct tl_slice){to, length}, error))
            return false;
    }
    return arrays->column_count > 0 || add_column(arrays, tl_slice_of("match_us"), error);
}

static bool refuse_shape(struct tl_error *error)
{
    return tl_fail(error, TL_BAD_REQUEST,
                   "the body is no object of arrays; write it like {\"frame\": [6400, 6464], \"epoch\": [0, 1]}");
}

static bool expect(struct tl_input *input, char mark, struct tl_error *error)
{
    bool found = false;
    return tl_json_accept(input, mark, &found, error) && (found || refuse_shape(error));
}

/* How much of the text is a bare number. That is left to the reader of times, which is quicker than a JSON parser, and
 * loses no digit. */
static size_t number_length(struct tl_slice text)
{
    size_t length = 0;
    for (; length < text.length; length++) {
        char c = text.at[length];
        if ((c < '0' || c > '9') && c != '-' && (length == 0 || (c != '.' && c != 'e' && c != 'E' && c != '+')))
            break;
    }
    return length;
}

/* Leaves `value` as it is for null. */
static bool read_value(struct tl_input *input, const struct tl_seek_name *name, int64_t *value, struct tl_error *error)
{
    struct tl_slice text = {input->window.at, number_length(input->window)};
    if (text.length > 0) {
        tl_input_skip(input, text.length);
        return tl_read_argument(name->text, text, name->form, value, error);
    }
    json_t *other = tl_json_parse(input->window, &text.length, error);
    if (other == NULL)
        return tl_fail_as(error, TL_BAD_REQUEST);
    tl_input_skip(input, text.length);
    bool ok =
        json_is_null(other) ||
        (json_is_string(other)
             ? tl_read_argument(name->text, tl_slice_of(json_string_value(other)), name->form, value, error)
             : tl_fail(error, TL_BAD_REQUEST, "%s has the wrong type; give a number, a string or null", name->text));
    json_decref(other);
    return ok;
}

static bool read_array(struct tl_input *input, const struct tl_seek_name *name, tl_numbers *numbers,
                       struct tl_error *error)
{
    bool is_epoch = name->part == TL_ASKS_EPOCH;
    bool is_empty = false;
    if (!expect(input, '[', error) || !tl_json_accept(input, ']', &is_empty, error))
        return false;
    for (bool goes_on = !is_empty; goes_on;) {
        int64_t value = TL_UNKNOWN;
        if (numbers->count == TL_MAX_SEEKS)
            return tl_fail(error, TL_TOO_LARGE, "a request holds at most 100,000 seeks; send several");
        if (!read_value(input, name, &value, error) ||
            (is_epoch && value < 0 && value != TL_UNKNOWN &&
             !tl_fail(error, TL_BAD_REQUEST, "epoch is negative; it counts from 0, and null is any")))
            return tl_fail_at_line(error, (int64_t)numbers->count + 1);
        if (!TL_PUSH(*numbers, is_epoch && value == TL_UNKNOWN ? TL_ANY_EPOCH : value))
            return tl_no_memory(error);
        tl_json_accept(input, ',', &goes_on, error);
    }
    return is_empty || expect(input, ']', error);
}

/* `question` learns the key, so that it can judge them together, as it does a single seek's. */
static bool read_member(struct tl_input *input, const char *key, struct tl_question *question,
                        struct tl_seek_arrays *arrays, struct tl_error *error)
{
    struct tl_seek_name name = tl_seek_name_of(key);
    if (name.part != TL_ASKS_CLOCK && name.part != TL_ASKS_EPOCH)
        return tl_fail(error, TL_BAD_REQUEST,
                       "arrays take frame, session, match, logic, utc or recorded, and epoch; for \"%.48s\", post "
                       "whole seeks to /seek",
                       key);
    if (question->given & name.part)
        return tl_fail(error, TL_BAD_REQUEST, "%s repeats what the seeks already have; name one clock, once", key);
    question->given |= name.part;
    if (name.part == TL_ASKS_CLOCK)
        arrays->clock = question->query.clock = name.clock;
    return expect(input, ':', error) &&
           read_array(input, &name, name.part == TL_ASKS_CLOCK ? &arrays->values : &arrays->epochs, error);
}

static bool read_members(struct tl_input *input, struct tl_question *question, struct tl_seek_arrays *arrays,
                         struct tl_error *error)
{
    for (bool goes_on = true; goes_on; tl_json_accept(input, ',', &goes_on, error)) {
        size_t length = 0;
        json_t *key = tl_json_parse(input->window, &length, error);
        tl_input_skip(input, length);
        bool ok = json_is_string(key) ? read_member(input, json_string_value(key), question, arrays, error)
                                      : refuse_shape(error);
        json_decref(key);
        if (!ok)
            return false;
    }
    return true;
}

bool tl_read_seek_arrays(struct tl_seek_arrays *arrays, struct tl_slice json, const char *to, struct tl_error *error)
{
    struct tl_input input = {json};
    struct tl_question question = {0};
    if (!read_columns(arrays, to, error) || !expect(&input, '{', error) ||
        !read_members(&input, &question, arrays, error) || !expect(&input, '}', error) ||
        !tl_question_finish(&question, error))
        return false;
    if (input.window.length > 0)
        return refuse_shape(error);
    if ((question.given & TL_ASKS_EPOCH) && arrays->epochs.count != arrays->values.count)
        return tl_fail(error, TL_BAD_REQUEST, "epoch has %zu values, for %zu seeks; give one for each",
                       arrays->epochs.count, arrays->values.count);
    return TL_APPEND(arrays->codes, NULL, arrays->values.count) || tl_no_memory(error);
}

/* Writing */

/* One column's answers to a slice of the seeks. */
union cells {
    int64_t numbers[SLICE];
    uint8_t phases[SLICE];
    bool flags[SLICE];
    const char *labels[SLICE];
};

/* A match in a store fetches a chunk from the cache for each seek. This copy keeps them until the slice is done. */
static bool map_slice(const struct tl_seek_arrays *arrays, const struct tl_timeline *timeline, size_t count,
                      void *cells, struct tl_error *error)
{
    struct tl_decoded decoded = {NULL};
    struct tl_timeline keeping = *timeline;
    keeping.decoded = &decoded;
    struct tl_columns columns = {.code = arrays->codes.items + arrays->row};
    memcpy((char *)&columns + arrays->columns[arrays->column]->offset, &cells, sizeof cells);
    bool ok = tl_map(&keeping, arrays->clock, arrays->values.items + arrays->row,
                     arrays->epochs.count > 0 ? arrays->epochs.items + arrays->row : NULL, count, arrays->flags,
                     &columns, error);
    tl_decoded_clear(&decoded);
    return ok;
}

static char *put_quoted(char *out, const char *word)
{
    return tl_put_text(tl_put_text(tl_put_text(out, "\""), word), "\"");
}

static char *put_cell(char *out, enum kind kind, const union cells *cells, size_t i)
{
    if (kind == FLAG)
        return cells->flags[i] ? tl_put_text(out, "true") : tl_put_text(out, "false");
    if (kind == PHASE)
        return put_quoted(out, tl_phase_name(cells->phases[i]));
    if (cells->numbers[i] == TL_UNKNOWN)
        return tl_put_text(out, "null");
    return kind == UTC ? put_quoted(out, tl_format_utc((struct tl_utc){cells->numbers[i]}).text)
                       : tl_put_integer(out, cells->numbers[i]);
}

static bool write_cells(enum kind kind, const union cells *cells, const uint8_t *codes, size_t count, tl_bytes *out)
{
    char text[SLICE * sizeof(struct tl_text)];
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = codes[i] == TL_OK ? put_cell(end, kind, cells, i) : tl_put_text(end, "null");
        *end++ = ',';
    }
    return TL_APPEND(*out, text, (size_t)(end - text));
}

static bool write_labels(const union cells *cells, size_t count, tl_bytes *out)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = tl_json_write(tl_json_text(cells->labels[i]), out) && TL_APPEND(*out, ",", 1);
    return ok;
}

static bool write_codes(const uint8_t *codes, size_t count, tl_bytes *out)
{
    char text[SLICE * sizeof "\"not_recorded\","];
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = codes[i] == TL_OK ? tl_put_text(end, "null") : put_quoted(end, tl_code_name(codes[i]));
        *end++ = ',';
    }
    return TL_APPEND(*out, text, (size_t)(end - text));
}

/* Each cell is written with a comma after it. */
static bool write_slice(const struct tl_seek_arrays *arrays, const struct tl_timeline *timeline, size_t count,
                        tl_bytes *out, struct tl_error *error)
{
    const uint8_t *codes = arrays->codes.items + arrays->row;
    if (arrays->column == arrays->column_count)
        return write_codes(codes, count, out) || tl_no_memory(error);
    union cells cells;
    enum kind kind = arrays->columns[arrays->column]->kind;
    if (!map_slice(arrays, timeline, count, &cells, error))
        return false;
    return (kind == LABEL ? write_labels(&cells, count, out) : write_cells(kind, &cells, codes, count, out)) ||
           tl_no_memory(error);
}

static bool begin_column(const struct tl_seek_arrays *arrays, tl_bytes *out)
{
    const char *name = arrays->column < arrays->column_count ? arrays->columns[arrays->column]->name : "code";
    return tl_append_text(out, arrays->column == 0 ? "{\"" : ",\"") && tl_append_text(out, name) &&
           tl_append_text(out, "\":[");
}

bool tl_write_seek_arrays(struct tl_seek_arrays *arrays, const struct tl_timeline *timeline, tl_bytes *out,
                          struct tl_error *error)
{
    size_t count = (size_t)tl_min((int64_t)(arrays->values.count - arrays->row), SLICE);
    if (arrays->row == 0 && !begin_column(arrays, out))
        return tl_no_memory(error);
    if (count > 0 && !write_slice(arrays, timeline, count, out, error))
        return false;
    arrays->row += count;
    if (arrays->row < arrays->values.count)
        return true;

    out->count -= count > 0; /* The last cell's comma. */
    arrays->row = 0;
    arrays->is_written = arrays->column++ == arrays->column_count;
    return tl_append_text(out, arrays->is_written ? "]}\n" : "]") || tl_no_memory(error);
}

void tl_seek_arrays_release(struct tl_seek_arrays *arrays)
{
    TL_RELEASE(arrays->values);
    TL_RELEASE(arrays->epochs);
    TL_RELEASE(arrays->codes);
}
