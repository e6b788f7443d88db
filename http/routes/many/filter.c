#include "http/routes/many/filter.h"

#include "base/error.h"
#include "base/utf8.h"
#include "formats/answers/answers.h"
#include "http/request/target.h"
#include "system/clocks.h"

enum { USUAL_LIMIT = 100, MOST_LIMIT = 1000 };

static bool read_state(const struct tl_request *request, struct tl_filter *filter, struct tl_error *error)
{
    const char *phase = tl_argument(request, "phase");
    const char *outcome = tl_argument(request, "outcome");
    for (int i = TL_LOBBY; phase != NULL && i <= TL_POST; i++)
        filter->phase = strcmp(phase, tl_phase_name((enum tl_phase)i)) == 0 ? i : filter->phase;
    for (int i = TL_ENDED; outcome != NULL && i <= TL_ABANDONED; i++)
        filter->outcome = strcmp(outcome, tl_outcome_name((enum tl_outcome)i)) == 0 ? i : filter->outcome;
    if (phase != NULL && filter->phase == TL_UNKNOWN)
        return tl_fail(error, TL_BAD_REQUEST, "phase is \"%.48s\"; use lobby, play or post", phase);
    return outcome == NULL || filter->outcome != TL_UNKNOWN ||
           tl_fail(error, TL_BAD_REQUEST, "outcome is \"%.48s\"; use ended or abandoned", outcome);
}

static bool read_days(const struct tl_request *request, struct tl_filter *filter, struct tl_error *error)
{
    if (tl_argument(request, "day") == NULL)
        return tl_day_argument(request, "from", &filter->from_day, error) &&
               tl_day_argument(request, "to", &filter->to_day, error);
    if (tl_argument(request, "from") != NULL || tl_argument(request, "to") != NULL)
        return tl_fail(error, TL_BAD_REQUEST, "day does not go with from or to; give one or the other");
    return tl_day_argument(request, "day", &filter->from_day, error) &&
           tl_day_argument(request, "day", &filter->to_day, error);
}

static bool add_tag(struct tl_filter *filter, const char *tag, struct tl_error *error)
{
    if (strchr(tag, ':') == NULL || *tag == ':' || !tl_is_utf8(tag, strlen(tag)) ||
        filter->tag_count == TL_MAX_TAG_FILTERS)
        return tl_fail(error, TL_BAD_REQUEST, "tag is \"%.48s\"; give up to 8, each as NAME:VALUE", tag);
    filter->tags[filter->tag_count++] = tag;
    return true;
}

bool tl_read_ids(const struct tl_request *request, struct tl_ids *ids, struct tl_error *error)
{
    const char *given = tl_argument(request, "prefix");
    struct tl_slice prefix = tl_slice_of(given != NULL ? given : "");
    if (prefix.length > 0 && !tl_check_id(prefix, "prefix of match ids", error))
        return false;
    *ids = tl_ids_beginning(prefix);
    tl_ids_narrow(ids, &request->grant.scope);
    return true;
}

static bool read_zone(const struct tl_request *request, struct tl_filter *filter, struct tl_error *error)
{
    const char *name = tl_argument(request, "zone");
    return name == NULL || (filter->zone = tl_zone_named(name, error)) != NULL;
}

static bool read_time_ago(const struct tl_request *request, const char *name, int64_t *since_us, struct tl_error *error)
{
    int64_t ago_us = TL_UNKNOWN;
    bool ok = tl_length_argument(request, name, &ago_us, error);
    *since_us = ago_us != TL_UNKNOWN ? tl_calendar_us() - ago_us : TL_UNKNOWN;
    return ok;
}

bool tl_read_filter(const struct tl_request *request, struct tl_filter *filter, struct tl_error *error)
{
    *filter = TL_ANY_MATCH;
    for (size_t i = 0; i < request->argument_count; i++) {
        if (strcmp(request->arguments[i].name, "tag") == 0 && !add_tag(filter, request->arguments[i].value, error))
            return false;
    }
    const char *doubts = tl_argument(request, "doubts");
    if (doubts != NULL && strcmp(doubts, "true") != 0)
        return tl_fail(error, TL_BAD_REQUEST, "doubts is \"%.48s\"; use true, or leave it out", doubts);
    if (doubts != NULL)
        filter->tags[filter->tag_count++] = TL_DOUBTED;
    return read_time_ago(request, "idle_for", &filter->idle_since_us, error) &&
           read_time_ago(request, "active_within", &filter->active_since_us, error) &&
           read_days(request, filter, error) && read_state(request, filter, error) &&
           read_zone(request, filter, error) && tl_read_ids(request, &filter->ids, error);
}

bool tl_read_paging(const struct tl_request *request, struct tl_filter *filter, struct tl_error *error)
{
    const char *order = tl_argument(request, "order");
    filter->newest_first = order != NULL && strcmp(order, "newest") == 0;
    filter->after = tl_argument(request, "after");
    filter->limit = USUAL_LIMIT;
    if (order != NULL && !filter->newest_first && strcmp(order, "id") != 0)
        return tl_fail(error, TL_BAD_REQUEST, "order is \"%.48s\"; use id or newest", order);
    if (filter->after != NULL && filter->newest_first) {
        struct tl_slice rank = {filter->after, strcspn(filter->after, ":")};
        if (rank.at[rank.length] == '\0' || !tl_read_integer(rank, &filter->after_rank, NULL))
            return tl_fail(error, TL_BAD_REQUEST, "after does not fit this order; pass the `next` of the page before");
        filter->after += rank.length + 1;
    }
    return tl_integer_argument(request, "limit", 1, MOST_LIMIT, &filter->limit, error) &&
           (filter->after == NULL || tl_check_id(tl_slice_of(filter->after), "match id", error));
}

json_t *tl_json_after(const struct tl_filter *filter, const struct tl_listed *match)
{
    return filter->newest_first ? json_sprintf("%" PRId64 ":%s", match->rank, match->id) : json_string(match->id);
}
