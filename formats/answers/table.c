#include "formats/answers/table.h"

#include "formats/text/json.h"

static void copy_fields(json_t *to, json_t *from, const char *const *keys)
{
    for (; *keys != NULL; keys++)
        json_object_set(to, *keys, json_object_get(from, *keys));
}

json_t *tl_flat_match(json_t *summary)
{
    json_t *row = json_object();
    copy_fields(row, summary,
                (const char *[]){"id", "day", "phase", "outcome", "start_utc", "end_utc", "frames", NULL});
    json_object_update(row, json_object_get(summary, "durations"));
    copy_fields(row, summary, (const char *[]){"digest", "tags", NULL});
    return row;
}

json_t *tl_flat_day(json_t *day)
{
    static const char *const FIGURES[] = {"total", "min", "p50", "p95", "max"};
    json_t *row = json_object();
    copy_fields(row, day, (const char *[]){"day", "matches", "ended", "played_us", "paused_us", NULL});
    for (size_t i = 0; i < TL_COUNT(FIGURES); i++) {
        char key[32];
        json_t *figure = json_object_get(json_object_get(day, "match_us"), FIGURES[i]);
        snprintf(key, sizeof key, "match_%s_us", FIGURES[i]);
        json_object_set(row, key, figure != NULL ? figure : json_null());
    }
    return row;
}

/* Users' text comes only inside an object, so its cell begins with a brace. A spreadsheet set to semicolons
 * would still cut inside it, so those are written as JSON escapes.
 */
static bool write_object(json_t *object, tl_bytes *out)
{
    tl_bytes text = {0};
    bool ok = tl_json_write(json_incref(object), &text) && TL_APPEND(*out, "\"", 1);
    for (size_t i = 0; ok && i < text.count; i++) {
        const uint8_t *byte = &text.items[i];
        ok = *byte == ';' ? TL_APPEND(*out, "\\u003b", 6)
                          : TL_APPEND(*out, byte, 1) && (*byte != '"' || TL_APPEND(*out, byte, 1));
    }
    TL_RELEASE(text);
    return ok && TL_APPEND(*out, "\"", 1);
}

/* Strings outside an object are ids, names and times of ours, which begin with a letter or a digit and need no quotes.
 */
static bool write_cell(json_t *value, tl_bytes *out)
{
    if (json_is_string(value))
        return TL_APPEND(*out, json_string_value(value), json_string_length(value));
    return json_is_object(value) ? write_object(value, out)
                                 : json_is_null(value) || tl_json_write(json_incref(value), out);
}

static bool write_row(json_t *row, bool keys, tl_bytes *out)
{
    const char *key;
    json_t *value;
    size_t left = json_object_size(row);
    bool ok = true;
    json_object_foreach(row, key, value)
    {
        ok = ok && (keys ? TL_APPEND(*out, key, strlen(key)) : write_cell(value, out)) &&
             (--left > 0 ? TL_APPEND(*out, ",", 1) : TL_APPEND(*out, "\r\n", 2));
    }
    return ok;
}

bool tl_write_csv_header(json_t *row, tl_bytes *out)
{
    return write_row(row, true, out);
}

bool tl_write_csv_row(json_t *row, tl_bytes *out)
{
    return write_row(row, false, out);
}
