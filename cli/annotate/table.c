#include "cli/annotate/table.h"

#include "cli/command.h"

enum { ROWS_IN_PIECE = 4096 };

/* Appends the current row without its line end, and as many separators as bring it in line with the header. It leaves
 * room for the added cells, and gives the place for those, or NULL if memory runs out. */
static char *begin_row(tl_bytes *out, const struct tl_rows *rows)
{
    size_t start = out->count;
    size_t body = tl_without_line_end(rows->text).length;
    size_t lacking = rows->header_count > rows->count ? rows->header_count - rows->count : 0;
    if (!TL_APPEND(*out, NULL, rows->text.length + lacking + CLI_ADDED_BYTES))
        return NULL;
    char *end = mempcpy(out->items + start, rows->text.at, body);
    for (; lacking > 0; lacking--)
        *end++ = rows->separator;
    return end;
}

static void end_row(tl_bytes *out, const struct tl_rows *rows, char *end)
{
    for (size_t i = tl_without_line_end(rows->text).length; i < rows->text.length; i++)
        *end++ = rows->text.at[i];
    out->count = (size_t)(end - (char *)out->items);
}

bool cli_table_find_header(struct cli_event_table *table, struct tl_error *error)
{
    struct tl_rows *rows = &table->rows;
    table->text = table->input->window;
    *rows = (struct tl_rows){table->input, .takes_any_bytes = true};
    tl_input_skip_mark(table->input);
    if (!tl_find_header(rows, tl_is_seek_header, table->columns, &(bool){false}, error) ||
        !tl_find_seek_columns(table->columns, rows, error))
        return false;

    bool has_title = TL_APPEND(table->head, table->text.at, (size_t)(rows->text.at - table->text.at));
    char *end = has_title ? begin_row(&table->head, rows) : NULL;
    if (end == NULL)
        return tl_no_memory(error);
    end_row(&table->head, rows, cli_put_added_names(end, rows, table->is_in_video));
    return true;
}

bool cli_table_check(struct cli_event_table *table,
                     bool (*visit)(void *context, const struct tl_rows *rows, struct tl_error *error), void *context,
                     struct tl_error *error)
{
    struct tl_rows *rows = &table->rows;
    for (size_t row = 0; tl_next_row(rows, error); row++) {
        if (rows->width > 0 && rows->count > rows->header_count) {
            tl_error_set(error, TL_BAD_RECORD,
                         "the row has %zu cells, and the header %zu; name every column, or quote the cell", rows->count,
                         rows->header_count);
            return tl_fail_at_line(error, rows->line);
        }
        if (row % ROWS_IN_PIECE == 0 && !TL_PUSH(table->pieces, (struct cli_piece){rows->text.at, row}))
            return tl_no_memory(error);
        if (visit != NULL && !visit(context, rows, error))
            return false;
    }
    return !rows->failed;
}

struct cli_row_cursor *cli_table_cursor(struct cli_event_table *table, size_t thread, const char *at)
{
    struct cli_row_cursor *cursor = &table->cursors[thread];
    cursor->input.window = (struct tl_slice){at, (size_t)(table->text.at + table->text.length - at)};
    cursor->rows.input = &cursor->input;
    cursor->rows.takes_any_bytes = true;
    cursor->rows.separator = table->rows.separator;
    cursor->rows.header_count = table->rows.header_count;
    return cursor;
}

void cli_note_missed(struct cli_row_cursor *cursor)
{
    if (cursor->missed++ > 0 && cursor->first_missed < cursor->rows.text.at)
        return;
    cursor->first_missed = cursor->rows.text.at;
    cursor->cause = cursor->error;
}

static int64_t line_at(const struct cli_event_table *table, const char *at)
{
    int64_t line = 1;
    for (const char *before = table->text.at; before < at; before++)
        line += *before == '\n';
    return line;
}

static void report_missed(const struct cli_event_table *table)
{
    const struct cli_row_cursor *first = NULL;
    int64_t missed = 0;
    for (const struct cli_row_cursor *cursor = table->cursors; cursor < table->cursors + CLI_MOST_THREADS; cursor++) {
        missed += cursor->missed;
        if (cursor->missed > 0 && (first == NULL || cursor->first_missed < first->first_missed))
            first = cursor;
    }
    if (first == NULL)
        return;
    cli_note("line %" PRId64 ": %s", line_at(table, first->first_missed), first->cause.detail);
    cli_note("%s row%s had no answer; seek_error says why", cli_count(missed).text, cli_plural(missed));
}

