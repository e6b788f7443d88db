/* The store keeps figures for UTC days alone, so local ones are added up from the matches that count in the UTC days
 * around them. A match that lies within one local day is taken from its row. Only the others are loaded and split. */
#include "store/queries/local_days.h"

#include "store/matches/load.h"
#include "store/queries/lists.h"

struct name {
    char id[TL_MAX_ID + 1];
};

struct summing {
    const struct tl_filter *filter;
    tl_day_parts parts; /* Those of a match that has a length are not added to any other. */
    TL_ARRAY(struct name) to_split;
};

static bool add_part(struct summing *summing, struct tl_day_part part)
{
    const struct tl_filter *filter = summing->filter;
    bool is_outside = (filter->from_day != TL_UNKNOWN && part.day < filter->from_day) ||
                      (filter->to_day != TL_UNKNOWN && part.day > filter->to_day);
    return is_outside || tl_day_is_empty(&part) || TL_PUSH(summing->parts, part);
}

static int64_t local_day(const void *zone, int64_t utc_us, int64_t *ends_us)
{
    int64_t day = tl_zone_day(zone, utc_us);
    /* A few zones have set their clocks back across midnight. A day that has begun then stays. */
    while ((*ends_us = tl_zone_midnight_us(zone, day + 1)) <= utc_us)
        day++;
    return day;
}

static bool on_match(void *context, const struct tl_value *values)
{
    struct summing *summing = context;
    const struct tl_zone *zone = summing->filter->zone;
    struct tl_listed match = tl_read_listed(values);
    bool has_bounds = !match.is_damaged && match.utc.from != TL_UNKNOWN && match.summary.start_utc.us != TL_UNKNOWN;
    if (!has_bounds || tl_zone_day(zone, match.utc.from) != tl_zone_day(zone, match.utc.to)) {
        struct name name;
        snprintf(name.id, sizeof name.id, "%s", match.id);
        return TL_PUSH(summing->to_split, name);
    }
    struct tl_day_part part =
        tl_filing_part(tl_zone_day(zone, match.utc.from), match.summary.outcome, true, match.durations.match_us);
    part.played_us = match.durations.played_us;
    part.paused_us = match.durations.paused_us;
    return add_part(summing, part);
}

/* A match with batches in the journal is not over, and so is loaded in any case. */
static bool pass_over(void *context, const struct tl_unfolded *unfolded)
{
    (void)context, (void)unfolded;
    return true;
}

static bool read_rows(struct tl_store *store, struct summing *summing, struct tl_error *error)
{
    const struct tl_filter *filter = summing->filter;
    struct tl_view view;
    if (!tl_view_begin(store, &view, pass_over, NULL, error))
        return false;

    struct tl_sql_query query = {TL_LISTED};
    tl_query_bind(&query,
                  " WHERE id IN (SELECT (SELECT id FROM changes WHERE incarnation = days.incarnation) FROM days"
                  " WHERE day BETWEEN @",
                  tl_sql_integer(filter->from_day != TL_UNKNOWN ? filter->from_day - 1 : -TL_MAX_VALUE));
    tl_query_bind(&query, " AND @)", tl_sql_integer(filter->to_day != TL_UNKNOWN ? filter->to_day + 1 : TL_MAX_VALUE));
    tl_query_add(&query, filter->active_since_us != TL_UNKNOWN ? " AND outcome + 0 = 0" : "");
    struct tl_selection whose = {filter, filter->ids};
    tl_query_check_whose(&query, &whose);
    tl_view_allow_long_read(&view);
    tl_sql_send(view.connection, query.sql, query.values, query.count, on_match, summing);
    return tl_view_end(&view, error);
}

static bool split(struct tl_store *store, struct summing *summing, const char *id, struct tl_error *error)
{
    struct tl_match *match = tl_store_find(store, id, true, error);
    if (match == NULL)
        return error->code == TL_NO_SUCH_MATCH || tl_fail_within(error, "%s", id);

    tl_day_parts parts = {0};
    bool ok = !tl_fits_arrival(summing->filter, match) ||
              tl_day_parts_in(&match->timeline, (struct tl_day_rule){local_day, summing->filter->zone}, &parts);
    for (size_t i = 0; ok && i < parts.count; i++)
        ok = add_part(summing, parts.items[i]);
    TL_RELEASE(parts);
    tl_match_release(match);
    return ok || tl_no_memory(error);
}

static bool add_up(tl_day_parts parts, tl_days *days)
{
    struct tl_day_sum sum = {0};
    bool ok = true;
    TL_SORT(parts, tl_by_first_field);
    for (size_t i = 0; ok && i < parts.count; i++)
        ok = tl_day_sum_add(&sum, &parts.items[i], days);
    return tl_day_sum_end(&sum, days) && ok;
}

bool tl_store_local_days(struct tl_store *store, const struct tl_filter *filter, tl_days *days, struct tl_error *error)
{
    struct summing summing = {filter};
    bool ok = read_rows(store, &summing, error);
    for (size_t i = 0; ok && i < summing.to_split.count; i++)
        ok = split(store, &summing, summing.to_split.items[i].id, error);
    ok = ok && (add_up(summing.parts, days) || tl_no_memory(error));
    TL_RELEASE(summing.parts);
    TL_RELEASE(summing.to_split);
    return ok;
}
