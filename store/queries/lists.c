#include "store/queries/lists.h"

#include <stdio.h>

#include "store/matches/row.h"
#include "store/queries/view.h"

#define RANK "coalesce(start_utc, day * 86400000000, 0)"
#define EXTRAS "(SELECT body FROM documents WHERE incarnation = matches.incarnation AND name = '" TL_EXTRAS "')"
#define LISTED "SELECT id, " RANK ", " EXTRAS ", " TL_ROW_COLUMNS " FROM matches WHERE true"

/* A match whose row is behind. */
struct ahead {
    int64_t incarnation;
    struct tl_match *match;
};

struct listing {
    void (*visit)(void *context, const struct tl_listed *match);
    void *context;
    const struct tl_filter *filter;
    int64_t room;
    TL_ARRAY(struct ahead) ahead; /* By incarnation. */
};

static bool keep_ahead(void *context, const struct tl_unfolded *unfolded)
{
    struct listing *listing = context;
    return TL_PUSH(listing->ahead, (struct ahead){unfolded->incarnation, tl_match_share(unfolded->match)});
}

static int by_incarnation(const void *a, const void *b)
{
    return tl_compare(((const struct ahead *)a)->incarnation, ((const struct ahead *)b)->incarnation);
}

/* False if the match then no longer passes the filter. */
static bool catch_up(const struct listing *listing, int64_t incarnation, struct tl_listed *listed)
{
    size_t rank = TL_RANK(listing->ahead, incarnation, incarnation);
    if (rank == 0 || listing->ahead.items[rank - 1].incarnation != incarnation)
        return true;
    const struct tl_match *match = listing->ahead.items[rank - 1].match;
    listed->next_seq = match->next_seq;
    listed->version = match->version;
    tl_summary_of(&match->timeline, &listed->summary);
    tl_durations_of(&match->timeline, &listed->durations);
    return listing->filter->idle_since_us == TL_UNKNOWN || match->arrival.at_us <= listing->filter->idle_since_us;
}

static bool on_listed(void *context, const struct tl_value *values)
{
    struct listing *listing = context;
    struct tl_match_row row = tl_read_row(values + 3);
    struct tl_listed match = {.id = values[0].bytes,
                              .rank = values[1].integer,
                              .extras = {values[2].bytes, values[2].length},
                              .next_seq = row.next_seq,
                              .version = row.version};
    match.is_damaged = !tl_row_lists_true(&row, match.id, match.extras);
    tl_read_summary(&row, &match.summary, &match.durations);
    if (catch_up(listing, row.incarnation, &match) && listing->room-- > 0)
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

/* A rank lies in its match's day. Saying so lets the index of ranks begin there. */
static void add_days(struct query *query, const struct tl_filter *filter)
{
    bool one_day = filter->from_day == filter->to_day && !filter->newest_first;
    add_clause(query, one_day ? " AND day = @" : " AND day >= @", tl_sql_integer(filter->from_day));
    add_clause(query, " AND day <= @", tl_sql_integer(one_day ? TL_UNKNOWN : filter->to_day));
    if (filter->newest_first && filter->from_day != TL_UNKNOWN)
        add_clause(query, " AND " RANK " >= @", tl_sql_integer(filter->from_day * TL_DAY_US));
    if (filter->newest_first && filter->to_day != TL_UNKNOWN)
        add_clause(query, " AND " RANK " < @", tl_sql_integer((filter->to_day + 1) * TL_DAY_US));
}

static void add_conditions(struct query *query, const struct tl_filter *filter)
{
    add_days(query, filter);
    /* An outcome of 0 selects the index of matches that go on. */
    add_clause(query, filter->phase == TL_POST ? " AND phase = @" : " AND outcome = 0 AND phase = @",
               tl_sql_integer(filter->phase));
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
    struct listing listing = {visit, context, filter, filter->limit != TL_UNKNOWN ? filter->limit : TL_MAX_VALUE};
    struct query query = {.sql = LISTED};
    struct tl_view view;
    if (!tl_view_begin(store, &view, keep_ahead, &listing, error))
        return false;
    TL_SORT(listing.ahead, by_incarnation);
    /* A row that is behind may only seem idle. */
    int64_t falsely_idle = filter->idle_since_us != TL_UNKNOWN ? (int64_t)listing.ahead.count : 0;
    add_conditions(&query, filter);
    add_clause(&query, filter->newest_first ? " ORDER BY " RANK " DESC, id DESC LIMIT @" : " ORDER BY id LIMIT @",
               tl_sql_integer(listing.room + falsely_idle));
    tl_sql_send(view.connection, query.sql, query.values, query.count, on_listed, &listing);
    bool ok = tl_view_end(&view, error);
    for (size_t i = 0; i < listing.ahead.count; i++)
        tl_match_release(listing.ahead.items[i].match);
    TL_RELEASE(listing.ahead);
    return ok;
}
