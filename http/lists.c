/* Questions about many matches: the list of them, and days. */
#include "http/routes.h"

enum { USUAL_LIMIT = 100, MOST_LIMIT = 1000 };

static void add_match(void *matches, const struct tl_listed *match)
{
    json_array_append_new(matches, tl_json_brief(match->id, match->next_seq, &match->summary, &match->durations));
}

bool tl_get_matches(struct tl_request *request, struct tl_error *error)
{
    struct tl_filter filter = {.day = TL_UNKNOWN, .after = tl_argument(request, "after"), .limit = USUAL_LIMIT};
    if (!tl_day_argument(request, "day", &filter.day, error) ||
        !tl_integer_argument(request, "limit", 1, MOST_LIMIT, &filter.limit, error) ||
        (filter.after != NULL && !tl_check_id(tl_slice_of(filter.after), "match id", error)))
        return false;
    size_t limit = (size_t)filter.limit++; /* One more shows whether there is another page. */
    json_t *matches = json_array();
    if (!tl_store_list(request->server->store, &filter, add_match, matches, error)) {
        json_decref(matches);
        return false;
    }
    json_t *next =
        json_array_remove(matches, limit) == 0 ? json_object_get(json_array_get(matches, limit - 1), "id") : NULL;
    return tl_reply_json(request, json_pack("{so sO?}", "matches", matches, "next", next), error);
}

bool tl_get_day(struct tl_request *request, struct tl_error *error)
{
    struct tl_day empty = {0};
    if (!tl_read_day(tl_slice_of(request->id), &empty.sum.day, error))
        return tl_fail_as(error, TL_BAD_REQUEST);
    tl_days days = {0};
    bool ok = tl_store_days(request->server->store, empty.sum.day, empty.sum.day, &days, error) &&
              tl_reply_json(request, tl_json_day_report(days.count > 0 ? days.items : &empty), error);
    TL_RELEASE(days);
    return ok;
}

static json_t *next_day(struct tl_list *list)
{
    const struct tl_day *days = list->items.items;
    return (size_t)list->cursor < list->items.count ? tl_json_day_report(&days[list->cursor++]) : NULL;
}

bool tl_get_days(struct tl_request *request, struct tl_error *error)
{
    int64_t from = -TL_MAX_VALUE;
    int64_t to = TL_MAX_VALUE;
    tl_days days = {0};
    if (tl_day_argument(request, "from", &from, error) && tl_day_argument(request, "to", &to, error) &&
        tl_store_days(request->server->store, from, to, &days, error))
        return tl_reply_list(request, (struct tl_list){.key = "days", .next = next_day, .items = days.untyped}, error);
    TL_RELEASE(days);
    return false;
}
