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

/* "match_us" gives match_total_us, match_min_us and so on. */
static void copy_spread(json_t *row, json_t *from, const char *name)
{
    static const char *const FIGURES[] = {"total", "min", "p50", "p95", "max"};
    for (size_t i = 0; i < TL_COUNT(FIGURES); i++) {
        char key[32];
        json_t *figure = json_object_get(json_object_get(from, name), FIGURES[i]);
        snprintf(key, sizeof key, "%.*s%s_us", (int)(strlen(name) - strlen("us")), name, FIGURES[i]);
        json_object_set(row, key, figure != NULL ? figure : json_null());
    }
}

json_t *tl_flat_day(json_t *day)
{
    json_t *row = json_object();
    copy_fields(row, day, (const char *[]){"day", "matches", "ended", "played_us", "paused_us", NULL});
    copy_spread(row, day, "match_us");
    return row;
}

static void copy_tags(json_t *row, json_t *tags)
{
    const char *name;
    json_t *value;
    json_object_foreach(tags, name, value)
    {
        char key[TL_TEXT_CELL_BYTES];
        snprintf(key, sizeof key, "tag:%s", name);
        json_object_set(row, key, value);
    }
}

json_t *tl_flat_totals(json_t *totals)
{
    json_t *row = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(totals, key, value)
    {
        if (strcmp(key, "tags") == 0)
            copy_tags(row, value);
        else if (strstr(key, "_us") != NULL)
            copy_spread(row, totals, key);
        else
            json_object_set(row, key, value);
    }
    return row;
}

#define CUTS_CELLS ",;\t\r\n"

static bool begins_formula(const char *text)
{
    const char *first = text + strspn(text, " \"");
    return *first != '\0' && strchr("=+-@\t\r", *first) != NULL;
}

/* A spreadsheet that expects another separator does not honour our quotes, so a cell may begin after any of them. */
const char *tl_text_cell(const char *text, char out[TL_TEXT_CELL_BYTES])
{
    if (text == NULL)
        return NULL;
    bool quotes = strpbrk(text, CUTS_CELLS "\"") != NULL;
    char *end = stpcpy(out, quotes ? "\"" : "");
    for (const char *at = text; *at != '\0' && end < out + TL_TEXT_CELL_BYTES - 4; at++) {
        if ((at == text || strchr(CUTS_CELLS, at[-1]) != NULL) && begins_formula(at))
            *end++ = '\'';
        if (*at == '"')
            *end++ = '"';
        *end++ = *at;
    }
    stpcpy(end, quotes ? "\"" : "");
    return out;
}

static bool write_text(const char *text, tl_bytes *out)
{
    char cell[TL_TEXT_CELL_BYTES];
    return TL_APPEND(*out, cell, strlen(tl_text_cell(text, cell)));
}

/* An object's cell begins with a brace, and so is no formula. A spreadsheet set to semicolons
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

static bool write_cell(json_t *value, tl_bytes *out)
{
    if (json_is_string(value))
        return write_text(json_string_value(value), out);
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
        ok = ok && (keys ? write_text(key, out) : write_cell(value, out)) &&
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
