#include "store/queries/selection.h"

#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"

/* The indexes of matches that go on and of abandoned ones are found by these very numbers. */
_Static_assert(TL_NO_OUTCOME == 0 && TL_ABANDONED == 2, "the schemas name these outcomes");

enum { MOST_LEADS = 3 + 2 * (TL_MAX_TAG_FILTERS + 1) };

void tl_query_add(struct tl_sql_query *query, const char *text)
{
    size_t length = strlen(query->sql);
    snprintf(query->sql + length, sizeof query->sql - length, "%s", text);
}

void tl_query_bind(struct tl_sql_query *query, const char *clause, struct tl_value value)
{
    query->values[query->count++] = value;
    for (char *end = query->sql + strlen(query->sql); *clause != '\0'; clause++)
        end += *clause == '@' ? snprintf(end, 16, "$%d", (int)query->count) : snprintf(end, 2, "%c", *clause);
}

/* Statements */

static bool has_days(const struct tl_filter *filter)
{
    return filter->from_day != TL_UNKNOWN || filter->to_day != TL_UNKNOWN;
}

static bool asks_about_arrival(const struct tl_filter *filter)
{
    return filter->idle_since_us != TL_UNKNOWN || filter->active_since_us != TL_UNKNOWN;
}

static bool asks_about_state(const struct tl_filter *filter)
{
    return filter->phase != TL_UNKNOWN || filter->outcome != TL_UNKNOWN || asks_about_arrival(filter);
}

static bool limits_ranks(const struct tl_filter *filter)
{
    return has_days(filter) || (filter->newest_first && filter->after != NULL);
}

/* Left to itself, a database often picks a slow index. So these two give a column's bare name only where the lead's
 * index is on it. Elsewhere they give an expression of the same value, for which the database sees no index. */
static const char *id_of(struct tl_lead lead)
{
    return !lead.by_rank ? "id" : "(id || '')";
}

static const char *rank_of(struct tl_lead lead)
{
    if (lead.of == TL_TAGGED)
        return lead.by_rank ? "rank" : "(rank + 0)";
    return lead.by_rank ? TL_RANK_OF_ROW : "(" TL_RANK_OF_ROW " + 0)";
}

static void add_range(struct tl_sql_query *query, const char *key, struct tl_value from, struct tl_value to)
{
    tl_query_add(query, " AND ");
    tl_query_add(query, key);
    tl_query_bind(query, " BETWEEN @", from);
    tl_query_bind(query, " AND @", to);
}

static void add_ids(struct tl_sql_query *query, const struct tl_selection *selection, const char *key)
{
    if (!tl_ids_are_all(&selection->ids))
        add_range(query, key, tl_sql_text(selection->ids.first), tl_sql_text(tl_ids_end(&selection->ids)));
}

static void add_ranks(struct tl_sql_query *query, const struct tl_selection *selection, const char *key)
{
    if (limits_ranks(selection->filter))
        add_range(query, key, tl_sql_integer(selection->from_rank), tl_sql_integer(selection->to_rank));
}

/* The limit is never reached. It keeps the database from taking the statement apart. */
static void add_common_ids(struct tl_sql_query *query, const struct tl_selection *selection)
{
    const struct tl_filter *filter = selection->filter;
    tl_query_add(query, " AND id IN (");
    for (size_t i = 0; i < filter->tag_count; i++) {
        tl_query_add(query, i == 0 ? "" : selection->merges_in_joins ? " AND id IN (" : " INTERSECT ");
        tl_query_bind(query, "SELECT id FROM tags WHERE tag = @", tl_sql_text(filter->tags[i]));
        if (i == 0)
            add_ids(query, selection, "id");
        tl_query_add(query, i > 0 && selection->merges_in_joins ? ")" : "");
    }
    tl_query_add(query, " ORDER BY id LIMIT 9007199254740991)");
}

/* The conditions that the lead's index meets. */
static void add_lead(struct tl_sql_query *query, const struct tl_selection *selection, struct tl_lead lead)
{
    if (lead.of == TL_TAGGED)
        tl_query_bind(query, " WHERE tag = @", tl_sql_text(selection->filter->tags[lead.tag]));
    else
        tl_query_add(query, lead.of == TL_GOING_ON            ? " WHERE outcome = 0"
                            : lead.of == TL_ABANDONED_MATCHES ? " WHERE outcome = 2"
                                                              : " WHERE true");
    if (lead.has_all_tags)
        add_common_ids(query, selection);
    else if (lead.by_rank)
        add_ranks(query, selection, rank_of(lead));
    else
        add_ids(query, selection, id_of(lead));
}

