#include "store/attached/thinning.h"

#include "base/error.h"
#include "store/attached/sets.h"
#include "store/attached/versions.h"
#include "store/matches/chunks.h"
#include "timeline/ingest/thin.h"

static bool pin_set(struct tl_store *store, const struct tl_match *match, const char *name, struct tl_thinner *thinner,
                    struct tl_error *error)
{
    struct tl_set *set = tl_read_set(store, match, name, &(bool){false}, error);
    bool ok = set != NULL;
    for (size_t i = 0; ok && i < set->annotations.count; i++)
        ok = tl_pin_instant(thinner, &match->timeline, set->annotations.items[i].instant) || tl_no_memory(error);
    tl_set_release(set);
    return ok;
}

static bool pin_attached(struct tl_store *store, const struct tl_match *match, struct tl_thinner *thinner,
                         struct tl_error *error)
{
    bool ok = true;
    size_t at = 0;
    for (const char *name; ok && (name = tl_next_set(match, &at)) != NULL;)
        ok = pin_set(store, match, name, thinner, error);
    for (int64_t version = 0; ok && version < match->version; version++) {
        struct tl_match *earlier = tl_read_version(store, match, version, error);
        ok = earlier != NULL && (tl_pin_notes(thinner, &earlier->timeline) || tl_no_memory(error));
        tl_match_release(earlier);
    }
    return ok;
}

static bool thin_version(struct tl_store *store, struct tl_match *draft, int64_t version,
                         const struct tl_thinner *thinner, struct tl_error *error)
{
    struct tl_timeline thinned = tl_timeline_empty();
    struct tl_match *earlier = tl_read_version(store, draft, version, error);
    bool ok = earlier != NULL && tl_apply_thinning(thinner, &earlier->timeline, &thinned, error) &&
              tl_match_keep_whole(draft, earlier, &thinned, error);
    tl_timeline_release(&thinned);
    tl_match_release(earlier);
    return ok;
}

bool tl_match_thin(struct tl_store *store, struct tl_match *draft, int64_t within_us, struct tl_error *error)
{
    if (draft->timeline.outcome == TL_NO_OUTCOME)
        return tl_fail(error, TL_MATCH_LIVE, "the match is not over, and may get more frames; end or abandon it first");

    struct tl_thinner thinner = {0};
    struct tl_timeline thinned = tl_timeline_empty();
    bool ok = pin_attached(store, draft, &thinner, error) &&
              tl_choose_frames(&thinner, &draft->timeline, within_us, error) &&
              (tl_match_drop_logs(draft) || tl_no_memory(error));
    for (int64_t version = 0; ok && version < draft->version; version++)
        ok = thin_version(store, draft, version, &thinner, error);

    ok = ok && tl_apply_thinning(&thinner, &draft->timeline, &thinned, error) &&
         (tl_match_set_numbers(draft, TL_THINNED, &draft->version, 1) || tl_no_memory(error));
    tl_thinner_release(&thinner);
    return tl_timeline_adopt(&draft->timeline, &thinned, ok) && tl_attach_chunks(store, draft, error);
}
