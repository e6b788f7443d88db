/* The feed of changed and deleted matches. */
#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/text/json.h"
#include "http/live/hub.h"
#include "http/live/waiting.h"
#include "http/request/reply.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "http/routes/many/filter.h"
#include "store/queries/feed.h"
#include "system/clocks.h"

enum { USUAL_LIMIT = 100, MOST_WAIT_S = 60 };

static json_t *json_days(const int64_t *days, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, tl_json_day(days[i]));
    return list;
}

static json_t *json_cursor(struct tl_feed_cursor cursor)
{
    return json_sprintf(cursor.tag != 0 ? "c%" PRId64 "-%" PRIx64 : "c%" PRId64, cursor.serial, (uint64_t)cursor.tag);
}

static bool scan_cursor(const char *text, struct tl_feed_cursor *cursor)
{
    size_t length = strcspn(text, "-");
    char *end = (char *)text + length;
    cursor->tag = *end == '-' ? strtoll(end + 1, &end, 16) : 0;
    return *text == 'c' && *end == '\0' &&
           tl_read_integer((struct tl_slice){text + 1, length - 1}, &cursor->serial, NULL);
}

static void add_change(void *changes, const struct tl_changed *change)
{
    json_t *entry =
        json_pack("{ss sb so so so so}", "id", change->id, "deleted", change->deleted, "day", tl_json_day(change->day),
                  "old_day", tl_json_day(change->old_day), "days", json_days(change->days.items, change->days.count),
                  "old_days", json_days(change->old_days.items, change->old_days.count));
    const struct tl_result *result = &change->result;
    json_object_update_new(
        entry, result->is_known ? json_pack("{ss ss? sI so}", "phase", tl_phase_name(result->phase), "outcome",
                                            tl_outcome_name(result->outcome), "version", (json_int_t)result->version,
                                            "match_us", tl_json_number(result->match_us))
                                : json_pack("{sn sn sn sn}", "phase", "outcome", "version", "match_us"));
    json_object_set_new(entry, "cursor", json_cursor((struct tl_feed_cursor){change->serial, change->era_tag}));
    json_array_append_new(changes, entry);
}

static bool read_cursor(struct tl_request *request, struct tl_feed_cursor *cursor, struct tl_error *error)
{
    const char *after = tl_argument(request, "after");
    if (after != NULL && strcmp(after, "now") == 0)
        return tl_store_last_cursor(request->server->store, cursor, error);
    return after == NULL || scan_cursor(after, cursor) ||
           tl_fail(error, TL_BAD_REQUEST,
                   "after is not a cursor; pass the `next` of the page before, or now, or leave it out");
}

static bool begin_wait(struct tl_request *request, struct tl_error *error)
{
    int64_t wait_s = 0;
    if (!tl_integer_argument(request, "wait", 0, MOST_WAIT_S, &wait_s, error))
        return false;
    request->wait.until_us = request->began_us + wait_s * TL_SECOND_US;
    if (tl_is_signed(&request->grant))
        request->wait.until_us =
            tl_min(request->wait.until_us, tl_monotonic_us() + request->grant.expires_us - tl_calendar_us());
    return read_cursor(request, &request->wait.cursor, error);
}

static bool read_following(const struct tl_request *request, struct tl_following *following, struct tl_error *error)
{
    const char *only = tl_argument(request, "only");
    *following = (struct tl_following){.limit = USUAL_LIMIT, .only_ends = only != NULL};
    if (only != NULL && strcmp(only, "ends") != 0)
        return tl_fail(error, TL_BAD_REQUEST, "only is \"%.48s\"; use ends, or leave it out", only);
    return tl_integer_argument(request, "limit", 1, TL_MAX_CHANGES_IN_PAGE, &following->limit, error) &&
           tl_read_ids(request, &following->ids, error);
}

bool tl_get_changes(struct tl_request *request, struct tl_error *error)
{
    struct tl_wait *wait = &request->wait;
    struct tl_following following;
    if (!read_following(request, &following, error) || (wait->until_us == 0 && !begin_wait(request, error)))
        return false;

    json_t *changes = json_array();
    wait->pulse = tl_hub_waiting(request->server->hub)->pulse;
    bool ok = tl_has_expired(&request->grant, tl_calendar_us()) ||
              tl_store_changes(request->server->store, &following, &wait->cursor, add_change, changes, error);
    bool has_nothing_yet = ok && json_array_size(changes) == 0 && tl_monotonic_us() < wait->until_us;
    wait->is_due = has_nothing_yet && tl_hub_check_room(request, error);
    ok = ok && !has_nothing_yet &&
         tl_reply_json(request, json_pack("{sO so}", "changes", changes, "next", json_cursor(wait->cursor)), error);
    json_decref(changes);
    return ok;
}
