#include "store/attached/merge.h"

#include <string.h>

#include "base/error.h"
#include "formats/answers/answers.h"
#include "formats/answers/seeker.h"
#include "formats/beside/doubts.h"
#include "formats/beside/kinship.h"
#include "formats/beside/trail.h"
#include "store/attached/claims.h"
#include "store/attached/extras.h"
#include "store/attached/judged.h"
#include "store/attached/sets.h"
#include "store/attached/versions.h"
#include "store/attached/whole.h"
#include "store/matches/chunks.h"
#include "timeline/ingest/append.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/add_entry.h"
#include "timeline/model/stretches.h"
#include "timeline/tkl/file_scan.h"
#include "timeline/tkl/file_write.h"
#include "timeline/tkl/tags.h"

void tl_merge_release(struct tl_merge *merge)
{
    json_decref(merge->brought);
    json_decref(merge->warnings);
}

static bool note_difference(struct tl_merge *merge, const char *what, const char *name)
{
    char detail[TL_MAX_ID + 96];
    snprintf(detail, sizeof detail, "the service has another %s \"%.128s\", and keeps its own", what, name);
    if (merge->warnings == NULL)
        merge->warnings = json_array();
    json_array_append_new(merge->warnings, tl_json_warning("differs", TL_UNKNOWN, detail));
    return true;
}

static bool check_may_write(const struct tl_merge *merge)
{
    return merge->draft->revision == 0 || merge->may_write == NULL || merge->may_write(merge->context, merge->error);
}

/* Beside the records */

static bool merge_tags(struct tl_merge *merge, tl_bytes brought, bool replaces)
{
    json_t *tags = tl_extras_of_kind(merge->draft, "tags");
    struct tl_tag tag;
    for (size_t at = 0; tl_next_tag(brought, &at, &tag);) {
        const json_t *own = json_object_get(tags, tag.name);
        if (tl_json_is(own, tag.value))
            continue;
        if (own != NULL ? replaces : json_object_size(tags) < TL_MAX_TAGS)
            merge->has_changed = json_object_set_new(tags, tag.name, json_string(tag.value)) == 0;
        else
            note_difference(merge, own != NULL ? "value for the tag" : "64 tags, and no room for", tag.name);
    }
    return tl_set_extra(merge->draft, "tags", tags, merge->error);
}

/* A file that has brought the match's latest version also knows best which doubts that leaves open. */
static bool merge_doubts(struct tl_merge *merge, const struct tl_timeline *file, bool is_newer)
{
    json_t *brought = tl_doubts_in(file, merge->error);
    json_t *own = tl_doubts_of(merge->draft);
    json_t *kept = is_newer ? brought : own;
    json_t *other = is_newer ? own : brought;
    tl_revert_doubts(brought, is_newer ? tl_version_of(file) : 0);
    if (merge->added > 0)
        tl_forget_outgrown(own, brought);
    else if (tl_digest_of(file) != tl_digest_of(&merge->draft->timeline))
        tl_forget_outgrown(brought, own);
    for (size_t i = 0; i < json_array_size(other); i++)
        merge->has_changed |= tl_add_doubt(kept, json_array_get(other, i));
    bool ok = brought != NULL && tl_set_doubts(merge->draft, kept, merge->error);
    json_decref(brought);
    json_decref(own);
    return ok;
}

static bool add_video(struct tl_merge *merge, const struct tl_timeline *file, const char *name)
{
    struct tl_video_link link = {0};
    json_t *video = check_may_write(merge) ? tl_video_in(file, name, merge->error) : NULL;
    bool ok = video != NULL && tl_video_link_read(&link, video, &merge->draft->timeline, merge->error) &&
              tl_set_video(merge->draft, name, video, merge->error);
    tl_video_link_release(&link);
    json_decref(video);
    return ok;
}

static bool add_annotations(struct tl_merge *merge, const char *name, struct tl_wire packed)
{
    struct tl_annotation_batch batch = {0};
    struct tl_set_state state;
    tl_set_state_of(merge->draft, name, &state);
    bool ok = tl_add_packed_annotations(&batch, packed, merge->error) &&
              tl_match_add_to_set(merge->draft, name, &state, &batch, merge->error);
    TL_RELEASE(batch.packed);
    return ok;
}

