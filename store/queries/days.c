#include "store/queries/days.h"

#include "base/error.h"
#include "store/queries/view.h"

#define LENGTHS "SELECT day, incarnation FROM days WHERE day = $1 AND timed = 1 ORDER BY match_us"
/* The index that ranks lengths has no checksum, so the one that it finds is taken from its row. */
#define LENGTH_AMONG(lengths) \
    "SELECT CASE " TL_DAY_IS_DAMAGED " WHEN 0 THEN match_us END FROM days WHERE (day, incarnation) = (" lengths \
    " LIMIT 1 OFFSET $2)"

struct all_days {
    tl_days *days;
    int64_t damaged_day; /* Or TL_UNKNOWN. */
};

static bool on_sums(void *context, const struct tl_value *row)
{
    struct all_days *all = context;
    struct tl_day day = {.sum = {row[0].integer, row[1].integer, row[2].integer, row[3].integer, row[4].integer,
                                 row[5].integer, row[6].integer}};
    day.match_us = (struct tl_spread){day.sum.timed,  day.sum.match_us, row[7].integer,
                                      row[8].integer, row[9].integer,   row[10].integer};
    if (row[11].integer != 0)
        all->damaged_day = day.sum.day;
    return row[11].integer != 0 || tl_day_is_empty(&day.sum) || TL_PUSH(*all->days, day);
}

static bool keep_id(void *id, const struct tl_value *row)
{
    snprintf(id, TL_MAX_ID + 1, "%s", (const char *)row[0].bytes);
    return true;
}

/* Ends the view, and fails if it met a damaged day. A store that can repair itself then works the days out again. */
static bool end_checked(struct tl_view *view, int64_t damaged_day, struct tl_error *error)
{
    char id[TL_MAX_ID + 1] = "";
    bool repairs = view->store->backlog != NULL;
    if (damaged_day == TL_UNKNOWN)
        return tl_view_end(view, error);
    view->connection->met_damage = repairs;
    tl_sql_send(view->connection,
                "SELECT id FROM changes WHERE incarnation IN (SELECT incarnation FROM days WHERE day = $1 "
                "AND " TL_DAY_IS_DAMAGED " = 1)",
                TL_PARAMETERS(tl_sql_integer(damaged_day)), keep_id, id);
    if (!tl_view_end(view, error))
        return false;
    tl_error_set(error, TL_BAD_FILE, "the stored figures of %s are damaged", tl_format_day(damaged_day).text);
    if (repairs)
        return tl_fail_after(error, "; the service is working them out again, so ask once more shortly");
    return tl_fail_after(error, "; download the match \"%s\", delete it, and push its file again", id);
}

/* Asks for the match length that has `below` others before it. The index is read from whichever end is nearer. */
static void ask_for_length(struct tl_connection *connection, const struct tl_day *day, int64_t below, int64_t *length)
{
    int64_t above = day->sum.timed - 1 - below;
    tl_sql_send(connection, below <= above ? LENGTH_AMONG(LENGTHS) : LENGTH_AMONG(LENGTHS " DESC"),
                TL_PARAMETERS(tl_sql_integer(day->sum.day), tl_sql_integer(tl_min(below, above))), tl_sql_keep_integer,
                length);
}

/* A length that could not be read is TL_UNKNOWN, which is below all others. */
static bool is_in_order(const struct tl_spread *spread)
{
    return spread->count == 0 ||
           (spread->min >= 0 && spread->min <= spread->p50 && spread->p50 <= spread->p95 && spread->p95 <= spread->max);
}

static void ask_for_spread(struct tl_connection *connection, struct tl_day *day)
{
    struct tl_spread *spread = &day->match_us;
    if (spread->count == 0 || spread->min != TL_UNKNOWN)
        return;
    ask_for_length(connection, day, 0, &spread->min);
    ask_for_length(connection, day, tl_below_percentile(spread->count, 50), &spread->p50);
    ask_for_length(connection, day, tl_below_percentile(spread->count, 95), &spread->p95);
    ask_for_length(connection, day, spread->count - 1, &spread->max);
}

static bool keep_part(void *parts, const struct tl_unfolded *unfolded)
{
    return tl_day_is_empty(&unfolded->part) || tl_day_parts_add(parts, unfolded->part);
}

static void add_parts(tl_days days, tl_day_parts parts)
{
    for (size_t i = 0; i < parts.count; i++) {
        struct tl_day *day = TL_FIND(days, sum.day, parts.items[i].day);
        if (day != NULL)
            tl_day_part_add(&day->sum, &parts.items[i]);
    }
}

static bool sum_all(struct tl_store *store, int64_t from, int64_t to, tl_days *days, struct tl_error *error)
{
    enum { DAYS_IN_YEAR = 366 };
    struct tl_view view;
    tl_day_parts lacking = {0};
    struct all_days all = {days, TL_UNKNOWN};
    if (!tl_view_begin(store, &view, keep_part, &lacking, error))
        return false;
    if (to - from > DAYS_IN_YEAR)
        tl_view_allow_long_read(&view);
    tl_sql_send(view.connection, view.connection->driver->sum_days,
                TL_PARAMETERS(tl_sql_integer(from), tl_sql_integer(to), tl_sql_integer(TL_SATURATED)), on_sums, &all);
    tl_view_wait(&view);
    add_parts(*days, lacking);
    TL_RELEASE(lacking);
    for (size_t i = 0; i < days->count; i++)
        ask_for_spread(view.connection, &days->items[i]);
    tl_view_wait(&view);
    for (size_t i = 0; i < days->count && !view.connection->failed; i++) {
        if (!is_in_order(&days->items[i].match_us))
            all.damaged_day = days->items[i].sum.day;
    }
    return end_checked(&view, all.damaged_day, error);
}

