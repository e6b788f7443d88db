#include "http/routes/many/groups.h"

#include <string.h>

#include "formats/answers/answers.h"
#include "formats/text/json.h"
#include "store/sql/hashing.h"

/* One duration of a group's matches. */
typedef struct {
    int64_t count, total;
    TL_ARRAY(int64_t) ranked; /* The values that percentiles are taken over. */
} lengths;
#define DURATION_VALUES(name) lengths name;

struct tl_group {
    UT_hash_handle hh;
    json_t *values[TL_MAX_GROUPINGS]; /* Each a string, or NULL. */
    int64_t count, ended;
    int64_t first_start_us, last_end_us;
    TL_EACH_DURATION(DURATION_VALUES)
    char key[];
};

static bool read_grouping(struct tl_slice name, struct tl_grouping *grouping, struct tl_error *error)
{
    struct tl_slice tag = name;
    grouping->by = tl_slice_is(name, "day") ? TL_BY_DAY : tl_slice_is(name, "outcome") ? TL_BY_OUTCOME : TL_BY_TAG;
    if (grouping->by != TL_BY_TAG)
        return true;
    if (!tl_accept(&tag, "tag:") || tag.length == 0 || tag.length > TL_MAX_TAG_NAME)
        return tl_fail(error, TL_BAD_REQUEST, "group_by has \"%.*s\"; use day, outcome or tag:NAME", TL_QUOTE(name));
    memcpy(grouping->tag, tag.at, tag.length);
    return tl_check_tag((struct tl_tag){grouping->tag, ""}, error) || tl_fail_as(error, TL_BAD_REQUEST);
}

bool tl_group_by(struct tl_groups *groups, struct tl_slice name, struct tl_error *error)
{
    struct tl_grouping grouping = {0};
    if (groups->grouping_count == TL_MAX_GROUPINGS)
        return tl_fail(error, TL_BAD_REQUEST, "group_by has too many; give up to %d", TL_MAX_GROUPINGS);
    if (!read_grouping(name, &grouping, error))
        return false;
    for (size_t i = 0; i < groups->grouping_count; i++) {
        if (groups->groupings[i].by == grouping.by && strcmp(groups->groupings[i].tag, grouping.tag) == 0)
            return tl_fail(error, TL_BAD_REQUEST, "group_by has \"%.*s\" twice; give it once", TL_QUOTE(name));
    }
    bool ok = tl_json_write(json_string(grouping.tag), &grouping.quoted);
    groups->groupings[groups->grouping_count++] = grouping;
    groups->seed = tl_random();
    return ok || tl_no_memory(error);
}

/* Passes a JSON string and the colon or comma after it. */
static struct tl_slice take_string(const char **at, const char *end)
{
    const char *from = *at;
    const char *quote = from + 1;
    while (quote < end && *quote != '"')
        quote += *quote == '\\' && quote + 1 < end ? 2 : 1;
    *at = end - quote > 2 ? quote + 2 : end;
    return (struct tl_slice){from, quote < end ? (size_t)(quote + 1 - from) : 0};
}

/* A tag's value as JSON, or nothing. Parsing each match's extras would take longer than all the rest, and there is no
 * need, since the service writes them itself, compactly. */
static struct tl_slice find_tag(struct tl_slice extras, tl_bytes quoted_name)
{
    static const char OPENING[] = "\"tags\":{";
    const char *at = extras.length > 0 ? memmem(extras.at, extras.length, OPENING, sizeof OPENING - 1) : NULL;
    if (at == NULL)
        return tl_slice_of("");
    const char *end = extras.at + extras.length;
    for (at += sizeof OPENING - 1; at < end && *at == '"';) {
        struct tl_slice name = take_string(&at, end);
        struct tl_slice value = at < end ? take_string(&at, end) : tl_slice_of("");
        if (tl_slices_equal(name, (struct tl_slice){(const char *)quoted_name.items, quoted_name.count}))
            return value;
    }
    return tl_slice_of("");
}

