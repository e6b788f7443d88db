#include "store/attached/judged.h"

#include "base/error.h"
#include "formats/beside/doubts.h"
#include "store/attached/extras.h"
#include "timeline/tkl/tags.h"

#define SOURCE "source"
#define JUDGED_TAGS "judged_tags"
#define RULING "ruling"

bool tl_source_of(const struct tl_match *match, struct tl_log_source *source)
{
    int64_t numbers[3] = {0};
    bool found = tl_get_numbers(tl_match_document(match, SOURCE), numbers, TL_COUNT(numbers));
    *source = (struct tl_log_source){numbers[0], numbers[1], numbers[2]};
    return found;
}

static bool take_tags(struct tl_match *draft, tl_bytes brought, bool *has_changed, struct tl_error *error)
{
    json_t *before = tl_json_document(draft, JUDGED_TAGS);
    json_t *judged = json_object();
    json_t *tags = tl_extras_of_kind(draft, "tags");
    struct tl_tag tag;
    for (size_t at = 0; tl_next_tag(brought, &at, &tag);) {
        const json_t *own = json_object_get(tags, tag.name);
        json_object_set_new(judged, tag.name, json_string(tag.value));
        bool is_untouched = own != NULL
                                ? json_equal(own, json_object_get(before, tag.name))
                                : json_object_get(before, tag.name) == NULL && json_object_size(tags) < TL_MAX_TAGS;
        if (is_untouched)
            json_object_set_new(tags, tag.name, json_string(tag.value));
    }
    bool is_same = brought.count == 0 || json_equal(before, judged);
    *has_changed |= !is_same;
    bool ok = is_same || (tl_set_extra(draft, "tags", json_incref(tags), error) &&
                          tl_set_json_document(draft, JUDGED_TAGS, json_incref(judged), error));
    json_decref(before);
    json_decref(judged);
    json_decref(tags);
    return ok;
}

bool tl_take_verdict(struct tl_match *draft, const struct tl_timeline *file, struct tl_log_source source,
                     bool *has_changed, struct tl_error *error)
{
    const int64_t numbers[] = {source.log, source.file, source.latest_us};
    return (tl_match_set_numbers(draft, SOURCE, numbers, TL_COUNT(numbers)) || tl_no_memory(error)) &&
           take_tags(draft, file->tags, has_changed, error);
}

bool tl_note_ruling(struct tl_match *draft, struct tl_error *error)
{
    if (tl_match_document(draft, SOURCE) == NULL || tl_has_ruling(draft))
        return true;
    if (draft->timeline.outcome == TL_NO_OUTCOME)
        return tl_fail(error, TL_CONFLICT,
                       "this match is read from a server's log, whose next lines would drop these records; add them "
                       "as annotations, or close the match with end or abandon and then correct it");
    return tl_match_set_numbers(draft, RULING, &(int64_t){1}, 1) || tl_no_memory(error);
}

bool tl_has_ruling(const struct tl_match *match)
{
    return match->version > 0 || tl_match_document(match, RULING) != NULL;
}

bool tl_doubt_verdict(struct tl_match *draft, bool *has_changed, struct tl_error *error)
{
    json_t *doubts = tl_doubts_of(draft);
    json_t *doubt =
        json_pack("{ss ss sn sn}", "code", "verdict_changed", "detail",
                  "the server's log has gone on, and now tells this match otherwise, but somebody's work on "
                  "it keeps it as it was; compare it with tickline info of the log, and correct or delete it",
                  "at", "settled");
    bool is_new = tl_add_doubt(doubts, doubt);
    bool ok = !is_new || tl_set_doubts(draft, doubts, error);
    *has_changed |= is_new;
    json_decref(doubt);
    json_decref(doubts);
    return ok;
}

static bool has_any(const struct tl_match *match, const char *kind, const json_t *except)
{
    json_t *extras = tl_extras_of_kind(match, kind);
    bool has = json_object_size(extras) > 0 && !json_equal(extras, except);
    json_decref(extras);
    return has;
}

enum tl_action tl_withdraw(struct tl_match *draft, struct tl_log_source source, struct tl_error *error)
{
    struct tl_log_source own;
    if (!tl_check_exists(draft, error))
        return TL_REFUSE;
    if (!tl_source_of(draft, &own) || !tl_is_same_log(own, source) || own.latest_us > source.latest_us) {
        tl_error_set(error, TL_CONFLICT, "this match is from another log, or from more of this one, and stays");
        return TL_REFUSE;
    }
    json_t *judged = tl_json_document(draft, JUDGED_TAGS);
    json_t *extras = tl_json_document(draft, TL_EXTRAS);
    bool is_worked_on = tl_has_ruling(draft) || has_any(draft, "tags", judged) || has_any(draft, "videos", NULL) ||
                        has_any(draft, "annotations", NULL) ||
                        json_integer_value(json_object_get(extras, "claims")) > 0;
    bool has_changed = false;
    json_decref(judged);
    json_decref(extras);
    if (!is_worked_on)
        return TL_DELETE;
    return !tl_doubt_verdict(draft, &has_changed, error) ? TL_REFUSE : has_changed ? TL_WRITE : TL_LEAVE;
}