static bool add_claims(struct tl_merge *merge, const char *client, struct tl_wire packed)
{
    json_t *roster = tl_roster_of(merge->draft);
    struct tl_client_state state = tl_client_in(roster, client);
    tl_claims batch = {0};
    bool ok = true;
    json_decref(roster);
    while (ok && packed.left > 0) {
        ok = tl_unpack_claims(&packed, &batch, merge->error);
        for (size_t i = 0; ok && i < batch.count; i++)
            ok = tl_check_claim_order(i > 0 ? batch.items[i - 1] : state.latest, batch.items[i], merge->error);
        ok = ok && tl_match_add_claims(merge->draft, client, &state, batch, merge->error);
    }
    TL_RELEASE(batch);
    return ok && (state.claims == 0 || tl_enrol(merge->draft, client, &state, merge->error));
}

/* Annotations and claims grow at their end, so a file may have the rest of those that the match has begun. */
static bool merge_part(struct tl_merge *merge, const struct tl_timeline *own, const struct tl_timeline *file,
                       struct tl_part part)
{
    const char *what = part.type == TL_BLOCK_VIDEO    ? "video"
                       : part.type == TL_BLOCK_CLAIMS ? "set of claims by"
                                                      : "set of annotations";
    struct tl_part begun;
    if (tl_holds_part(own, part))
        return true;
    if (tl_find_part(own->parts, part.type, part.name, &begun)) {
        if (part.type == TL_BLOCK_VIDEO || part.content.left < begun.content.left ||
            memcmp(part.content.at, begun.content.at, begun.content.left) != 0)
            return note_difference(merge, what, part.name);
        tl_take(&part.content, begun.content.left);
    }
    merge->has_changed = true;
    bool ok = tl_check_id(tl_slice_of(part.name), "name", merge->error) &&
              (part.type == TL_BLOCK_VIDEO    ? add_video(merge, file, part.name)
               : part.type == TL_BLOCK_CLAIMS ? add_claims(merge, part.name, part.content)
                                              : add_annotations(merge, part.name, part.content));
    return ok || tl_fail_within(merge->error, "the %s \"%.128s\"", what, part.name);
}

static bool merge_parts(struct tl_merge *merge, const struct tl_timeline *own, const struct tl_timeline *file)
{
    struct tl_part part;
    struct tl_part first;
    for (size_t at = 0; tl_next_part(file->parts, &at, &part);) {
        if (part.type != TL_BLOCK_DOUBTS && part.type != TL_BLOCK_VIDEO && part.type != TL_BLOCK_ANNOTATIONS &&
            part.type != TL_BLOCK_CLAIMS)
            continue;
        if (tl_find_part(file->parts, part.type, part.name, &first) && first.content.at != part.content.at)
            return tl_fail(merge->error, TL_BAD_RECORD, "the file has two parts named \"%.128s\"; use another copy",
                           part.name);
        if (part.type != TL_BLOCK_DOUBTS && !merge_part(merge, own, file, part))
            return false;
    }
    return true;
}

/* The records */

static bool append_rest(struct tl_merge *merge, const struct tl_timeline *file, struct tl_cursor rest)
{
    struct tl_match *draft = merge->draft;
    struct tl_cursor end = tl_cursor_at_end(&draft->timeline);
    struct tl_batch batch = {.draft = &draft->timeline};
    struct tl_walk walk;
    struct tl_entry entry;
    bool ok = true;
    for (tl_walk_begin(&walk, file, rest, merge->error); ok && tl_walk_next(&walk, &entry);)
        ok = tl_batch_add_entry(&batch, &entry, merge->error);
    merge->added = batch.records;
    merge->file_version = draft->version;
    merge->has_changed = true;
    draft->next_seq++;
    return tl_walk_end(&walk) && ok && tl_update_stretches(&draft->timeline, merge->error) &&
           tl_extend_original(draft, end, merge->error);
}

static int64_t stored_in(const struct tl_timeline *timeline)
{
    struct tl_summary summary;
    tl_summary_of(timeline, &summary);
    return summary.stored;
}

/* The file has passed the rules as it was read, so a match that is new takes its lists as they are. */
static bool take_all_records(struct tl_merge *merge, const struct tl_timeline *file)
{
    struct tl_match *draft = merge->draft;
    tl_timeline_release(&draft->timeline);
    draft->timeline = tl_timeline_copy(file);
    TL_RELEASE(draft->timeline.tags);
    TL_RELEASE(draft->timeline.parts);
    TL_RELEASE(draft->timeline.trail);
    /* It is as if each record had come with its time, however the file gave that. */
    draft->timeline.timing = (struct tl_timing){TL_TIMED_BY_SESSION, {file->epoch.last.frame, file->epoch.to_us}};
    merge->added = stored_in(file);
    merge->has_changed = true;
    draft->next_seq++;
    return tl_update_stretches(&draft->timeline, merge->error) && tl_attach_chunks(merge->store, draft, merge->error);
}