/* The days of some matches have no sums that are kept, and are added up from their rows. */

struct lacking {
    int64_t incarnation;
    struct tl_day_part part;
    bool fits;
};

struct summing {
    const struct tl_filter *filter;
    tl_days *days;
    int64_t damaged_day;
    TL_ARRAY(struct lacking) lacking; /* By incarnation. */
    struct tl_day_sum sum;
};

static bool keep_lacking(void *context, const struct tl_unfolded *unfolded)
{
    struct summing *summing = context;
    return TL_PUSH(summing->lacking, (struct lacking){unfolded->incarnation, unfolded->part,
                                                      tl_fits_arrival(summing->filter, unfolded->match)});
}

static bool close_day(struct tl_day_sum *sum, tl_days *days)
{
    struct tl_day day = {sum->sum, tl_spread_of(sum->lengths.items, sum->lengths.count)};
    sum->lengths.count = 0;
    sum->sum = (struct tl_day_part){0};
    return tl_day_is_empty(&day.sum) || TL_PUSH(*days, day);
}

bool tl_day_sum_add(struct tl_day_sum *sum, const struct tl_day_part *part, tl_days *days)
{
    if (part->day != sum->sum.day && !close_day(sum, days))
        return false;
    sum->sum.day = part->day;
    tl_day_part_add(&sum->sum, part);
    sum->sum.match_us = 0; /* The spread has the total, and stops it from overflowing. */
    return part->timed == 0 || TL_PUSH(sum->lengths, part->match_us);
}

bool tl_day_sum_end(struct tl_day_sum *sum, tl_days *days)
{
    bool ok = close_day(sum, days);
    TL_RELEASE(sum->lengths);
    return ok;
}

static bool on_part(void *context, const struct tl_value *row)
{
    struct summing *summing = context;
    const struct lacking *lacking = TL_FIND(summing->lacking, incarnation, row[7].integer);
    if (row[8].integer != 0)
        summing->damaged_day = row[0].integer;
    if (lacking != NULL && !lacking->fits)
        return true;

    struct tl_day_part part = {row[0].integer, row[1].integer, row[2].integer, row[3].integer,
                               row[4].integer, row[5].integer, row[6].integer};
    if (lacking != NULL && lacking->part.day == part.day)
        tl_day_part_add(&part, &lacking->part);
    return tl_day_sum_add(&summing->sum, &part, summing->days);
}

static int64_t count_parts(struct tl_view *view, int64_t from, int64_t to)
{
    int64_t rows = 0;
    tl_sql_send(view->connection, "SELECT count(*) FROM days WHERE day BETWEEN $1 AND $2",
                TL_PARAMETERS(tl_sql_integer(from), tl_sql_integer(to)), tl_sql_keep_integer, &rows);
    tl_view_wait(view);
    return rows;
}

/* It goes through the matches or through the days' rows, whichever are fewer. */
static void ask_for_parts(struct tl_view *view, const struct tl_filter *whose, int64_t from, int64_t to,
                          struct summing *summing)
{
    struct tl_sql_query query = {
        "SELECT day, matches, ended, timed, match_us, played_us, paused_us, incarnation, " TL_DAY_IS_DAMAGED
        " FROM days WHERE "};
    struct tl_selection selection;
    tl_select(view, whose, &selection);

    bool has_few =
        whose->active_since_us != TL_UNKNOWN || tl_selection_is_under(view, &selection, count_parts(view, from, to));
    tl_query_bind(&query, has_few ? "day + 0 BETWEEN @" : "day BETWEEN @", tl_sql_integer(from));
    tl_query_bind(&query, " AND @", tl_sql_integer(to));
    if (has_few) {
        tl_query_add(&query, " AND incarnation IN (SELECT incarnation FROM matches AS m");
        tl_query_select(&query, &selection, TL_UNKNOWN);
        tl_query_add(&query, ") ORDER BY day + 0");
    } else {
        tl_query_add(&query, " AND (SELECT true");
        tl_query_check_whose(&query, &selection);
        tl_query_add(&query, " FROM changes AS m WHERE incarnation = days.incarnation) ORDER BY day");
    }
    tl_sql_send(view->connection, query.sql, query.values, query.count, on_part, summing);
}

static bool sum_some(struct tl_store *store, const struct tl_filter *whose, int64_t from, int64_t to, tl_days *days,
                     struct tl_error *error)
{
    struct tl_view view;
    struct summing summing = {whose, days, TL_UNKNOWN};
    if (!tl_view_begin(store, &view, keep_lacking, &summing, error))
        return false;
    TL_SORT(summing.lacking, tl_by_first_field);
    tl_view_allow_long_read(&view);
    ask_for_parts(&view, whose, from, to, &summing);
    tl_view_wait(&view);
    bool is_summed = tl_day_sum_end(&summing.sum, days);
    TL_RELEASE(summing.lacking);
    return end_checked(&view, summing.damaged_day, error) && (is_summed || tl_no_memory(error));
}

bool tl_store_days(struct tl_store *store, const struct tl_filter *filter, tl_days *days, struct tl_error *error)
{
    int64_t from = filter->from_day != TL_UNKNOWN ? filter->from_day : -TL_MAX_VALUE;
    int64_t to = filter->to_day != TL_UNKNOWN ? filter->to_day : TL_MAX_VALUE;
    /* A match also counts in days that it is not filed under. */
    struct tl_filter whose = *filter;
    whose.from_day = whose.to_day = TL_UNKNOWN;
    bool is_all = filter->tag_count == 0 && tl_ids_are_all(&filter->ids) && filter->active_since_us == TL_UNKNOWN;
    return is_all ? sum_all(store, from, to, days, error) : sum_some(store, &whose, from, to, days, error);
}
