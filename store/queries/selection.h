/* Which matches a question is about, and the SQL that finds them.
 *
 * A filter can be met through several indexes, and the best depends on the data: on how rare a tag is, and on whether
 * its matches are old or new. Neither database knows that. So one index is chosen here by trying them, the lead, and
 * the statement is written so that the database can use no other. */
#pragma once

#include "base/id.h"
#include "formats/text/zone.h"
#include "store/matches/row.h"
#include "store/queries/view.h"

enum { TL_MAX_TAG_FILTERS = 8 };

/* Every number is TL_UNKNOWN for any. */
struct tl_filter {
    int64_t from_day, to_day;
    int64_t phase, outcome;
    int64_t idle_since_us;                    /* Not over, and with no append after this. */
    int64_t active_since_us;                  /* Not over, and with one. */
    const char *tags[TL_MAX_TAG_FILTERS + 1]; /* Each NAME:VALUE, and perhaps TL_DOUBTED. */
    size_t tag_count;
    struct tl_ids ids;
    const struct tl_zone *zone; /* For the day of a match that has a start. NULL for UTC. */

    bool newest_first;
    int64_t after_rank; /* With `after`, when the newest come first. */
    const char *after;  /* The last id of the page before, or NULL. */
    int64_t limit;
};

#define TL_ANY_MATCH \
    ((struct tl_filter){TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, TL_UNKNOWN, .limit = TL_UNKNOWN})

/* The time of a match's latest append is the one thing that a filter asks for, and that its row may not have yet. So a
 * statement may give a match that is in the journal by mistake, and this tells. */
static inline bool tl_fits_arrival(const struct tl_filter *filter, const struct tl_match *match)
{
    return (filter->idle_since_us == TL_UNKNOWN || match->arrival.at_us <= filter->idle_since_us) &&
           (filter->active_since_us == TL_UNKNOWN || match->arrival.at_us > filter->active_since_us);
}

/* A statement that is put together from clauses. */
struct tl_sql_query {
    char sql[4096];
    struct tl_value values[TL_MAX_COLUMNS];
    size_t count;
};

void tl_query_add(struct tl_sql_query *query, const char *text);
/* Each @ in the clause stands for the value. */
void tl_query_bind(struct tl_sql_query *query, const char *clause, struct tl_value value);

/* An index, and the part of it that is to be read. */
struct tl_lead {
    enum { TL_ALL_MATCHES, TL_GOING_ON, TL_ABANDONED_MATCHES, TL_TAGGED } of;
    size_t tag;
    bool by_rank;      /* Or else by id. */
    bool has_all_tags; /* Only the ids that the indexes of all tags have, found by reading those side by side. */
};

/* A filter as the indexes can use it. The filter must outlive it, and it must outlive its statements. */
struct tl_selection {
    const struct tl_filter *filter;
    struct tl_ids ids;
    int64_t from_day, to_day;           /* The filter's, or where it has none, the first and the last there can be. */
    int64_t from_start_us, to_start_us; /* Those days in the filter's zone. */
    int64_t from_rank, to_rank;         /* Each pair includes both of its ends. */
    struct tl_lead lead;
    bool has_journal, merges_in_joins;
};

/* Chooses the lead, for a page if the filter has a limit, and otherwise for all of its matches. */
void tl_select(struct tl_view *view, const struct tl_filter *filter, struct tl_selection *selection);
/* Whether the lead has fewer rows than that. */
bool tl_selection_is_under(struct tl_view *view, const struct tl_selection *selection, int64_t rows);

/* Adds "WHERE ..." to a statement about `matches AS m`. With a limit it also orders them, and takes that many. */
void tl_query_select(struct tl_sql_query *query, const struct tl_selection *selection, int64_t limit);
/* Adds " AND ..." for the ids and the tags alone, about any table `m` that has `id`. */
void tl_query_check_whose(struct tl_sql_query *query, const struct tl_selection *selection);
