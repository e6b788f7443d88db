#include "formats/answers/lists.h"

#include "formats/answers/position.h"
#include "formats/text/fields.h"
#include "formats/text/json.h"
#include "timeline/query/periods.h"
#include "timeline/query/spans.h"

/* An item is a position, with a label and these other fields, which it releases. */
static json_t *item_at(const struct tl_listing *listing, const struct tl_position *at, const char *label,
                       json_t *fields)
{
    json_t *item = tl_json_position(at);
    json_object_update_new(item, fields);
    json_object_set_new(item, "label", tl_json_text(label));
    return tl_with_video(listing->seeker, at->instant, item);
}

static json_t *json_span(const struct tl_listing *listing, const struct tl_span *span)
{
    return item_at(listing, &span->start, span->label, json_pack("{sI}", "length_us", (json_int_t)span->length_us));
}

static json_t *next_span(struct tl_listing *listing)
{
    struct tl_span span;
    return tl_next_span(&listing->seeker->lookup, &listing->cursor, &span) ? json_span(listing, &span) : NULL;
}

static json_t *next_mark(struct tl_listing *listing)
{
    struct tl_mark mark;
    return tl_next_mark(&listing->seeker->lookup, &listing->cursor, &mark)
               ? item_at(listing, &mark.at, mark.label, NULL)
               : NULL;
}

static json_t *next_period(struct tl_listing *listing)
{
    struct tl_period period;
    if (!tl_next_period(&listing->seeker->lookup, &listing->cursor, &period))
        return NULL;
    return item_at(listing, &period.start, period.label,
                   json_pack("{sI sI so}", "played_us", (json_int_t)period.played_us, "paused_us",
                             (json_int_t)period.paused_us, "played_logic_us", tl_json_number(period.played_logic_us)));
}

static json_t *next_event(struct tl_listing *listing)
{
    struct tl_stored_event event;
    if (!tl_next_event(&listing->seeker->lookup, &listing->event, &event))
        return NULL;
    return item_at(listing, &event.at, event.label,
                   json_pack("{sI ss}", "number", (json_int_t)event.number, "event",
                             event.event != TL_NO_EVENT ? tl_event_name(event.event) : "hud"));
}

static void count_pauses(json_t *tally, int64_t count, int64_t length_us)
{
    json_object_set_new(tally, "count", json_integer(tl_number_at(tally, "count") + count));
    json_object_set_new(tally, "total_us", json_integer(tl_number_at(tally, "total_us") + length_us));
}

/* The totals are kept by label. */
static json_t *next_pause(struct tl_listing *listing)
{
    struct tl_span pause;
    if (!tl_next_pause(&listing->seeker->lookup, &listing->cursor, &pause))
        return NULL;
    const char *key = pause.label != NULL ? pause.label : "\xFF"; /* No label is this, since it is not UTF-8. */
    if (listing->totals == NULL)
        listing->totals = json_object();
    if (json_object_get(listing->totals, key) == NULL)
        json_object_set_new_nocheck(listing->totals, key, json_pack("{ss?}", "label", pause.label));
    count_pauses(json_object_get(listing->totals, key), 1, pause.length_us);
    return json_span(listing, &pause);
}

static json_t *sum_pauses(struct tl_listing *listing)
{
    json_t *all = json_pack("{si si s[]}", "count", 0, "total_us", 0, "by_label");
    const char *key;
    json_t *tally;
    json_object_foreach(listing->totals, key, tally)
    {
        count_pauses(all, tl_number_at(tally, "count"), tl_number_at(tally, "total_us"));
        json_array_append(json_object_get(all, "by_label"), tally);
    }
    return all;
}

static const struct tl_list_kind {
    const char *name;
    json_t *(*next)(struct tl_listing *listing);
    json_t *(*totals)(struct tl_listing *listing); /* Optional. */
} LISTS[] = {
    {"spans", next_span},   {"marks", next_mark}, {"periods", next_period}, {"pauses", next_pause, sum_pauses},
    {"events", next_event},
};

const struct tl_list_kind *tl_list_named(const char *name)
{
    for (size_t i = 0; i < TL_COUNT(LISTS); i++) {
        if (strcmp(LISTS[i].name, name) == 0)
            return &LISTS[i];
    }
    return NULL;
}

json_t *tl_next_item(struct tl_listing *listing)
{
    return listing->kind->next(listing);
}

json_t *tl_json_list_totals(struct tl_listing *listing)
{
    return listing->kind->totals != NULL ? listing->kind->totals(listing) : NULL;
}

json_t *tl_json_list(struct tl_seeker *seeker, const char *name)
{
    struct tl_listing listing = {tl_list_named(name), seeker};
    if (listing.kind == NULL) {
        tl_error_set(seeker->lookup.error, TL_NO_SUCH_ROUTE, "a match has no list \"%.48s\"", name);
        return NULL;
    }
    json_t *items = json_array();
    for (json_t *item; (item = tl_next_item(&listing)) != NULL;)
        json_array_append_new(items, item);
    json_t *answer = seeker->lookup.failed ? NULL : json_pack("{sO}", name, items);
    json_object_update_new(answer, tl_json_list_totals(&listing));
    json_decref(listing.totals);
    json_decref(items);
    return answer;
}
