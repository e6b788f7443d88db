/* Questions about many matches: the list of them, their totals, and days. */
#include <stdio.h>

#include "base/error.h"
#include "base/utf8.h"
#include "formats/answers/table.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/filter.h"
#include "http/request/headers.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/extras.h"
#include "http/routes/handlers.h"
#include "store/queries/days.h"

#define CSV_REPLY_TYPE TL_CSV_TYPE "; charset=utf-8"

/* Rows are written as they are read, so that a page is never held as JSON values. */
struct page {
    const struct tl_filter *filter;
    bool as_csv, ok;
    int64_t count;
    tl_bytes *out;
    json_t *after, *next;
    int64_t rows;
    json_t *damaged; /* The ids of the matches that are left out, or NULL. */
};

/* A damaged match has no figures that can be trusted. It is named instead, so that nobody takes it for absent. */
static void note_damaged(json_t **damaged, const char *id)
{
    char printable[TL_MAX_ID + 1];
    snprintf(printable, sizeof printable, "%s", id);
    tl_make_printable(printable);
    if (*damaged == NULL)
        *damaged = json_array();
    json_array_append_new(*damaged, json_string(printable));
}

static bool wants_csv(const struct tl_request *request)
{
    return tl_prefers(request, MHD_HTTP_HEADER_ACCEPT, TL_CSV_TYPE, TL_JSON_TYPE);
}

/* It releases the answer. */
static bool write_flat(json_t *answer, json_t *(*flatten)(json_t *answer), bool is_header, tl_bytes *out)
{
    json_t *row = flatten(answer);
    bool ok = (is_header ? tl_write_csv_header : tl_write_csv_row)(row, out);
    json_decref(row);
    json_decref(answer);
    return ok;
}

/* The filter asks for one match more than the page holds, which shows that there is another. */
static void add_match(void *context, const struct tl_listed *match)
{
    struct page *page = context;
    if (++page->count == page->filter->limit) {
        page->next = page->after;
        return;
    }
    if (page->count == page->filter->limit - 1)
        page->after = tl_json_after(page->filter, match);
    if (match->is_damaged) {
        note_damaged(&page->damaged, match->id);
        return;
    }
    json_t *brief =
        tl_with_extras(tl_json_brief(match->id, match->next_seq, &match->summary, &match->durations), match->extras);
    json_object_set_new(brief, "version", json_integer(match->version));
    if (!page->as_csv)
        page->ok &= TL_APPEND(*page->out, ",", page->rows++ > 0);
    page->ok &= page->as_csv ? write_flat(brief, tl_flat_match, false, page->out) : tl_json_write(brief, page->out);
}

/* CSV has no place for `next`, so the next page is also in a header: the same query with another `after`. */
static void link_next(struct tl_request *request, const char *after)
{
    FILE *link = fmemopen(request->reply.link, sizeof request->reply.link, "w");
    if (link == NULL)
        return;
    fprintf(link, "<?after=%s", after);
    for (const struct tl_argument *argument = request->arguments;
         argument < request->arguments + request->argument_count; argument++) {
        if (strcmp(argument->name, "after") == 0)
            continue;
        fprintf(link, "&%s=", argument->name);
        tl_print_percent_encoded(link, argument->value);
    }
    fputs(">; rel=\"next\"", link);
    if (fclose(link) != 0 || strchr(request->reply.link, '>') == NULL)
        *request->reply.link = '\0';
}

static bool end_page(const struct page *page, struct tl_error *error)
{
    if (page->as_csv)
        return page->damaged == NULL ||
               tl_fail(error, TL_BAD_FILE,
                       "the match \"%s\" is damaged, which CSV cannot show; ask for JSON, or delete that match",
                       json_string_value(json_array_get(page->damaged, 0)));
    return tl_end_json_array(json_pack("{sO? sO*}", "next", page->next, "damaged", page->damaged), page->out) ||
           tl_no_memory(error);
}