struct printing {
    struct cli_event_table *table;
    cli_answer_row *answer_row;
    void *context;
};

static bool extend_row(const struct printing *printing, size_t thread, size_t row)
{
    struct cli_row_cursor *cursor = &printing->table->cursors[thread];
    const struct tl_rows *rows = &cursor->rows;
    struct cli_answer answer;
    if (rows->width == 0)
        return TL_APPEND(cursor->out, rows->text.at, rows->text.length) || tl_no_memory(&cursor->error);
    if (!printing->answer_row(printing->context, thread, row, &answer))
        return tl_fail_at_line(&cursor->error, line_at(printing->table, rows->text.at));

    char *end = begin_row(&cursor->out, rows);
    if (end == NULL)
        return tl_no_memory(&cursor->error);
    end_row(&cursor->out, rows, cli_put_answer(end, rows->separator, &answer, printing->table->is_in_video));
    return true;
}

static bool extend_piece(void *context, size_t thread, size_t index, struct tl_error *error)
{
    const struct printing *printing = context;
    struct cli_piece piece = printing->table->pieces.items[index];
    struct cli_row_cursor *cursor = cli_table_cursor(printing->table, thread, piece.at);
    cursor->out.count = 0;
    for (size_t i = 0; i < ROWS_IN_PIECE && tl_next_row(&cursor->rows, error); i++) {
        if (!extend_row(printing, thread, piece.first_row + i)) {
            *error = cursor->error;
            return false;
        }
    }
    return !cursor->rows.failed;
}

/* A failure to write is reported when the program ends, as for every command. */
static bool print_piece(void *context, size_t thread, size_t index, struct tl_error *error)
{
    (void)index, (void)error;
    tl_bytes out = ((const struct printing *)context)->table->cursors[thread].out;
    fwrite(out.items, 1, out.count, stdout);
    return true;
}

bool cli_table_print(struct cli_event_table *table, cli_answer_row *answer_row, void *context, struct tl_error *error)
{
    fwrite(table->head.items, 1, table->head.count, stdout);
    struct printing printing = {table, answer_row, context};
    if (!cli_in_parallel((struct cli_steps){table->pieces.count, extend_piece, print_piece, &printing}, error))
        return false;
    report_missed(table);
    return true;
}

struct one_match {
    struct cli_event_table *table;
    struct {
        CLI_OWN_CACHE_LINE struct tl_seeker seeker;
        char video[CLI_VIDEO_BYTES];
    } threads[CLI_MOST_THREADS];
};

static bool seek_in_one(void *context, size_t thread, size_t row, struct cli_answer *answer)
{
    (void)row;
    struct one_match *one = context;
    struct cli_row_cursor *cursor = &one->table->cursors[thread];
    struct tl_seeker *seeker = &one->threads[thread].seeker;
    cli_seek_row(seeker, one->table->columns, &cursor->rows, answer, one->threads[thread].video);
    if (answer->code != TL_OK)
        cli_note_missed(cursor);
    return !seeker->lookup.failed;
}

bool cli_annotate_one(struct cli_event_table *table, const struct tl_seeker *seeker, struct tl_error *error)
{
    struct one_match one = {table};
    for (size_t i = 0; i < CLI_MOST_THREADS; i++)
        one.threads[i].seeker =
            (struct tl_seeker){tl_lookup_for_seeks(seeker->lookup.timeline, &table->cursors[i].error),
                               seeker->fetch_video, seeker->context, .link = seeker->link};
    bool ok = cli_table_check(table, NULL, NULL, error) && cli_table_print(table, seek_in_one, &one, error);
    for (size_t i = 0; i < CLI_MOST_THREADS; i++)
        tl_seeker_end(&one.threads[i].seeker);
    return ok;
}

void cli_table_release(struct cli_event_table *table)
{
    for (size_t i = 0; i < CLI_MOST_THREADS; i++) {
        tl_rows_release(&table->cursors[i].rows);
        TL_RELEASE(table->cursors[i].out);
    }
    tl_rows_release(&table->rows);
    TL_RELEASE(table->head);
    TL_RELEASE(table->pieces);
}
