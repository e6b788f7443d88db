#include "cli/annotated.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/id.h"
#include "cli/command.h"
#include "formats/answers/answers.h"
#include "formats/answers/table.h"
#include "formats/text/fields.h"
#include "timeline/query/seek.h"

/* Each added column's name, the function that writes it, and its value in a position `at`. */
/* clang-format off */
#define EACH_ADDED(X) \
    X(match_us,   put_number, at->match.us) \
    X(match_time, put_clock,  at->match.us) \
    X(utc,        put_utc,    at->utc) \
    X(phase,      put_word,   tl_phase_name(at->phase)) \
    X(paused,     put_word,   at->paused ? "true" : "false") \
    X(superseded, put_word,   at->superseded ? "true" : "false") \
    X(seek_error, put_word,   "") \
    X(period,     put_label,  at->period) \
    X(elapsed_us, put_number, at->elapsed_us) \
    X(hud_us,     put_number, at->hud.us) \
    X(hud_time,   put_clock,  at->hud.us) \
    X(hud_label,  put_label,  at->hud_label)
/* clang-format on */

#define NAME(name, put, value) #name,
/* The last few are added only if a video is in use. */
static const char *const ADDED[] = {EACH_ADDED(NAME) "video_us", "video_time", "video_url"};
enum { VIDEO_COLUMNS = 3, MOST_URL_BYTES = 2200 };
enum { ADDED_BYTES = TL_COUNT(ADDED) * TL_TEXT_CELL_BYTES + MOST_URL_BYTES, PRINTED_AT_ONCE = 128 << 10 };

struct table {
    struct tl_seek_columns *columns;
    struct tl_seeker *seeker;
    struct tl_rows rows;
    bool is_in_video;
    const struct cli_many_matches *matches; /* NULL if all rows are about the seeker's. */
    size_t id_column;
    tl_bytes out;
    bool out_of_memory;
    int64_t missed;
};

static void put(struct table *table, const char *text, size_t length)
{
    table->out_of_memory |= !TL_APPEND(table->out, text, length);
}

/* Copies the current row, with the cells from `added` to `end` in line with the header's, before its line end. */
static void extend_row(struct table *table, const char *added, const char *end)
{
    const struct tl_rows *rows = &table->rows;
    size_t body = tl_without_line_end(rows->text).length;
    put(table, rows->text.at, body);
    for (size_t cells = rows->count; cells < rows->header_count; cells++)
        put(table, &rows->separator, 1);
    put(table, added, (size_t)(end - added));
    put(table, rows->text.at + body, rows->text.length - body);
}

/* Each of these writes a cell, and gives its end. */

static inline char *put_word(char *out, const char *word)
{
    return tl_put_text(out, word);
}

static char *put_label(char *out, const char *label)
{
    return label != NULL ? out + strlen(tl_text_cell(label, out)) : out;
}

static char *put_number(char *out, int64_t us)
{
    return us != TL_UNKNOWN ? tl_put_integer(out, us) : out;
}

static char *put_clock(char *out, int64_t us)
{
    return us != TL_UNKNOWN ? tl_put_clock(out, us, 3) : out;
}

static char *put_utc(char *out, struct tl_utc utc)
{
    return utc.us != TL_UNKNOWN ? tl_put_utc(out, utc) : out;
}

static char *put_answer(char *out, char separator, const struct tl_position *at)
{
#define PUT(name, put, value) *out = separator, out = put(out + 1, value);
    EACH_ADDED(PUT)
    return out;
}

/* A video's URL has no quote in it, but may have the separator. */
static char *put_video(char *out, const struct table *table, int64_t place)
{
    const struct tl_video_link *link = &table->seeker->link;
    if (link->video == NULL)
        return out;
    int64_t video_us = tl_video_at(link->video, place);
    json_t *url = tl_video_url_at(link, video_us);
    *out = table->rows.separator;
    out = put_number(out + 1, video_us);
    *out = table->rows.separator;
    out = put_clock(out + 1, video_us);
    *out++ = table->rows.separator;
    out += json_is_string(url) ? snprintf(out, MOST_URL_BYTES, "\"%s\"", json_string_value(url)) : 0;
    json_decref(url);
    return out;
}

static size_t count_added(const struct table *table)
{
    return TL_COUNT(ADDED) - (table->is_in_video ? 0 : VIDEO_COLUMNS);
}

static char *put_failure(char *out, const struct table *table, enum tl_code code)
{
    for (size_t i = 0; i < count_added(table); i++) {
        *out++ = table->rows.separator;
        out = put_word(out, strcmp(ADDED[i], "seek_error") == 0 ? tl_code_name(code) : "");
    }
    return out;
}