bool tl_get_matches(struct tl_request *request, struct tl_error *error)
{
    static const char OPENING[] = "{\"matches\":[";

    struct tl_filter filter;
    if (!tl_read_filter(request, &filter, error) || !tl_read_paging(request, &filter, error))
        return false;
    filter.limit++;
    struct page page = {&filter, wants_csv(request), .out = &request->reply.body};
    request->reply.type = page.as_csv ? CSV_REPLY_TYPE : TL_JSON_TYPE;
    page.ok = page.as_csv ? write_flat(tl_json_brief("", 0, &(struct tl_summary){0}, &(struct tl_durations){0}),
                                       tl_flat_match, true, page.out)
                          : TL_APPEND(*page.out, OPENING, sizeof OPENING - 1);
    bool listed = tl_store_list(request->server->store, &filter, add_match, &page, error);
    if (page.next != NULL)
        link_next(request, json_string_value(page.next));
    bool ok = listed && (page.ok || tl_no_memory(error)) && end_page(&page, error);
    json_decref(page.after);
    json_decref(page.damaged);
    return ok;
}

typedef TL_ARRAY(int64_t) lengths;
#define DURATION_VALUES(name) lengths name;

struct totals {
    int64_t count, ended;
    bool failed;
    json_t *damaged;
    TL_EACH_DURATION(DURATION_VALUES)
};

static void add_to_totals(void *context, const struct tl_listed *match)
{
    struct totals *totals = context;
    if (match->is_damaged) {
        note_damaged(&totals->damaged, match->id);
        return;
    }
    totals->count++;
    totals->ended += match->summary.outcome == TL_ENDED;
#define ADD_DURATION(name) \
    totals->failed |= match->durations.name != TL_UNKNOWN && !TL_PUSH(totals->name, match->durations.name);
    TL_EACH_DURATION(ADD_DURATION)
}

static void put_spread(json_t *reply, const char *name, struct tl_array *values)
{
    struct tl_spread spread = tl_spread_of(values->items, values->count);
    json_object_set_new(reply, name, tl_json_spread(&spread));
    tl_array_release(values);
}

bool tl_get_totals(struct tl_request *request, struct tl_error *error)
{
    struct tl_filter filter;
    struct totals totals = {0};
    bool ok = tl_read_filter(request, &filter, error) &&
              tl_store_list(request->server->store, &filter, add_to_totals, &totals, error) &&
              (!totals.failed || tl_no_memory(error));
    json_t *reply = json_pack("{sI sI so*}", "count", (json_int_t)totals.count, "ended", (json_int_t)totals.ended,
                              "damaged", totals.damaged);
#define PUT_SPREAD(name) put_spread(reply, #name, &totals.name.untyped);
    TL_EACH_DURATION(PUT_SPREAD)
    return tl_reply_json(request, reply, error) && ok;
}

static bool reply_days_as_csv(struct tl_request *request, const struct tl_day *days, size_t count,
                              struct tl_error *error)
{
    bool ok = write_flat(tl_json_day_report(&(struct tl_day){0}), tl_flat_day, true, &request->reply.body);
    for (size_t i = 0; ok && i < count; i++)
        ok = write_flat(tl_json_day_report(&days[i]), tl_flat_day, false, &request->reply.body);
    request->reply.type = CSV_REPLY_TYPE;
    return ok || tl_no_memory(error);
}

bool tl_get_day(struct tl_request *request, struct tl_error *error)
{
    struct tl_day day = {0};
    if (!tl_read_day(tl_slice_of(request->id), &day.sum.day, error))
        return tl_fail_as(error, TL_BAD_REQUEST);
    tl_days days = {0};
    bool ok = tl_store_days(request->server->store, day.sum.day, day.sum.day, &days, error);
    if (days.count > 0)
        day = days.items[0];
    TL_RELEASE(days);
    return ok && (wants_csv(request) ? reply_days_as_csv(request, &day, 1, error)
                                     : tl_reply_json(request, tl_json_day_report(&day), error));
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
    bool ok = tl_day_argument(request, "from", &from, error) && tl_day_argument(request, "to", &to, error) &&
              tl_store_days(request->server->store, from, to, &days, error);
    if (ok && !wants_csv(request))
        return tl_reply_list(request, (struct tl_list){.key = "days", .next = next_day, .items = days.untyped}, error);
    ok = ok && reply_days_as_csv(request, days.items, days.count, error);
    TL_RELEASE(days);
    return ok;
}
