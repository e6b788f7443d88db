#include "store/queries/lists.h"

#include "store/matches/row.h"
#include "store/queries/view.h"

/* A match that has batches in the journal, and so is ahead of its row. */
struct ahead {
    int64_t incarnation;
    struct tl_match *match;
};

struct listing {
    void (*visit)(void *context, const struct tl_listed *match);
    void *context;
    const struct tl_filter *filter;
    int64_t room;
    int64_t misfits;              /* How many of the statement's rows may turn out not to fit. */
    TL_ARRAY(struct ahead) ahead; /* By incarnation. */
};

static bool keep_ahead(void *context, const struct tl_unfolded *unfolded)
{
    struct listing *listing = context;
    listing->misfits += !tl_fits_arrival(listing->filter, unfolded->match);
    return TL_PUSH(listing->ahead, (struct ahead){unfolded->incarnation, tl_match_share(unfolded->match)});
}

void tl_catch_up(struct tl_listed *listed, const struct tl_match *match)
{
    listed->next_seq = match->next_seq;
    listed->version = match->version;
    tl_summary_of(&match->timeline, &listed->summary);
    tl_durations_of(&match->timeline, &listed->durations);
}

struct tl_listed tl_read_listed(const struct tl_value *values)
{
    enum { ID, INCARNATION, RANK, CHECKSUM, BRIEF, EXTRAS };
    struct tl_brief brief = tl_read_brief((struct tl_slice){values[BRIEF].bytes, values[BRIEF].length});
    struct tl_listed match = {.id = values[ID].bytes,
                              .incarnation = values[INCARNATION].integer,
                              .rank = values[RANK].integer,
                              .extras = {values[EXTRAS].bytes, values[EXTRAS].length},
                              .next_seq = brief.next_seq,
                              .version = brief.version,
                              .utc = {brief.earliest_utc, brief.latest_utc}};
    int64_t stored = values[CHECKSUM].integer;
    match.is_damaged = stored != TL_UNKNOWN &&
                       stored != tl_brief_checksum(tl_kind_of_checksum(stored), &brief, match.id, match.extras);
    tl_summary_in(&brief, &match.summary, &match.durations);
    return match;
}

static bool on_listed(void *context, const struct tl_value *values)
{
    struct listing *listing = context;
    struct tl_listed match = tl_read_listed(values);
    const struct ahead *ahead = TL_FIND(listing->ahead, incarnation, match.incarnation);
    if ((ahead != NULL && !tl_fits_arrival(listing->filter, ahead->match)) || listing->room-- <= 0)
        return true;
    if (ahead != NULL)
        tl_catch_up(&match, ahead->match);
    if (match.summary.start_utc.us != TL_UNKNOWN && !match.is_damaged)
        match.summary.day = tl_zone_day(listing->filter->zone, match.summary.start_utc.us);
    listing->visit(listing->context, &match);
    return true;
}

bool tl_store_list(struct tl_store *store, const struct tl_filter *filter,
                   void (*visit)(void *context, const struct tl_listed *match), void *context, struct tl_error *error)
{
    struct listing listing = {visit, context, filter, filter->limit != TL_UNKNOWN ? filter->limit : TL_MAX_VALUE};
    struct tl_sql_query query = {TL_LISTED};
    struct tl_selection selection;
    struct tl_view view;
    if (!tl_view_begin(store, &view, keep_ahead, &listing, error))
        return false;
    TL_SORT(listing.ahead, tl_by_first_field);
    if (filter->limit == TL_UNKNOWN)
        tl_view_allow_long_read(&view);
    tl_select(&view, filter, &selection);
    tl_query_select(&query, &selection, filter->limit != TL_UNKNOWN ? filter->limit + listing.misfits : TL_UNKNOWN);
    tl_sql_send(view.connection, query.sql, query.values, query.count, on_listed, &listing);
    bool ok = tl_view_end(&view, error);
    for (size_t i = 0; i < listing.ahead.count; i++)
        tl_match_release(listing.ahead.items[i].match);
    TL_RELEASE(listing.ahead);
    return ok;
}