static json_t *value_of(const struct tl_grouping *grouping, const struct tl_listed *match)
{
    if (grouping->by == TL_BY_DAY)
        return tl_json_day(match->summary.day);
    if (grouping->by == TL_BY_OUTCOME)
        return tl_json_text(tl_outcome_name(match->summary.outcome));
    struct tl_slice value = find_tag(match->extras, grouping->quoted);
    return json_loadb(value.at, value.length, JSON_DECODE_ANY, NULL);
}

/* Bytes that are the same just for the matches of one group. */
static bool write_key(struct tl_groups *groups, const struct tl_listed *match)
{
    groups->key.count = 0;
    bool ok = TL_APPEND(groups->key, "", 1);
    for (const struct tl_grouping *grouping = groups->groupings; grouping < groups->groupings + groups->grouping_count;
         grouping++) {
        int64_t number = grouping->by == TL_BY_DAY ? match->summary.day : (int64_t)match->summary.outcome;
        struct tl_slice part = grouping->by == TL_BY_TAG ? find_tag(match->extras, grouping->quoted)
                                                         : (struct tl_slice){(const char *)&number, sizeof number};
        ok = ok && TL_APPEND(groups->key, part.at, part.length) && TL_APPEND(groups->key, "", 1);
    }
    return ok;
}

/* NULL if there is no room for another. */
static struct tl_group *group_of(struct tl_groups *groups, const struct tl_listed *match)
{
    unsigned length = (unsigned)groups->key.count;
    unsigned hash = tl_seeded_hash(groups->seed, groups->key.items, length);
    struct tl_group *group;
    HASH_FIND_BYHASHVALUE(hh, groups->table, groups->key.items, length, hash, group);
    groups->is_over_limit |= group == NULL && HASH_COUNT(groups->table) == TL_MAX_GROUPS;
    if (group != NULL || groups->is_over_limit || (group = calloc(1, sizeof *group + length)) == NULL)
        return group;

    memcpy(group->key, groups->key.items, length);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, groups->table, group->key, length, hash, group);
    if (!TL_WAS_ADDED(group)) {
        free(group);
        return NULL;
    }
    group->first_start_us = group->last_end_us = TL_UNKNOWN;
    for (size_t i = 0; i < groups->grouping_count; i++)
        group->values[i] = value_of(&groups->groupings[i], match);
    return group;
}

/* As in a day's figures, a match that is cut short, or that never started, is not the shortest. */
static bool is_ranked(const struct tl_groups *groups, const struct tl_listed *match)
{
    bool has_started = match->durations.match_us > 0 || match->summary.start_utc.us != TL_UNKNOWN;
    return groups->ranks_all || (match->summary.outcome == TL_ENDED && has_started);
}

static bool add_length(lengths *values, int64_t us, bool ranks)
{
    if (us == TL_UNKNOWN)
        return true;
    values->count++;
    values->total = tl_min(values->total + us, TL_SATURATED);
    return !ranks || TL_PUSH(values->ranked, us);
}

static bool add_to_group(struct tl_group *group, const struct tl_listed *match, bool ranks)
{
    int64_t start_us = match->summary.start_utc.us;
    int64_t end_us = match->summary.end_utc.us;
    bool ok = true;
    group->count++;
    group->ended += match->summary.outcome == TL_ENDED;
    if (start_us != TL_UNKNOWN && (group->first_start_us == TL_UNKNOWN || start_us < group->first_start_us))
        group->first_start_us = start_us;
    if (end_us != TL_UNKNOWN && (group->last_end_us == TL_UNKNOWN || end_us > group->last_end_us))
        group->last_end_us = end_us;
#define ADD_DURATION(name) ok &= add_length(&group->name, match->durations.name, ranks);
    TL_EACH_DURATION(ADD_DURATION)
    return ok;
}