/* If the table has one of the added names already, they all get a prefix. */
static void annotate_header(struct table *table)
{
    bool clashes = false;
    for (size_t column = 0; column < table->rows.width; column++) {
        for (size_t i = 0; i < count_added(table); i++)
            clashes |= tl_same_name(tl_trim(tl_cell_at(&table->rows, column).text), ADDED[i], true);
    }
    char added[ADDED_BYTES];
    char *end = added;
    for (size_t i = 0; i < count_added(table); i++) {
        *end++ = table->rows.separator;
        end = put_word(put_word(end, clashes ? "tickline_" : ""), ADDED[i]);
    }
    extend_row(table, added, end);
}

/* The rows are read once beforehand, so that they can be printed as they are made, and yet a bad one prints none. */
static bool check_rows(struct tl_rows *rows, struct tl_error *error)
{
    struct tl_slice window = rows->input->window;
    int64_t lines_passed = rows->lines_passed;
    while (tl_next_row(rows, error)) {
        if (rows->width > 0 && rows->count > rows->header_count) {
            tl_error_set(error, TL_BAD_RECORD,
                         "the row has %zu cells, and the header %zu; name every column, or quote the cell", rows->count,
                         rows->header_count);
            return tl_fail_at_line(error, rows->line);
        }
    }
    rows->input->window = window;
    rows->lines_passed = lines_passed;
    return !rows->failed;
}

/* Without a seeker, the row gets the error as it is. */
static void annotate_row(struct table *table, struct tl_error *error)
{
    const struct tl_rows *rows = &table->rows;
    struct tl_question question;
    struct tl_places found;
    char added[ADDED_BYTES];
    if (rows->width == 0) {
        put(table, rows->text.at, rows->text.length);
    } else if (table->seeker != NULL && tl_question_of_row(table->columns, rows, &question, error) &&
               tl_seeker_find(table->seeker, &question, &found)) {
        struct tl_position position = tl_describe_found(&table->seeker->lookup, &found, 0);
        extend_row(table, added, put_video(put_answer(added, rows->separator, &position), table, found.items[0]));
    } else {
        if (table->missed++ == 0)
            cli_note("line %" PRId64 ": %s", rows->line, error->detail);
        extend_row(table, added, put_failure(added, table, error->code));
    }
}

static bool print(struct table *table, struct tl_error *error)
{
    if (table->out_of_memory)
        return tl_no_memory(error);
    fwrite(table->out.items, 1, table->out.count, stdout);
    table->out.count = 0;
    return true;
}

/* Many matches. The rows are taken a block at a time, and within that match by match, so that memory stays bounded and
 * no match is opened for each of its rows. */

struct held_row {
    const char *text;
    int64_t lines_passed;
    struct tl_slice id;
    size_t out_at, out_end;
};

static int by_id(const void *a, const void *b)
{
    const struct held_row *one = a;
    const struct held_row *other = b;
    int order = memcmp(one->id.at, other->id.at, (size_t)tl_min((int64_t)one->id.length, (int64_t)other->id.length));
    return order != 0 ? order : tl_compare((int64_t)one->id.length, (int64_t)other->id.length);
}

static int by_place_in_table(const void *a, const void *b)
{
    return tl_compare(((const struct held_row *)a)->lines_passed, ((const struct held_row *)b)->lines_passed);
}

static bool annotate_match(struct table *table, struct held_row *first, const struct held_row *end,
                           struct tl_error *error)
{
    const struct cli_many_matches *matches = table->matches;
    struct tl_input *input = table->rows.input;
    char id[TL_MAX_ID + 1];
    snprintf(id, sizeof id, "%.*s", (int)tl_min((int64_t)first->id.length, TL_MAX_ID), first->id.at);
    bool is_id = tl_check_id(first->id, "match id", error);
    struct tl_timeline *timeline = is_id ? matches->open(matches->context, id, error) : NULL;
    bool is_open = timeline != NULL;
    bool ok = is_open || !is_id || error->code == TL_NO_SUCH_MATCH || tl_fail_within(error, "%s", id);
    struct tl_seeker seeker = {.lookup = tl_lookup_for_seeks(timeline, error)};
    table->seeker =
        is_open && (matches->video == NULL || tl_seeker_use_video(&seeker, matches->video)) ? &seeker : NULL;
    for (struct held_row *row = first; ok && row < end; row++) {
        input->window = (struct tl_slice){row->text, (size_t)(input->window.at + input->window.length - row->text)};
        table->rows.lines_passed = row->lines_passed;
        row->out_at = table->out.count;
        if (tl_next_row(&table->rows, error))
            annotate_row(table, error);
        row->out_end = table->out.count;
        ok = !seeker.lookup.failed || tl_fail_within(error, "%s", id);
    }
    table->seeker = NULL;
    tl_seeker_end(&seeker);
    tl_timeline_free(timeline);
    return ok && (!table->out_of_memory || tl_no_memory(error));
}

