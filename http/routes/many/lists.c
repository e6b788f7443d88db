/* The list of matches. */
#include <stdio.h>

#include "base/error.h"
#include "formats/answers/table.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/headers.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/request/seeker.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "http/routes/many/filter.h"
#include "http/routes/many/rows.h"
#include "store/attached/extras.h"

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
        tl_note_damaged(&page->damaged, match->id);
        return;
    }
    json_t *brief =
        tl_with_extras(tl_json_brief(match->id, match->next_seq, &match->summary, &match->durations), match->extras);
    json_object_set_new(brief, "version", json_integer(match->version));
    if (!page->as_csv)
        page->ok &= TL_APPEND(*page->out, ",", page->rows++ > 0);
    page->ok &= page->as_csv ? tl_write_flat(brief, tl_flat_match, false, page->out) : tl_json_write(brief, page->out);
}

/* CSV has no place for `next`, so the next page is also in a header: the same query with another `after`. */
static bool link_next(struct tl_request *request, const char *after)
{
    size_t length;
    FILE *link = open_memstream(&request->reply.link, &length);
    if (link == NULL)
        return false;
    fprintf(link, "<?after=%s", after);
    for (const struct tl_argument *argument = request->arguments;
         argument < request->arguments + request->argument_count; argument++) {
        if (strcmp(argument->name, "after") == 0)
            continue;
        fprintf(link, "&%s=", argument->name);
        tl_print_percent_encoded(link, argument->value);
    }
    fputs(">; rel=\"next\"", link);
    return fclose(link) == 0;
}

static bool end_page(const struct page *page, struct tl_error *error)
{
    if (page->as_csv)
        return tl_check_fit_for_csv(page->damaged, error);
    return tl_end_json_array(json_pack("{sO? sO*}", "next", page->next, "damaged", page->damaged), page->out) ||
           tl_no_memory(error);
}

bool tl_get_matches(struct tl_request *request, struct tl_error *error)
{
    struct tl_filter filter;
    if (!tl_read_filter(request, &filter, error) || !tl_read_paging(request, &filter, error))
        return false;
    filter.limit++;
    struct page page = {&filter, tl_wants_csv(request), .out = &request->reply.body};
    request->reply.type = page.as_csv ? TL_CSV_REPLY_TYPE : TL_JSON_TYPE;
    page.ok = page.as_csv ? tl_write_flat(tl_json_brief("", 0, &(struct tl_summary){0}, &(struct tl_durations){0}),
                                          tl_flat_match, true, page.out)
                          : tl_append_text(page.out, "{\"matches\":[");
    bool listed = tl_store_list(request->server->store, &filter, add_match, &page, error);
    if (page.next != NULL)
        page.ok &= link_next(request, json_string_value(page.next));
    bool ok = listed && (page.ok || tl_no_memory(error)) && end_page(&page, error);
    json_decref(page.after);
    json_decref(page.damaged);
    return ok;
}
