#include "formats/answers/file.h"

#include "base/hash.h"
#include "formats/answers/answers.h"
#include "formats/answers/warnings.h"
#include "formats/beside/annotations.h"
#include "formats/beside/claim_batches.h"
#include "formats/beside/doubts.h"
#include "formats/beside/trail.h"
#include "timeline/query/position.h"
#include "timeline/tkl/parts.h"

static bool sum_up_part(json_t *summary, struct tl_part part, struct tl_error *error)
{
    struct tl_annotation_batch set = {0};
    bool ok = part.type != TL_BLOCK_ANNOTATIONS || tl_add_packed_annotations(&set, part.content, error);
    TL_RELEASE(set.packed);
    if (part.type == TL_BLOCK_ANNOTATIONS)
        json_object_set_new(json_object_get(summary, "annotations"), part.name, tl_json_digest(set.digest));
    if (part.type == TL_BLOCK_VIDEO)
        json_object_set_new(json_object_get(summary, "videos"), part.name,
                            tl_json_digest(tl_hash_bytes(0, part.content.at, part.content.left)));
    if (part.type == TL_BLOCK_CLAIMS)
        json_object_set_new(summary, "claims",
                            json_integer(tl_number_at(summary, "claims") + tl_count_claims(part.content)));
    return ok;
}

json_t *tl_json_file_summary(const struct tl_timeline *file, struct tl_error *error)
{
    int64_t version = tl_version_of(file);
    json_t *doubts = tl_doubts_in(file, error);
    json_t *warnings = doubts != NULL ? tl_json_summary_warnings(file, doubts, version, error) : NULL;
    json_t *summary = tl_json_summary(NULL, TL_UNKNOWN, file);
    json_object_update_new(summary, json_pack("{so? so sI sI}", "warnings", warnings, "tags", tl_json_tags(file->tags),
                                              "doubts", (json_int_t)tl_count_open_doubts(doubts, version), "version",
                                              (json_int_t)version));
    json_decref(doubts);
    bool ok = warnings != NULL;
    struct tl_part part;
    for (size_t at = 0; ok && tl_next_part(file->parts, &at, &part);)
        ok = sum_up_part(summary, part, error);
    return tl_json_if(ok, summary);
}

json_t *tl_json_file_versions(const struct tl_timeline *file, struct tl_error *error)
{
    json_t *versions = json_array();
    bool ok = true;
    for (int64_t version = 0; ok && version <= tl_version_of(file); version++) {
        struct tl_timeline timeline = tl_timeline_empty();
        json_t *account = tl_load_version(file, version, &timeline, error) ? tl_account_in(file, version, error) : NULL;
        ok = account != NULL;
        if (ok)
            json_array_append_new(versions, tl_json_version(version, account, tl_json_durations_of(&timeline)));
        tl_timeline_release(&timeline);
    }
    return tl_json_if(ok, json_pack("{so}", "versions", versions));
}

bool tl_write_file_annotations(struct tl_seeker *seeker, const char *set, tl_bytes *out)
{
    struct tl_lookup *lookup = &seeker->lookup;
    tl_annotations annotations = {0};
    bool is_read = tl_annotations_in(lookup->timeline, set, &annotations, lookup->error);
    bool has_room = tl_append_text(out, "{\"annotations\":[");
    for (size_t i = 0, written = 0; is_read && has_room && i < annotations.count; i++) {
        const struct tl_annotation *annotation = &annotations.items[i];
        int64_t place = tl_find_instant(lookup->timeline, annotation->instant);
        if (place == TL_UNKNOWN)
            continue;
        struct tl_position position = tl_describe(lookup, place);
        has_room = TL_APPEND(*out, ",", written++ > 0) &&
                   tl_write_annotation(tl_with_video(seeker, annotation->instant, tl_json_position(&position)),
                                       annotation, out);
    }
    TL_RELEASE(annotations);
    return is_read && !lookup->failed && ((has_room && tl_append_text(out, "]}")) || tl_no_memory(lookup->error));
}