static void add_tags(struct tl_sql_query *query, const struct tl_filter *filter, size_t except)
{
    for (size_t i = 0; i < filter->tag_count; i++) {
        if (i != except)
            tl_query_bind(query, " AND (SELECT 1 FROM tags WHERE tag = @ AND id = m.id) IS NOT NULL",
                          tl_sql_text(filter->tags[i]));
    }
}

/* A match without a start has no local time, and keeps its UTC day. */
static void add_local_days(struct tl_sql_query *query, const struct tl_selection *selection)
{
    tl_query_bind(query, " AND coalesce(start_utc BETWEEN @", tl_sql_integer(selection->from_start_us));
    tl_query_bind(query, " AND @", tl_sql_integer(selection->to_start_us));
    tl_query_bind(query, ", day BETWEEN @", tl_sql_integer(selection->from_day));
    tl_query_bind(query, " AND @)", tl_sql_integer(selection->to_day));
}

/* What only the match's own row can tell. The same text serves all values, since each text is prepared and kept. */
static void add_row(struct tl_sql_query *query, const struct tl_selection *selection, struct tl_lead lead)
{
    const struct tl_filter *filter = selection->filter;
    bool has_local_days = filter->zone != NULL && has_days(filter);
    if (!asks_about_state(filter) && !has_local_days)
        return;
    tl_query_add(query, lead.of == TL_TAGGED ? " AND (SELECT true" : "");
    tl_query_bind(query, " AND (@ IS NULL OR phase = @)", tl_sql_integer(filter->phase));
    tl_query_bind(query, " AND (@ IS NULL OR outcome + 0 = @)", tl_sql_integer(filter->outcome));
    tl_query_bind(query, " AND (@ IS NULL OR (outcome + 0 = 0 AND appended_us <= @))",
                  tl_sql_integer(filter->idle_since_us));
    if (filter->active_since_us != TL_UNKNOWN) {
        tl_query_bind(query, " AND outcome + 0 = 0 AND (appended_us > @", tl_sql_integer(filter->active_since_us));
        tl_query_add(query, selection->has_journal
                                ? " OR incarnation IN (SELECT incarnation FROM changes WHERE stamp = 0))"
                                : ")");
    }
    if (has_local_days)
        add_local_days(query, selection);
    tl_query_add(query, lead.of == TL_TAGGED ? " FROM matches WHERE id = m.id)" : "");
}

/* The conditions that each of the lead's rows is tried against, the cheapest first. */
static void add_checks(struct tl_sql_query *query, const struct tl_selection *selection, struct tl_lead lead)
{
    const struct tl_filter *filter = selection->filter;
    if (lead.of != TL_TAGGED && tl_ids_are_all(&selection->ids))
        tl_query_add(query, " AND id || '' < '" TL_UNLISTED "'");
    if (lead.by_rank)
        add_ids(query, selection, id_of(lead));
    else
        add_ranks(query, selection, rank_of(lead));
    if (filter->newest_first && filter->after != NULL) {
        tl_query_add(query, " AND (");
        tl_query_add(query, rank_of(lead));
        tl_query_bind(query, " + 0 < @", tl_sql_integer(filter->after_rank));
        tl_query_bind(query, " OR id || '' < @)", tl_sql_text(filter->after));
    }
    add_row(query, selection, lead);
    if (!lead.has_all_tags)
        add_tags(query, filter, lead.of == TL_TAGGED ? lead.tag : SIZE_MAX);
}

static const char *table_of(struct tl_lead lead)
{
    return lead.of == TL_TAGGED ? " FROM tags AS m" : " FROM matches AS m";
}

static void add_order(struct tl_sql_query *query, const struct tl_filter *filter, struct tl_lead lead)
{
    tl_query_add(query, " ORDER BY ");
    tl_query_add(query, filter->newest_first ? rank_of(lead) : id_of(lead));
    tl_query_add(query, filter->newest_first ? " DESC, id DESC" : "");
}

/* A page's ids are found first, so that only its own rows are read whole. */
void tl_query_select(struct tl_sql_query *query, const struct tl_selection *selection, int64_t limit)
{
    struct tl_lead lead = selection->lead;
    bool is_nested = limit != TL_UNKNOWN || lead.of == TL_TAGGED;
    tl_query_add(query, is_nested ? " WHERE id IN (SELECT id" : "");
    tl_query_add(query, is_nested ? table_of(lead) : "");
    add_lead(query, selection, lead);
    add_checks(query, selection, lead);
    if (limit != TL_UNKNOWN) {
        add_order(query, selection->filter, lead);
        tl_query_bind(query, " LIMIT @)", tl_sql_integer(limit));
        add_order(query, selection->filter, (struct tl_lead){.by_rank = !selection->filter->newest_first});
    } else {
        tl_query_add(query, is_nested ? ")" : "");
    }
}

