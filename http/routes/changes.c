/* The feed of changed and deleted matches. */
#include "base/error.h"
#include "formats/text/json.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/queries/feed.h"

enum { USUAL_LIMIT = 100 };

struct page {
    json_t *changes;
    int64_t serial;
};

static json_t *json_days(const int64_t *days, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, tl_json_day(days[i]));
    return list;
}

static void add_change(void *context, const struct tl_changed *change)
{
    struct page *page = context;
    page->serial = change->serial;
    json_array_append_new(page->changes,
                          json_pack("{ss sb so so so so}", "id", change->id, "deleted", change->deleted, "day",
                                    tl_json_day(change->day), "old_day", tl_json_day(change->old_day), "days",
                                    json_days(change->days.items, change->days.count), "old_days",
                                    json_days(change->old_days.items, change->old_days.count)));
}

bool tl_get_changes(struct tl_request *request, struct tl_error *error)
{
    const char *after = tl_argument(request, "after");
    struct page page = {0};
    int64_t limit = USUAL_LIMIT;
    if (after != NULL && (*after != 'c' || !tl_read_bounded("after", after + 1, 0, TL_MAX_VALUE, &page.serial, NULL)))
        return tl_fail(error, TL_BAD_REQUEST,
                       "after is not a cursor; pass the `next` of the page before, or leave it out");
    if (!tl_integer_argument(request, "limit", 1, TL_MAX_CHANGES_IN_PAGE, &limit, error))
        return false;
    page.changes = json_array();
    bool ok = tl_store_changes(request->server->store, page.serial, limit, add_change, &page, error) &&
              tl_reply_json(
                  request,
                  json_pack("{sO so}", "changes", page.changes, "next", json_sprintf("c%" PRId64, page.serial)), error);
    json_decref(page.changes);
    return ok;
}
