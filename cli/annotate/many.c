/* The rows are sorted into their matches as they are checked. Each match is then opened once, and answers all of its
 * rows. Those answers wait, packed, until the table is printed in its own order. */
#include "cli/annotate/many.h"

#include <glib.h>

#include "base/id.h"
#include "cli/progress.h"

/* A table is at most 1 GiB, so these hold its places and its counts. */
struct row {
    uint32_t match, number; /* The second is among the match's rows. */
};

struct match {
    char *id;
    uint32_t index;
    /* Where each of its rows begins in the table. Once that is answered, where the answer begins in `answers`. */
    TL_ARRAY(uint32_t) places;
    tl_bytes answers;
};

struct many {
    struct cli_event_table *table;
    struct cli_season *season;
    const char *video;
    size_t id_column;
    GHashTable *by_id;
    GPtrArray *matches;
    TL_ARRAY(struct row) rows;
};

static void free_match(void *context)
{
    struct match *match = context;
    TL_RELEASE(match->places);
    TL_RELEASE(match->answers);
    g_free(match->id);
    g_free(match);
}

/* A cell that is too long to be an id is cut to one byte more than that. A NUL would cut it short too. */
static struct match *match_called(struct many *many, struct tl_slice cell)
{
    char id[TL_MAX_ID + 2];
    size_t length = cell.length < sizeof id ? cell.length : sizeof id - 1;
    for (size_t i = 0; i < length; i++)
        id[i] = (char)(cell.at[i] != '\0' ? cell.at[i] : '?');
    id[length] = '\0';
    struct match *match = g_hash_table_lookup(many->by_id, id);
    if (match != NULL)
        return match;

    match = g_new0(struct match, 1);
    match->id = g_strdup(id);
    match->index = many->matches->len;
    g_hash_table_insert(many->by_id, match->id, match);
    g_ptr_array_add(many->matches, match);
    return match;
}

static bool sort_row(void *context, const struct tl_rows *rows, struct tl_error *error)
{
    struct many *many = context;
    struct row row = {0};
    if (rows->width > 0) {
        struct match *match = match_called(many, tl_trim(tl_cell_at(rows, many->id_column).text));
        row = (struct row){match->index, (uint32_t)match->places.count};
        if (!TL_PUSH(match->places, (uint32_t)(rows->text.at - many->table->text.at)))
            return tl_no_memory(error);
    }
    return TL_PUSH(many->rows, row) || tl_no_memory(error);
}

/* Without a seeker, every row gets the error that its thread's cursor has. */
static bool answer_rows(const struct many *many, size_t thread, struct match *match, struct tl_seeker *seeker)
{
    enum { FETCHED_AHEAD = 8 };
    const char *text = many->table->text.at;
    uint32_t *places = match->places.items;
    char video[CLI_VIDEO_BYTES];
    for (size_t i = 0; i < match->places.count; i++) {
        struct cli_row_cursor *cursor = cli_table_cursor(many->table, thread, text + places[i]);
        struct cli_answer answer;
        /* A match's rows may lie all over the table, and each would then wait for memory. */
        __builtin_prefetch(text + places[i + FETCHED_AHEAD < match->places.count ? i + FETCHED_AHEAD : i]);
        if (!tl_next_row(&cursor->rows, &cursor->error))
            return false;
        answer.code = cursor->error.code;
        if (seeker != NULL)
            cli_seek_row(seeker, many->table->columns, &cursor->rows, &answer, video);
        if (seeker != NULL && seeker->lookup.failed)
            return false;
        if (answer.code != TL_OK)
            cli_note_missed(cursor);

        places[i] = (uint32_t)match->answers.count;
        if (match->answers.count > UINT32_MAX)
            return tl_fail(&cursor->error, TL_TOO_LARGE, "its rows' answers are over 4 GiB; split the table");
        if (!cli_pack_answer(&match->answers, &answer))
            return tl_no_memory(&cursor->error);
    }
    TL_TRIM(match->answers);
    return true;
}

static bool answer_match(void *context, size_t thread, size_t index, struct tl_error *error)
{
    const struct many *many = context;
    struct match *match = g_ptr_array_index(many->matches, index);
    struct tl_error *cause = &many->table->cursors[thread].error;
    bool is_id = tl_check_id(tl_slice_of(match->id), "match id", cause);
    struct tl_timeline *timeline = is_id ? cli_open_of_season(many->season, thread, match->id, cause) : NULL;
    struct tl_seeker seeker = {.lookup = tl_lookup_for_seeks(timeline, cause)};
    bool can_seek = timeline != NULL && (many->video == NULL || tl_seeker_use_video(&seeker, many->video));
    /* An id that is wrong spoils only its own rows. A match that cannot be read stops the run. */
    bool is_read = timeline != NULL || !is_id || cause->code == TL_NO_SUCH_MATCH;
    bool ok = is_read && answer_rows(many, thread, match, can_seek ? &seeker : NULL);
    tl_seeker_end(&seeker);
    tl_timeline_free(timeline);
    if (!ok)
        *error = *cause;
    return ok || tl_fail_within(error, "%s", match->id);
}

static bool recall_answer(void *context, size_t thread, size_t number, struct cli_answer *answer)
{
    (void)thread;
    const struct many *many = context;
    struct row row = many->rows.items[number];
    const struct match *match = g_ptr_array_index(many->matches, row.match);
    uint32_t place = match->places.items[row.number];
    cli_unpack_answer(tl_wire_over(match->answers.items + place, match->answers.count - place), answer);
    return true;
}

static bool find_id_column(struct many *many, const char *header, struct tl_error *error)
{
    if (!tl_find_column(&many->table->rows, header, &many->id_column, error))
        return false;
    return many->id_column != SIZE_MAX ||
           tl_fail(error, TL_BAD_RECORD, "no column is called \"%.48s\"; correct --by id=COLUMN", header);
}

static bool annotate(struct many *many, const char *ids, struct tl_error *error)
{
    if (!find_id_column(many, ids, error) || !cli_table_check(many->table, sort_row, many, error))
        return false;
    cli_progress_step("seeking", many->matches->len);
    bool is_answered = cli_in_parallel((struct cli_steps){many->matches->len, answer_match, .context = many,
                                                          .mostly_wait = cli_season_is_served(many->season)},
                                       error);
    cli_progress_end();
    return is_answered && cli_table_print(many->table, recall_answer, many, error);
}

bool cli_annotate_many(struct cli_event_table *table, struct cli_season *season, const char *ids, const char *video,
                       struct tl_error *error)
{
    struct many many = {table, season, video, .by_id = g_hash_table_new(g_str_hash, g_str_equal),
                        g_ptr_array_new_with_free_func(free_match)};
    bool ok = annotate(&many, ids, error);
    g_hash_table_unref(many.by_id);
    g_ptr_array_unref(many.matches);
    TL_RELEASE(many.rows);
    return ok;
}