void tl_query_check_whose(struct tl_sql_query *query, const struct tl_selection *selection)
{
    add_ids(query, selection, "m.id");
    add_tags(query, selection->filter, SIZE_MAX);
}

/* Choosing the lead */

static int64_t ask(struct tl_view *view, const struct tl_sql_query *query)
{
    int64_t answer = 0;
    tl_sql_send(view->connection, query->sql, query->values, query->count, tl_sql_keep_integer, &answer);
    tl_view_wait(view);
    return answer;
}

/* The lead's first rows, in its own order. */
static void add_start_of(struct tl_sql_query *query, const struct tl_selection *selection, struct tl_lead lead,
                         int64_t rows)
{
    tl_query_add(query, table_of(lead));
    add_lead(query, selection, lead);
    add_order(query, &(struct tl_filter){.newest_first = lead.by_rank}, lead);
    tl_query_bind(query, " LIMIT @) AS m", tl_sql_integer(rows));
}

static int64_t count_up_to(struct tl_view *view, const struct tl_selection *selection, struct tl_lead lead,
                           int64_t rows)
{
    struct tl_sql_query query = {"SELECT count(*) FROM (SELECT 1"};
    add_start_of(&query, selection, lead, rows);
    return ask(view, &query);
}

bool tl_selection_is_under(struct tl_view *view, const struct tl_selection *selection, int64_t rows)
{
    return count_up_to(view, selection, selection->lead, rows) < rows;
}

static bool fills_page_within(struct tl_view *view, const struct tl_selection *selection, struct tl_lead lead,
                              int64_t rows)
{
    const struct tl_filter *filter = selection->filter;
    if (filter->limit == TL_UNKNOWN || lead.by_rank != filter->newest_first)
        return false;
    struct tl_sql_query query = {"SELECT count(*) FROM (SELECT 1 FROM (SELECT id, "};
    bool needs_row = asks_about_state(filter) || limits_ranks(filter);
    tl_query_add(&query, lead.of == TL_TAGGED ? "rank"
                         : needs_row          ? "day, start_utc, phase, outcome, appended_us, incarnation"
                                              : "1");
    add_start_of(&query, selection, lead, rows);
    tl_query_add(&query, " WHERE true");
    add_checks(&query, selection, lead);
    tl_query_bind(&query, " LIMIT @) AS found", tl_sql_integer(filter->limit));
    return ask(view, &query) == filter->limit;
}

struct leads {
    struct tl_lead items[MOST_LEADS];
    size_t count;
};

/* These matches have an index by id and one by rank. One is worth trying if it leaves some out, or gives a page in its
 * order. */
static void add_orders(struct leads *leads, const struct tl_selection *selection, struct tl_lead lead)
{
    const struct tl_filter *filter = selection->filter;
    bool is_page = filter->limit != TL_UNKNOWN;
    bool by_rank = limits_ranks(filter) || (is_page && filter->newest_first);
    bool by_id = !by_rank || !tl_ids_are_all(&selection->ids) || (is_page && !filter->newest_first);
    /* The matches that go on are indexed by id too, and are fewer than all. */
    if (by_id && (lead.of != TL_ALL_MATCHES || leads->count == 0))
        leads->items[leads->count++] = lead;
    if (by_rank)
        leads->items[leads->count++] = (struct tl_lead){lead.of, lead.tag, .by_rank = true};
}

/* The more likely to be short come first. */
static struct leads list_leads(const struct tl_selection *selection)
{
    const struct tl_filter *filter = selection->filter;
    struct leads leads = {0};
    if (filter->phase == TL_LOBBY || filter->phase == TL_PLAY || asks_about_arrival(filter))
        leads.items[leads.count++] = (struct tl_lead){TL_GOING_ON};
    for (size_t i = 0; i < filter->tag_count; i++)
        add_orders(&leads, selection, (struct tl_lead){TL_TAGGED, i});
    if (filter->outcome == TL_ABANDONED)
        add_orders(&leads, selection, (struct tl_lead){TL_ABANDONED_MATCHES});
    else if (filter->tag_count == 0)
        add_orders(&leads, selection, (struct tl_lead){TL_ALL_MATCHES});
    return leads;
}

/* Every lead gets the same number of rows, and then more and more, until one has filled the page or come to its end.
 * So the choice costs a few times what the best lead does, whatever the data. Counting a row is far cheaper than trying
 * it, and so is reading the indexes of several tags side by side. */
