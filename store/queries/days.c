#include "store/queries/days.h"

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
        const struct tl_day_part *part = &parts.items[i];
        size_t rank = TL_RANK(days, sum.day, part->day);
        if (rank > 0 && days.items[rank - 1].sum.day == part->day)
            tl_day_part_add(&days.items[rank - 1].sum, part);
    }
}

bool tl_store_days(struct tl_store *store, int64_t from, int64_t to, tl_days *days, struct tl_error *error)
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