static bool take_versions(struct tl_merge *merge, const struct tl_timeline *file)
{
    merge->added = tl_max(0, stored_in(file) - stored_in(&merge->draft->timeline));
    merge->file_version = tl_version_of(file);
    merge->has_changed = true;
    return check_may_write(merge) && tl_match_rewrite(merge->store, merge->draft, file, merge->brought, merge->error);
}

static bool fail_as_different(const struct tl_merge *merge, const struct tl_timeline *own,
                              const struct tl_timeline *file)
{
    if (tl_shared_version(own, file) != TL_UNKNOWN)
        return tl_fail(merge->error, TL_CONFLICT,
                       "the service has this match, but one of the two has been corrected or thinned in a way of its "
                       "own; use another id");
    if (tl_is_thinned(own) || tl_is_thinned(file))
        return tl_fail(merge->error, TL_CONFLICT,
                       "the service has other records under this id, and since one of the two is thinned, it cannot "
                       "tell whether they are of the same match; use another id");
    return tl_fail(merge->error, TL_CONFLICT,
                   "the service holds a different match under this id; use another id, or delete that match first");
}

static bool merge_records(struct tl_merge *merge, const struct tl_timeline *own, const struct tl_timeline *file)
{
    if (merge->draft->revision == 0 && tl_version_of(file) == 0 && file->source == NULL && !tl_is_empty(file))
        return take_all_records(merge, file);
    struct tl_cursor rest = {0};
    struct tl_prefix original;
    bool found = false;
    if (!tl_is_empty(own) && !tl_holds_records_of(own, file, &found, &rest, merge->error))
        return false;
    int64_t shared = tl_is_empty(own) ? TL_UNKNOWN : tl_version_with_records_of(own, file);
    merge->file_version = shared != TL_UNKNOWN ? shared : tl_version_of(file);
    if (found || (shared != TL_UNKNOWN && tl_has_accounts_of(own, file)))
        return true;
    if (shared == merge->draft->version && tl_version_of(file) <= shared)
        return note_difference(merge, "account of the corrections", "versions");

    rest = (struct tl_cursor){0};
    found = tl_is_empty(own);
    /* A signed token adds versions, and puts none before the match's original. */
    if (!found &&
        !(merge->brought != NULL ? tl_descends_from : tl_holds_records_of)(file, own, &found, &rest, merge->error))
        return false;
    if (found && tl_version_of(file) > merge->draft->version) {
        merge->draft->next_seq++;
        return take_versions(merge, file);
    }
    /* A recorder knows nothing of corrections, so its file goes on from the original. */
    if (!found && tl_version_of(file) == 0 && tl_original_of(merge->draft, &original) &&
        !tl_find_prefix(file, original, &rest, &found, merge->error))
        return false;
    return found ? append_rest(merge, file, rest) : fail_as_different(merge, own, file);
}

/* Verdicts on a server's log */

static bool swap_verdict(struct tl_merge *merge, const struct tl_timeline *file)
{
    merge->added = stored_in(file);
    merge->has_changed = merge->has_swapped = true;
    merge->draft->next_seq++;
    return tl_match_rewrite(merge->store, merge->draft, file, NULL, merge->error);
}

static bool replace_doubts(struct tl_merge *merge, const struct tl_timeline *file)
{
    json_t *brought = tl_doubts_in(file, merge->error);
    json_t *own = tl_doubts_of(merge->draft);
    bool is_same = json_equal(brought, own);
    merge->has_changed |= !is_same;
    bool ok = brought != NULL && (is_same || tl_set_doubts(merge->draft, brought, merge->error));
    json_decref(brought);
    json_decref(own);
    return ok;
}

/* An earlier verdict changes nothing. A later one takes the match's place, unless that has a ruling or is thinned. */
static bool merge_verdict(struct tl_merge *merge, const struct tl_timeline *own, const struct tl_timeline *file,
                          struct tl_log_source source, struct tl_log_source held)
{
    struct tl_match *draft = merge->draft;
    size_t log_bytes = draft->timeline.log.count;
    if (source.latest_us < held.latest_us)
        return true;
    if (!merge_records(merge, own, file)) {
        if (merge->error->code != TL_CONFLICT)
            return false;
        if (tl_has_ruling(draft) || tl_is_thinned(own))
            return note_difference(merge, "verdict on", draft->id) &&
                   tl_doubt_verdict(draft, &merge->has_changed, merge->error);
        if (!swap_verdict(merge, file))
            return false;
    }
    bool is_current = merge->added > 0 || merge->has_swapped || tl_digest_of(file) == tl_digest_of(&draft->timeline);
    /* Time that only goes on changes no document, and so takes the store's quick way. */
    if ((merge->has_swapped || draft->timeline.log.count != log_bytes) &&
        !tl_take_verdict(draft, file, source, &merge->has_changed, merge->error))
        return false;
    return tl_has_ruling(draft) ? merge_doubts(merge, file, false) : !is_current || replace_doubts(merge, file);
}