static struct tl_lead race(struct tl_view *view, const struct tl_selection *selection)
{
    enum { FIRST_ROWS = 2000, GROWTH = 3, COUNTED_PER_TRIED = 3 };
    struct leads leads = list_leads(selection);
    const struct tl_lead *end = leads.items + leads.count;
    for (int64_t rows = FIRST_ROWS; leads.count > 1; rows *= GROWTH) {
        int64_t fewest = rows * COUNTED_PER_TRIED;
        const struct tl_lead *shortest = NULL;
        for (const struct tl_lead *lead = leads.items; lead < end; lead++) {
            int64_t length = count_up_to(view, selection, *lead, fewest);
            shortest = length < fewest ? lead : shortest;
            fewest = length;
        }
        if (rows > FIRST_ROWS && shortest == NULL && selection->filter->tag_count > 1)
            return (struct tl_lead){TL_TAGGED, .has_all_tags = true};
        for (const struct tl_lead *lead = leads.items; lead < end && fewest > FIRST_ROWS; lead++) {
            if (fills_page_within(view, selection, *lead, rows))
                return *lead;
        }
        if (shortest != NULL)
            return *shortest;
    }
    return leads.items[0];
}

static bool keep_ids(void *context, const struct tl_value *row)
{
    struct tl_ids *ids = context;
    if (row[0].type == TL_SQL_TEXT) {
        snprintf(ids->first, sizeof ids->first, "%s", (const char *)row[0].bytes);
        snprintf(ids->last, sizeof ids->last, "%s", (const char *)row[1].bytes);
    }
    return true;
}

/* Ids often grow with time, and then those of a few days lie together. Two looks into each day's index tell where. */
static void narrow_ids_to_days(struct tl_view *view, struct tl_selection *selection)
{
#define EDGE(which) which "((SELECT id FROM matches WHERE day = span.day AND id BETWEEN $3 AND $4 ORDER BY id "
    tl_sql_send(
        view->connection,
        "WITH RECURSIVE span (day) AS (SELECT (SELECT day FROM matches WHERE day >= $1 ORDER BY day LIMIT 1) UNION ALL "
        "SELECT (SELECT day FROM matches WHERE day > span.day ORDER BY day LIMIT 1) FROM span WHERE day < $2) "
        "SELECT " EDGE("min") "LIMIT 1)), " EDGE("max") "DESC LIMIT 1)) FROM span WHERE day <= $2",
        TL_PARAMETERS(tl_sql_integer(selection->from_rank / TL_DAY_US), tl_sql_integer(selection->to_rank / TL_DAY_US),
                      tl_sql_text(selection->ids.first), tl_sql_text(tl_ids_end(&selection->ids))),
        keep_ids, &selection->ids);
    tl_view_wait(view);
}

static void set_days(struct tl_selection *selection)
{
    const struct tl_filter *filter = selection->filter;
    selection->from_day = filter->from_day != TL_UNKNOWN ? filter->from_day : 0;
    selection->to_day = filter->to_day != TL_UNKNOWN ? filter->to_day : TL_MAX_VALUE / TL_DAY_US;
    selection->from_start_us = tl_zone_midnight_us(filter->zone, selection->from_day);
    selection->to_start_us = tl_zone_midnight_us(filter->zone, selection->to_day + 1) - 1;
}

/* A rank lies in its match's day, which may be that of the zone or of UTC. One of 0 has no day. */
static void set_ranks(struct tl_selection *selection)
{
    const struct tl_filter *filter = selection->filter;
    selection->from_rank = has_days(filter);
    selection->to_rank = filter->newest_first && filter->after != NULL ? filter->after_rank : TL_MAX_VALUE;
    if (filter->from_day != TL_UNKNOWN)
        selection->from_rank = tl_max(1, tl_min(selection->from_start_us, filter->from_day * TL_DAY_US));
    if (filter->to_day != TL_UNKNOWN)
        selection->to_rank =
            tl_min(selection->to_rank, tl_max(selection->to_start_us, (filter->to_day + 1) * TL_DAY_US - 1));
}

void tl_select(struct tl_view *view, const struct tl_filter *filter, struct tl_selection *selection)
{
    const struct tl_driver *driver = view->connection->driver;
    *selection = (struct tl_selection){filter, filter->ids, .has_journal = driver->journal != NULL,
                                       .merges_in_joins = driver->plan_for_values != NULL};
    set_days(selection);
    set_ranks(selection);
    if (filter->after != NULL && !filter->newest_first) {
        struct tl_ids rest = tl_ids_after(filter->after);
        tl_ids_narrow(&selection->ids, &rest);
    }
    if (has_days(filter) && filter->limit != TL_UNKNOWN && !filter->newest_first)
        narrow_ids_to_days(view, selection);
    if (filter->limit != TL_UNKNOWN && driver->avoid_sorting != NULL)
        tl_sql_send(view->connection, driver->avoid_sorting);
    selection->lead = race(view, selection);
    if (selection->lead.has_all_tags && selection->merges_in_joins)
        tl_sql_send(view->connection, driver->plan_for_values);
}
