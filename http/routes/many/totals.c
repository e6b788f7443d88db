/* The totals of many matches, together or in groups. */
#include "formats/answers/table.h"
#include "formats/text/cells.h"
#include "formats/text/json.h"
#include "formats/text/media_types.h"
#include "http/request/headers.h"
#include "http/request/list.h"
#include "http/request/reply.h"
#include "http/routes/handlers.h"
#include "http/routes/many/filter.h"
#include "http/routes/many/groups.h"
#include "http/routes/many/rows.h"

struct totals {
    struct tl_groups groups;
    json_t *damaged;
};

static void add_match(void *context, const struct tl_listed *match)
{
    struct totals *totals = context;
    if (match->is_damaged)
        tl_note_damaged(&totals->damaged, match->id);
    else
        tl_groups_add(&totals->groups, match);
}

static bool read_groupings(const struct tl_request *request, struct tl_groups *groups, struct tl_error *error)
{
    for (size_t i = 0; i < request->argument_count; i++) {
        bool more = strcmp(request->arguments[i].name, "group_by") == 0;
        for (const char *at = request->arguments[i].value; more; more = *at++ == ',') {
            size_t length = strcspn(at, ",");
            if (!tl_group_by(groups, tl_trim((struct tl_slice){at, length}), error))
                return false;
            at += length;
        }
    }
    return true;
}

/* Without groupings there is one group, even of no matches. */
static json_t *take_only_group(struct tl_groups *groups)
{
    return groups->table != NULL ? tl_take_group(groups) : tl_empty_group(groups);
}

static bool reply_as_csv(struct tl_request *request, struct tl_groups *groups, struct tl_error *error)
{
    tl_bytes *out = &request->reply.body;
    bool ok = tl_write_flat(tl_empty_group(groups), tl_flat_totals, true, out);
    if (groups->grouping_count == 0)
        ok = ok && tl_write_flat(take_only_group(groups), tl_flat_totals, false, out);
    while (ok && groups->table != NULL)
        ok = tl_write_flat(tl_take_group(groups), tl_flat_totals, false, out);
    request->reply.type = TL_CSV_REPLY_TYPE;
    return ok || tl_no_memory(error);
}

static bool reply_with_groups(struct tl_request *request, struct totals *totals, struct tl_error *error)
{
    tl_bytes *out = &request->reply.body;
    bool ok = tl_append_text(out, "{\"groups\":[");
    while (ok && totals->groups.table != NULL)
        ok = tl_json_write(tl_take_group(&totals->groups), out) && TL_APPEND(*out, ",", totals->groups.table != NULL);
    request->reply.type = TL_JSON_TYPE;
    return (ok &&
            tl_end_json_array(totals->damaged != NULL ? json_pack("{sO}", "damaged", totals->damaged) : NULL, out)) ||
           tl_no_memory(error);
}

static bool reply(struct tl_request *request, struct totals *totals, struct tl_error *error)
{
    if (tl_wants_csv(request))
        return tl_check_fit_for_csv(totals->damaged, error) && reply_as_csv(request, &totals->groups, error);
    if (totals->groups.grouping_count > 0)
        return reply_with_groups(request, totals, error);
    json_t *all = take_only_group(&totals->groups);
    if (totals->damaged != NULL)
        json_object_set(all, "damaged", totals->damaged);
    return tl_reply_json(request, all, error);
}

/* Whoever chooses or sorts matches by how they stand wants the percentiles of just those. */
static bool asks_by_state(const struct tl_filter *filter, const struct tl_groups *groups)
{
    bool asks = filter->outcome != TL_UNKNOWN || filter->phase != TL_UNKNOWN || filter->idle_since_us != TL_UNKNOWN ||
                filter->active_since_us != TL_UNKNOWN;
    for (size_t i = 0; i < groups->grouping_count; i++)
        asks |= groups->groupings[i].by == TL_BY_OUTCOME;
    return asks;
}

bool tl_get_totals(struct tl_request *request, struct tl_error *error)
{
    struct tl_filter filter;
    struct totals totals = {0};
    bool ok = tl_read_filter(request, &filter, error) && read_groupings(request, &totals.groups, error);
    totals.groups.ranks_all = ok && asks_by_state(&filter, &totals.groups);
    ok = ok && tl_store_list(request->server->store, &filter, add_match, &totals, error) &&
         tl_groups_finish(&totals.groups, error) && reply(request, &totals, error);
    tl_groups_release(&totals.groups);
    json_decref(totals.damaged);
    return ok;
}
