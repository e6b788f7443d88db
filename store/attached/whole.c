#include "store/attached/whole.h"

#include "base/error.h"
#include "formats/beside/doubts.h"
#include "formats/beside/thinning.h"
#include "formats/text/json.h"
#include "store/attached/claims.h"
#include "store/attached/extras.h"
#include "store/attached/sets.h"
#include "store/attached/versions.h"
#include "store/matches/attachments.h"
#include "store/matches/state.h"
#include "timeline/tkl/parts.h"
#include "timeline/tkl/tags.h"

struct export
{
    struct tl_store *store;
    const struct tl_match *match;
    struct tl_timeline *file;
    bool *is_stale;
    struct tl_error *error;
};

static bool add_part(const struct export *export, enum tl_block_type type, const char *name, tl_bytes content)
{
    return tl_add_part(&export->file->parts,
                       (struct tl_part){type, name, tl_wire_over(content.items, content.count)}) ||
           tl_no_memory(export->error);
}

static bool add_tag(const struct export *export, const char *name, json_t *value)
{
    return tl_set_tag(&export->file->tags, (struct tl_tag){name, json_string_value(value)}, export->error);
}

static bool add_video(const struct export *export, const char *name, json_t *digest)
{
    (void)digest;
    tl_bytes text = {0};
    bool ok = (tl_json_write_sorted(tl_video_of(export->match, name, NULL), &text) || tl_no_memory(export->error)) &&
              add_part(export, TL_BLOCK_VIDEO, name, text);
    TL_RELEASE(text);
    return ok;
}

static bool add_set(const struct export *export, const char *name, json_t *digest)
{
    (void)digest;
    struct tl_set *set = tl_read_set(export->store, export->match, name, export->is_stale, export->error);
    bool ok = set != NULL && add_part(export, TL_BLOCK_ANNOTATIONS, name, set->packed);
    tl_set_release(set);
    return ok;
}

static bool add_claims(const struct export *export, const char *client, json_t *entry)
{
    int64_t batches = json_integer_value(json_array_get(entry, 0));
    struct tl_attachment_range all = {export->match->incarnation, TL_ATTACHED_CLAIMS, client, 0, batches - 1};
    tl_bytes packed = {0};
    bool ok = tl_read_all_attachments(&export->store->database, all, &packed, export->error) &&
              add_part(export, TL_BLOCK_CLAIMS, client, packed);
    TL_RELEASE(packed);
    return ok;
}

/* It releases the object. */
static bool add_each(const struct export *export, json_t *object,
                     bool (*add)(const struct export *export, const char *name, json_t *value))
{
    const char *name;
    json_t *value;
    bool ok = true;
    json_object_foreach(object, name, value) ok = ok && add(export, name, value);
    json_decref(object);
    return ok;
}

bool tl_export_match(struct tl_store *store, const struct tl_match *match, struct tl_timeline *file, bool *is_stale,
                     struct tl_error *error)
{
    struct export export = {store, match, file, is_stale, error};
    json_t *doubts = tl_doubts_of(match);
    *file = tl_timeline_copy(&match->timeline);
    tl_revert_doubts(doubts, match->version);
    bool ok = tl_put_doubts(file, doubts, error);
    json_decref(doubts);
    return ok && add_each(&export, tl_extras_of_kind(match, "tags"), add_tag) &&
           add_each(&export, tl_extras_of_kind(match, "videos"), add_video) &&
           add_each(&export, tl_extras_of_kind(match, "annotations"), add_set) &&
           add_each(&export, tl_roster_of(match), add_claims) && tl_export_trail(store, match, file, error);
}

bool tl_match_thin(struct tl_store *store, struct tl_match *draft, int64_t within_us, struct tl_error *error)
{
    if (draft->timeline.outcome == TL_NO_OUTCOME)
        return tl_fail(error, TL_MATCH_LIVE, "the match is not over, and may get more frames; end or abandon it first");
    struct tl_timeline full = tl_timeline_empty();
    struct tl_timeline thinned = tl_timeline_empty();
    bool ok =
        tl_export_match(store, draft, &full, &(bool){false}, error) && tl_thin_file(&full, within_us, &thinned, error);
    ok = ok && tl_match_rewrite(store, draft, &thinned, NULL, error) && tl_note_thinning(draft, error);
    tl_timeline_release(&full);
    tl_timeline_release(&thinned);
    return ok;
}
