/* The figures of days. */
#include "store/queries/local_days.h"

#include "formats/answers/answers.h"
#include "formats/answers/table.h"
#include "http/request/headers.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "http/routes/many/filter.h"
#include "http/routes/many/rows.h"

bool tl_asks_for_local_days(const struct tl_request *request)
{
    return tl_argument(request, "zone") != NULL;
}

static bool find_days(const struct tl_request *request, const struct tl_filter *filter, tl_days *days,
                      struct tl_error *error)
{
    return (filter->zone != NULL ? tl_store_local_days : tl_store_days)(request->server->store, filter, days, error);
}

static bool reply_as_csv(struct tl_request *request, const struct tl_day *days, size_t count, struct tl_error *error)
{
    bool ok = tl_write_flat(tl_json_day_report(&(struct tl_day){0}), tl_flat_day, true, &request->reply.body);
    for (size_t i = 0; ok && i < count; i++)
        ok = tl_write_flat(tl_json_day_report(&days[i]), tl_flat_day, false, &request->reply.body);
    request->reply.type = TL_CSV_REPLY_TYPE;
    return ok || tl_no_memory(error);
}

bool tl_get_day(struct tl_request *request, struct tl_error *error)
{
    struct tl_day day = {0};
    struct tl_filter filter;
    if (!tl_read_day(tl_slice_of(request->id), &day.sum.day, error))
        return tl_fail_as(error, TL_BAD_REQUEST);
    if (!tl_read_filter(request, &filter, error))
        return false;

    tl_days days = {0};
    filter.from_day = filter.to_day = day.sum.day;
    bool ok = find_days(request, &filter, &days, error);
    if (days.count > 0)
        day = days.items[0];
    TL_RELEASE(days);
    return ok && (tl_wants_csv(request) ? reply_as_csv(request, &day, 1, error)
                                        : tl_reply_json(request, tl_json_day_report(&day), error));
}

static json_t *next_day(struct tl_list *list)
{
    const struct tl_day *days = list->items.items;
    return (size_t)list->listing.cursor < list->items.count ? tl_json_day_report(&days[list->listing.cursor++]) : NULL;
}

bool tl_get_days(struct tl_request *request, struct tl_error *error)
{
    struct tl_filter filter;
    tl_days days = {0};
    bool ok = tl_read_filter(request, &filter, error) && find_days(request, &filter, &days, error);
    if (ok && !tl_wants_csv(request))
        return tl_reply_list(request, (struct tl_list){.key = "days", .next = next_day, .items = days.untyped}, error);
    ok = ok && reply_as_csv(request, days.items, days.count, error);
    TL_RELEASE(days);
    return ok;
}
