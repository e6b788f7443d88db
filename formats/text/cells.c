#include "formats/text/cells.h"

#include <ctype.h>

#include "base/error.h"

static bool is_space(char c)
{
    return c == ' ' || c == '\t';
}

struct tl_slice tl_trim(struct tl_slice text)
{
    while (text.length > 0 && is_space(*text.at))
        text = (struct tl_slice){text.at + 1, text.length - 1};
    while (text.length > 0 && is_space(text.at[text.length - 1]))
        text.length--;
    return text;
}

static const char *past_spaces(const struct tl_row *row, const char *at, const char *end)
{
    while (at < end && is_space(*at) && *at != row->separator)
        at++;
    return at;
}

static const char *closing_quote(struct tl_row *row, const char *at, const char *end)
{
    for (; at < end; at++) {
        row->lines += *at == '\n';
        if (*at != '"')
            continue;
        if (at + 1 == end || at[1] != '"')
            return at;
        at++;
    }
    return NULL;
}

static bool too_long(struct tl_error *error)
{
    return tl_fail(error, TL_TOO_LARGE, "the row is longer than 2 MiB; look for a quote that is never closed");
}

/* `at` is just after a cell. */
static bool end_cell(struct tl_row *row, const char *at, const char *end, struct tl_error *error)
{
    const char *line_end = at;
    while (line_end < end && *line_end == '\r')
        line_end++;
    row->over = line_end == end || *line_end == '\n';
    if (line_end == end && row->more_input)
        return too_long(error);
    if (!row->over && *at == '\r' && *line_end == '\0')
        return tl_fail(error, TL_BAD_RECORD, "the text has NUL bytes, as UTF-16 does; save it as CSV in UTF-8");
    if (!row->over && *at == '\r')
        return tl_fail(error, TL_BAD_RECORD,
                       "a line ends in a carriage return alone; save it with LF or CRLF line ends");
    if (!row->over && *at != row->separator)
        return tl_fail(error, TL_BAD_RECORD, "text follows a closing quote; double the quotes inside a quoted cell");
    at = line_end + (line_end < end);
    row->lines += row->over;
    row->rest = (struct tl_slice){at, (size_t)(end - at)};
    return true;
}

bool tl_next_cell(struct tl_row *row, struct tl_cell *cell, struct tl_error *error)
{
    const char *end = row->rest.at + row->rest.length;
    const char *start = past_spaces(row, row->rest.at, end);
    if (start < end && *start == '"') {
        const char *close = closing_quote(row, start + 1, end);
        if (close == NULL)
            return row->more_input ? too_long(error)
                                   : tl_fail(error, TL_BAD_RECORD, "a quote is never closed; add the closing one");
        *cell = (struct tl_cell){{start + 1, (size_t)(close - start - 1)}, true};
        return end_cell(row, past_spaces(row, close + 1, end), end, error);
    }
    const char *at = start;
    while (at < end && *at != row->separator && *at != '\n' && *at != '\r')
        at++;
    *cell = (struct tl_cell){tl_trim((struct tl_slice){start, (size_t)(at - start)}), false};
    return end_cell(row, at, end, error);
}

struct tl_slice tl_cell_text(struct tl_cell cell, char *out, size_t size)
{
    if (!cell.quoted)
        return cell.text;
    size_t length = 0;
    for (size_t i = 0; i < cell.text.length && length < size; i++) {
        out[length++] = cell.text.at[i];
        i += cell.text.at[i] == '"';
    }
    return (struct tl_slice){out, length};
}

static bool try_separator(const struct tl_input *input, tl_is_name *is_name, void *context, char separator,
                          struct tl_guess *guess, struct tl_error *error)
{
    *guess = (struct tl_guess){.row = tl_row_at(input, separator)};
    while (!guess->row.over) {
        struct tl_cell cell;
        if (!tl_next_cell(&guess->row, &cell, error))
            return false;
        struct tl_slice text = tl_trim(cell.text);
        if (text.length == 0)
            continue;
        guess->named += is_name(context, text);
        guess->has_number |= isdigit((unsigned char)*text.at) != 0;
        guess->filled++;
    }
    return true;
}

bool tl_guess_row(const struct tl_input *input, tl_is_name *is_name, void *context, struct tl_guess *best,
                  struct tl_error *error)
{
    bool cut = try_separator(input, is_name, context, ',', best, error);
    for (const char *separator = ";\t"; *separator != '\0'; separator++) {
        struct tl_guess other;
        if (!try_separator(input, is_name, context, *separator, &other, NULL))
            continue;
        bool more_cells = best->filled > 0 && (other.filled > best->filled || other.filled == 0);
        if (!cut || other.named > best->named || (other.named == best->named && more_cells))
            *best = other;
        cut = true;
    }
    /* A title may begin with a quote. It is then one cell, up to its line's end. */
    struct tl_slice text = input->window;
    const char *line_end = cut || *text.at != '"' ? NULL : memchr(text.at, '\n', text.length);
    if (line_end != NULL)
        *best = (struct tl_guess){.filled = 1,
                                  .row = {{line_end + 1, text.length - (size_t)(line_end + 1 - text.at)}, .lines = 1}};
    return cut || line_end != NULL;
}

bool tl_spell_number(struct tl_slice *text, char separator, bool is_whole, char *buffer, struct tl_error *error)
{
    if (separator == ',' || text->length == 0)
        return true;
    const char *comma = memchr(text->at, ',', text->length);
    if (comma != NULL && text->length <= TL_CELL_BYTES) {
        size_t comma_at = (size_t)(comma - text->at);
        memmove(buffer, text->at, text->length);
        buffer[comma_at] = '.';
        text->at = buffer;
    }
    return !is_whole || tl_check_ungrouped(*text, error);
}