void tl_groups_add(struct tl_groups *groups, const struct tl_listed *match)
{
    struct tl_group *group = !groups->is_over_limit && write_key(groups, match) ? group_of(groups, match) : NULL;
    groups->lacks_memory |= group == NULL || !add_to_group(group, match, is_ranked(groups, match));
}

static int by_values(const struct tl_group *a, const struct tl_group *b)
{
    int order = 0;
    for (size_t i = 0; order == 0 && i < TL_MAX_GROUPINGS; i++) {
        const char *left = json_string_value(a->values[i]);
        const char *right = json_string_value(b->values[i]);
        order = left != NULL && right != NULL ? strcmp(left, right) : (left == NULL) - (right == NULL);
    }
    return order;
}

bool tl_groups_finish(struct tl_groups *groups, struct tl_error *error)
{
    if (groups->is_over_limit)
        return tl_fail(error, TL_TOO_LARGE, "there are over 20,000 groups; group by less, or ask for fewer days");
    HASH_SORT(groups->table, by_values);
    return !groups->lacks_memory || tl_no_memory(error);
}

static void put_values(const struct tl_groups *groups, const struct tl_group *group, json_t *object)
{
    for (size_t i = 0; i < groups->grouping_count; i++) {
        const struct tl_grouping *grouping = &groups->groupings[i];
        json_t *value = group->values[i] != NULL ? group->values[i] : json_null();
        if (grouping->by == TL_BY_TAG && json_object_get(object, "tags") == NULL)
            json_object_set_new(object, "tags", json_object());
        if (grouping->by == TL_BY_TAG)
            json_object_set(json_object_get(object, "tags"), grouping->tag, value);
        else
            json_object_set(object, grouping->by == TL_BY_DAY ? "day" : "outcome", value);
    }
}

static json_t *json_spread(lengths values)
{
    struct tl_spread spread = tl_spread_of(values.ranked.items, values.ranked.count);
    if (spread.count == 0)
        spread.min = spread.p50 = spread.p95 = spread.max = TL_UNKNOWN;
    spread.count = values.count;
    spread.total = values.total;
    return tl_json_spread(&spread);
}

static json_t *json_group(const struct tl_groups *groups, const struct tl_group *group)
{
    json_t *object = json_object();
    put_values(groups, group, object);
    json_object_update_new(object, json_pack("{sI sI so so}", "count", (json_int_t)group->count, "ended",
                                             (json_int_t)group->ended, "first_start_utc",
                                             tl_json_utc((struct tl_utc){group->first_start_us}), "last_end_utc",
                                             tl_json_utc((struct tl_utc){group->last_end_us})));
#define PUT_SPREAD(name) json_object_set_new(object, #name, json_spread(group->name));
    TL_EACH_DURATION(PUT_SPREAD)
    return object;
}

static void free_group(struct tl_group *group)
{
    for (size_t i = 0; i < TL_MAX_GROUPINGS; i++)
        json_decref(group->values[i]);
#define RELEASE_VALUES(name) TL_RELEASE(group->name.ranked);
    TL_EACH_DURATION(RELEASE_VALUES)
    free(group);
}

json_t *tl_take_group(struct tl_groups *groups)
{
    struct tl_group *group = groups->table;
    if (group == NULL)
        return NULL;
    json_t *object = json_group(groups, group);
    HASH_DELETE(hh, groups->table, group);
    free_group(group);
    return object;
}

json_t *tl_empty_group(const struct tl_groups *groups)
{
    return json_group(groups, &(struct tl_group){.first_start_us = TL_UNKNOWN, .last_end_us = TL_UNKNOWN});
}

void tl_groups_release(struct tl_groups *groups)
{
    struct tl_group *group = groups->table;
    HASH_CLEAR(hh, groups->table);
    for (struct tl_group *next = NULL; group != NULL; group = next) {
        next = group->hh.next;
        free_group(group);
    }
    for (size_t i = 0; i < groups->grouping_count; i++)
        TL_RELEASE(groups->groupings[i].quoted);
    TL_RELEASE(groups->key);
}