static bool annotate_block(struct table *table, struct held_row *held, size_t count, struct tl_error *error)
{
    struct tl_rows *rows = &table->rows;
    struct tl_slice rest = rows->input->window;
    int64_t lines_passed = rows->lines_passed;
    qsort(held, count, sizeof *held, by_id);
    for (struct held_row *first = held, *end = held; first < held + count; first = end) {
        while (end < held + count && by_id(first, end) == 0)
            end++;
        if (!annotate_match(table, first, end, error))
            return false;
    }
    qsort(held, count, sizeof *held, by_place_in_table);
    for (const struct held_row *row = held; row < held + count; row++)
        fwrite(table->out.items + row->out_at, 1, row->out_end - row->out_at, stdout);
    table->out.count = 0;
    rows->input->window = rest;
    rows->lines_passed = lines_passed;
    return true;
}

static bool annotate_many(struct table *table, struct tl_error *error)
{
    enum { ROWS_IN_BLOCK = 1000000 };
    struct tl_rows *rows = &table->rows;
    TL_ARRAY(struct held_row) held = {0};
    bool ok = print(table, error);
    while (ok && rows->input->window.length > 0) {
        struct held_row row = {rows->input->window.at, rows->lines_passed};
        if (!tl_next_row(rows, error))
            break;
        struct tl_slice id = tl_trim(tl_cell_at(rows, table->id_column).text);
        row.id = id.length > 0 ? id : tl_slice_of("");
        ok = TL_PUSH(held, row) || tl_no_memory(error);
        if (ok && (held.count == ROWS_IN_BLOCK || rows->input->window.length == 0)) {
            ok = annotate_block(table, held.items, held.count, error);
            held.count = 0;
        }
    }
    TL_RELEASE(held);
    return ok && !rows->failed;
}

static bool find_id_column(struct table *table, struct tl_error *error)
{
    for (table->id_column = 0; table->id_column < table->rows.width; table->id_column++) {
        if (tl_same_name(tl_trim(tl_cell_at(&table->rows, table->id_column).text), table->matches->header, true))
            return true;
    }
    return tl_fail(error, TL_BAD_RECORD, "no column is called \"%.48s\"; correct --by id=COLUMN",
                   table->matches->header);
}

static bool annotate(struct table *table, struct tl_error *error)
{
    struct tl_rows *rows = &table->rows;
    const char *start = rows->input->window.at;
    tl_input_skip_mark(rows->input);
    if (!tl_find_header(rows, tl_is_seek_header, table->columns, &(bool){false}, error) ||
        !tl_find_seek_columns(table->columns, rows, error) || (table->matches != NULL && !find_id_column(table, error)))
        return false;
    put(table, start, (size_t)(rows->text.at - start));
    annotate_header(table);
    if (!check_rows(rows, error))
        return false;
    if (table->matches != NULL)
        return annotate_many(table, error);
    while (tl_next_row(rows, error)) {
        annotate_row(table, error);
        if (table->seeker->lookup.failed)
            return tl_fail_at_line(error, rows->line);
        if (table->out.count >= PRINTED_AT_ONCE && !print(table, error))
            return false;
    }
    return !rows->failed && print(table, error);
}

static bool print_table(struct table table, struct tl_error *error)
{
    bool ok = annotate(&table, error);
    if (ok && table.missed > 0)
        cli_note("%s row%s had no answer; seek_error says why", cli_count(table.missed).text, cli_plural(table.missed));
    TL_RELEASE(table.out);
    tl_rows_release(&table.rows);
    return ok;
}

bool cli_print_annotated(struct tl_input *input, struct tl_seek_columns *columns, struct tl_seeker *seeker,
                         struct tl_error *error)
{
    return print_table((struct table){columns, seeker, {input, .takes_any_bytes = true}, seeker->link.video != NULL},
                       error);
}

bool cli_print_annotated_many(struct tl_input *input, struct tl_seek_columns *columns,
                              const struct cli_many_matches *matches, struct tl_error *error)
{
    return print_table((struct table){columns, NULL, {input, .takes_any_bytes = true}, matches->video != NULL, matches},
                       error);
}
