#include "store/queries/days.h"

#include "base/error.h"
#include "store/queries/view.h"

#define LENGTHS "SELECT match_us FROM days WHERE day = $1 AND timed = 1 ORDER BY match_us"

static bool on_sums(void *days, const struct tl_value *row)
{
    struct tl_day day = {.sum = {row[0].integer, row[1].integer, row[2].integer, row[3].integer, row[4].integer,
                                 row[5].integer, row[6].integer}};
    day.match_us = (struct tl_spread){day.sum.timed,  day.sum.match_us, row[7].integer,
                                      row[8].integer, row[9].integer,   row[10].integer};
    return tl_day_is_empty(&day.sum) || TL_PUSH(*(tl_days *)days, day);
}

/* It counts from the nearer end. */
static void ask_for_length(struct tl_connection *connection, const struct tl_day *day, int64_t below, int64_t *length)
{
    int64_t above = day->sum.timed - 1 - below;
    tl_sql_send(connection, below <= above ? LENGTHS " LIMIT 1 OFFSET $2" : LENGTHS " DESC LIMIT 1 OFFSET $2",
                TL_PARAMETERS(tl_sql_integer(day->sum.day), tl_sql_integer(tl_min(below, above))), tl_sql_keep_integer,
                length);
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
    struct tl_view view;
    tl_day_parts lacking = {0};
    if (!tl_view_begin(store, &view, keep_part, &lacking, error))
        return false;
    tl_sql_send(view.connection, view.connection->driver->sum_days,
                TL_PARAMETERS(tl_sql_integer(from), tl_sql_integer(to), tl_sql_integer(TL_SATURATED)), on_sums, days);
    tl_view_wait(&view);
    add_parts(*days, lacking);
    TL_RELEASE(lacking);
    for (size_t i = 0; i < days->count; i++)
        ask_for_spread(view.connection, &days->items[i]);
    return tl_view_end(&view, error);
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
    TL_ARRAY(struct lacking) lacking; /* By incarnation. */
    struct tl_day_part sum;
    TL_ARRAY(int64_t) lengths; /* Those of that day. */
};

static bool keep_lacking(void *context, const struct tl_unfolded *unfolded)
{
    struct summing *summing = context;
    return TL_PUSH(summing->lacking, (struct lacking){unfolded->incarnation, unfolded->part,
                                                      tl_fits_arrival(summing->filter, unfolded->match)});
}

static bool close_day(struct summing *summing)
{
    struct tl_day day = {summing->sum, tl_spread_of(summing->lengths.items, summing->lengths.count)};
    summing->lengths.count = 0;
    summing->sum = (struct tl_day_part){0};
    return tl_day_is_empty(&day.sum) || TL_PUSH(*summing->days, day);
}

static bool on_part(void *context, const struct tl_value *row)
{
    struct summing *summing = context;
    const struct lacking *lacking = TL_FIND(summing->lacking, incarnation, row[7].integer);
    if (lacking != NULL && !lacking->fits)
        return true;

    struct tl_day_part part = {row[0].integer, row[1].integer, row[2].integer, row[3].integer, 0,
                               row[5].integer, row[6].integer};
    if (part.day != summing->sum.day && !close_day(summing))
        return false;
    summing->sum.day = part.day;
    tl_day_part_add(&summing->sum, &part);
    if (lacking != NULL && lacking->part.day == part.day)
        tl_day_part_add(&summing->sum, &lacking->part);
    return part.timed == 0 || TL_PUSH(summing->lengths, row[4].integer);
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
        "SELECT day, matches, ended, timed, match_us, played_us, paused_us, incarnation FROM days WHERE "};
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
    struct summing summing = {whose, days};
    if (!tl_view_begin(store, &view, keep_lacking, &summing, error))
        return false;
    TL_SORT(summing.lacking, tl_by_first_field);
    ask_for_parts(&view, whose, from, to, &summing);
    bool ok = tl_view_end(&view, error) && (close_day(&summing) || tl_no_memory(error));
    TL_RELEASE(summing.lacking);
    TL_RELEASE(summing.lengths);
    return ok;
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