static bool export_own(const struct tl_merge *merge, struct tl_timeline *own)
{
    return merge->draft->revision == 0 ||
           tl_export_match(merge->store, merge->draft, own, &(bool){false}, merge->error);
}

static bool merge_whole(struct tl_merge *merge, const struct tl_timeline *own, const struct tl_timeline *file)
{
    int64_t version = merge->draft->version;
    bool ok = merge_records(merge, own, file) && tl_note_thinning(merge->draft, merge->error);
    ok = ok && (file->tags.count == 0 || merge_tags(merge, file->tags, false));
    return ok && merge_doubts(merge, file, merge->draft->version > version) && merge_parts(merge, own, file);
}

/* A file that has been corrected or thinned since is no verdict any more. */
static bool is_verdict(const struct tl_timeline *file, struct tl_log_source *source)
{
    return tl_source_in(file, source) && tl_version_of(file) == 0 && !tl_is_thinned(file);
}

bool tl_merge_file(struct tl_merge *merge, const struct tl_timeline *file, int64_t now_us)
{
    struct tl_match *draft = merge->draft;
    struct tl_epoch_row before = draft->timeline.epoch;
    int64_t next_seq = draft->next_seq;
    struct tl_timeline own = tl_timeline_empty();
    struct tl_log_source source;
    struct tl_log_source held;
    bool is_judged = is_verdict(file, &source);
    bool ok = export_own(merge, &own);
    if (is_judged && tl_source_of(draft, &held) && tl_is_same_log(held, source))
        ok = ok && merge_verdict(merge, &own, file, source, held);
    else
        ok = ok && merge_whole(merge, &own, file) &&
             (!is_judged || merge->added == 0 ||
              tl_take_verdict(draft, file, source, &merge->has_changed, merge->error));
    if (ok && draft->next_seq != next_seq) {
        draft->arrival =
            tl_next_arrival(draft->arrival, draft->revision > 0 ? &before : NULL, &draft->timeline.epoch, now_us);
        draft->last_body = 0;
    }
    merge->lacks_frames = tl_is_thinned(&draft->timeline) && !tl_is_thinned(file);
    tl_timeline_release(&own);
    return ok;
}

/* The frames of the batches before this one are in the store, and a rewrite needs them at hand. */
static bool take_trail(struct tl_merge *merge, const struct tl_timeline *brought)
{
    tl_bytes bytes = {0};
    struct tl_timeline file = tl_timeline_empty();
    bool ok =
        (merge->brought == NULL || merge->draft->revision == 0 ||
         tl_fail(merge->error, TL_CONFLICT, "a signed token brings a trail only in a whole file; post it to /merge")) &&
        tl_write_file(brought, &bytes, merge->error) &&
        tl_scan_bytes(&(struct tl_scan){0}, tl_wire_over(bytes.items, bytes.count), &file, merge->error) &&
        take_versions(merge, &file);
    tl_timeline_release(&file);
    TL_RELEASE(bytes);
    return ok;
}

bool tl_merge_batch(struct tl_merge *merge, bool was_over)
{
    struct tl_timeline *timeline = &merge->draft->timeline;
    struct tl_timeline file = tl_timeline_copy(timeline);
    struct tl_timeline own = tl_timeline_empty();
    TL_RELEASE(timeline->tags);
    TL_RELEASE(timeline->parts);
    TL_RELEASE(timeline->trail);
    bool brings_versions = merge->draft->version == 0 && tl_version_of(&file) > 0;
    bool ok = (file.parts.count == 0 || export_own(merge, &own)) && (!brings_versions || take_trail(merge, &file));
    ok = ok && (file.tags.count == 0 || merge_tags(merge, file.tags, !was_over));
    ok = ok &&
         (file.parts.count == 0 || (merge_doubts(merge, &file, brings_versions) && merge_parts(merge, &own, &file)));
    struct tl_log_source source;
    if (merge->draft->revision == 0 && is_verdict(&file, &source))
        ok = ok && tl_take_verdict(merge->draft, &file, source, &merge->has_changed, merge->error);
    tl_timeline_release(&file);
    tl_timeline_release(&own);
    return ok;
}
