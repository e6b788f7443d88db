/* Questions about many matches. They read the figures that each change left in its rows, and load no timeline. */
#include <stdio.h>

#include "store/internal.h"

#define RANK "coalesce(start_utc, day * 86400000000, 0)"
#define EXTRAS "(SELECT body FROM documents WHERE incarnation = matches.incarnation AND name = '" TL_EXTRAS "')"
#define LISTED \
    "SELECT id, next_seq, day, start_utc, " TL_SUMMARY_COLUMNS ", " RANK ", " EXTRAS " FROM matches WHERE true"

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
    match.rank = row[0].integer;
    match.extras = (struct tl_slice){row[1].bytes, row[1].length};
    listing->visit(listing->context, &match);
    return true;
}

/* A statement with just the conditions that are asked for, so that the database can choose its index. */
struct query {
    char sql[2048];
    struct tl_value values[16 + TL_MAX_TAG_FILTERS];
    size_t count;
};

/* Each @ in the clause stands for the value. Nothing is added for NULL. */
static void add_clause(struct query *query, const char *clause, struct tl_value value)
{
    if (value.type == TL_SQL_NULL)
        return;
    query->values[query->count++] = value;
    for (char *end = query->sql + strlen(query->sql); *clause != '\0'; clause++)
        end += *clause == '@' ? snprintf(end, 16, "$%d", (int)query->count) : snprintf(end, 2, "%c", *clause);
}

static void add_conditions(struct query *query, const struct tl_filter *filter)
{
    bool one_day = filter->from_day == filter->to_day;
    add_clause(query, one_day ? " AND day = @" : " AND day >= @", tl_sql_integer(filter->from_day));
    add_clause(query, " AND day <= @", tl_sql_integer(one_day ? TL_UNKNOWN : filter->to_day));
    add_clause(query, " AND phase = @", tl_sql_integer(filter->phase));
    add_clause(query, " AND outcome = @", tl_sql_integer(filter->outcome));
    add_clause(query, " AND outcome = 0 AND appended_us <= @", tl_sql_integer(filter->idle_since_us));
    for (size_t i = 0; i < filter->tag_count; i++)
        add_clause(query, " AND id IN (SELECT id FROM tags WHERE tag = @)", tl_sql_text(filter->tags[i]));
    if (filter->after != NULL && filter->newest_first)
        add_clause(query, " AND " RANK " <= @ AND (" RANK " < @", tl_sql_integer(filter->after_rank));
    if (filter->after != NULL)
        add_clause(query, filter->newest_first ? " OR id < @)" : " AND id > @", tl_sql_text(filter->after));
}

bool tl_store_list(struct tl_store *store, const struct tl_filter *filter,
                   void (*visit)(void *context, const struct tl_listed *match), void *context, struct tl_error *error)
{
    struct listing listing = {visit, context};
    struct query query = {.sql = LISTED};
    add_conditions(&query, filter);
    add_clause(&query, filter->newest_first ? " ORDER BY " RANK " DESC, id DESC LIMIT @" : " ORDER BY id LIMIT @",
               tl_sql_integer(filter->limit));
    return tl_database_read(&store->database, error, query.sql, query.values, query.count, on_listed, &listing);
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
