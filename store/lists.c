/* Questions about many matches. They read the figures that each change left in its rows, and load no timeline. */
#include "store/internal.h"

#define LISTED "SELECT id, next_seq, day, start_utc, " TL_SUMMARY_COLUMNS " FROM matches "

struct listing {
    void (*visit)(void *context, const struct tl_listed *match);
    void *context;
};

static bool on_listed(void *context, const struct tl_value *row)
{
    const struct listing *listing = context;
    struct tl_listed match = {
        .id = row[0].bytes,
        .next_seq = row[1].integer,
        .summary = {.day = row[2].integer,
                    .start_utc = {row[3].integer},
                    .phase = (enum tl_phase)row[4].integer,
                    .paused = row[5].integer != 0,
                    .outcome = (enum tl_outcome)row[6].integer,
                    .frames = row[7].integer,
                    .stored = row[8].integer,
                    .digest = (uint64_t)row[9].integer,
                    .end_utc = {row[10].integer}},
    };
    row += 11;
#define READ_DURATION(name) match.durations.name = (row++)->integer;
    TL_EACH_DURATION(READ_DURATION)
    listing->visit(listing->context, &match);
    return true;
}

bool tl_store_list(struct tl_store *store, const struct tl_filter *filter,
                   void (*visit)(void *context, const struct tl_listed *match), void *context, struct tl_error *error)
{
    struct listing listing = {visit, context};
    struct tl_value values[] = {tl_sql_text(filter->after != NULL ? filter->after : ""), tl_sql_integer(filter->limit),
                                tl_sql_integer(filter->day)};
    bool any_day = filter->day == TL_UNKNOWN;
    return tl_database_read(&store->database, error,
                            any_day ? LISTED "WHERE id > $1 ORDER BY id LIMIT $2"
                                    : LISTED "WHERE day = $3 AND id > $1 ORDER BY id LIMIT $2",
                            values, any_day ? 2 : 3, on_listed, &listing);
}

struct calendar {
    tl_days *days;
    struct tl_day_part sum;
    TL_ARRAY(int64_t) lengths;
};

static bool close_day(struct calendar *calendar)
{
    struct tl_day day = {calendar->sum, tl_spread_of(calendar->lengths.items, calendar->lengths.count)};
    calendar->sum = (struct tl_day_part){0};
    calendar->lengths.count = 0;
    return tl_day_is_empty(&day.sum) || TL_PUSH(*calendar->days, day);
}

static bool on_day_part(void *context, const struct tl_value *row)
{
    struct calendar *calendar = context;
    struct tl_day_part part = {row[0].integer, row[1].integer, row[2].integer, row[3].integer,
                               row[4].integer, row[5].integer, row[6].integer};
    if (part.day != calendar->sum.day && !close_day(calendar))
        return false;
    calendar->sum.day = part.day;
    tl_day_part_add(&calendar->sum, &part);
    return part.timed == 0 || TL_PUSH(calendar->lengths, part.match_us);
}

bool tl_store_days(struct tl_store *store, int64_t from, int64_t to, tl_days *days, struct tl_error *error)
{
    struct calendar calendar = {.days = days};
    bool ok = tl_database_read(&store->database, error,
                               "SELECT day, matches, ended, timed, match_us, played_us, paused_us FROM days "
                               "WHERE day BETWEEN $1 AND $2 ORDER BY day",
                               TL_PARAMETERS(tl_sql_integer(from), tl_sql_integer(to)), on_day_part, &calendar) &&
              (close_day(&calendar) || tl_no_memory(error));
    TL_RELEASE(calendar.lengths);
    return ok;
}
