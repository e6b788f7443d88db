#include "formats/answers/lists.h"

#include "base/error.h"
#include "formats/answers/answers.h"

struct listing {
    json_t *items;
    struct tl_pause_tally tally;
};

static void add(void *listing, json_t *item)
{
    json_array_append_new(((struct listing *)listing)->items, item);
}

static void add_span(void *listing, const struct tl_span *span)
{
    add(listing, tl_json_span(span));
}

static void add_pause(void *listing, const struct tl_span *pause)
{
    add_span(listing, pause);
    tl_tally_pause(&((struct listing *)listing)->tally, pause);
}

static void add_mark(void *listing, const struct tl_mark *mark)
{
    add(listing, tl_json_mark(mark));
}

static void add_period(void *listing, const struct tl_period *period)
{
    add(listing, tl_json_period(period));
}

static void add_event(void *listing, const struct tl_stored_event *event)
{
    add(listing, tl_json_event(event));
}

static bool fill(struct listing *listing, const struct tl_timeline *timeline, const char *name, struct tl_error *error)
{
    if (strcmp(name, "spans") == 0)
        return tl_each_span(timeline, add_span, listing, error);
    if (strcmp(name, "marks") == 0)
        return tl_each_mark(timeline, add_mark, listing, error);
    if (strcmp(name, "periods") == 0)
        return tl_each_period(timeline, add_period, listing, error);
    if (strcmp(name, "pauses") == 0)
        return tl_each_pause(timeline, add_pause, listing, error);
    if (strcmp(name, "events") == 0)
        return tl_each_event(timeline, add_event, listing, error);
    return tl_fail(error, TL_NO_SUCH_ROUTE, "a match has no list \"%.48s\"", name);
}

json_t *tl_json_list(const struct tl_timeline *timeline, const char *name, struct tl_error *error)
{
    struct listing listing = {json_array()};
    json_t *answer = fill(&listing, timeline, name, error) ? json_pack("{sO}", name, listing.items) : NULL;
    if (strcmp(name, "pauses") == 0)
        json_object_update_new(answer, tl_json_pause_totals(&listing.tally));
    json_decref(listing.tally.labels);
    json_decref(listing.items);
    return answer;
}
