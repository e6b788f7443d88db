#include "formats/beside/thinning.h"

#include "base/error.h"
#include "formats/beside/annotations.h"
#include "formats/beside/trail.h"
#include "timeline/ingest/thin.h"
#include "timeline/model/states.h"
#include "timeline/query/find.h"
#include "timeline/tkl/parts.h"

static bool pin_set(struct tl_thinner *thinner, const struct tl_timeline *file, struct tl_wire packed,
                    struct tl_error *error)
{
    tl_annotations annotations = {0};
    bool ok = tl_unpack_annotations(packed, &annotations, error);
    for (size_t i = 0; ok && i < annotations.count; i++) {
        int64_t place = tl_find_instant(file, annotations.items[i].instant);
        ok = place == TL_UNKNOWN || TL_PUSH(thinner->pins, place) || tl_no_memory(error);
    }
    TL_RELEASE(annotations);
    return ok;
}

static bool pin_version(struct tl_thinner *thinner, const struct tl_timeline *file, int64_t version,
                        struct tl_error *error)
{
    struct tl_timeline earlier = tl_timeline_empty();
    bool ok =
        tl_load_version(file, version, &earlier, error) && (tl_pin_notes(thinner, &earlier) || tl_no_memory(error));
    tl_timeline_release(&earlier);
    return ok;
}

static bool choose_frames(struct tl_thinner *thinner, const struct tl_timeline *file, int64_t within_us,
                          struct tl_error *error)
{
    struct tl_part part;
    for (size_t at = 0; tl_next_part_of(file->parts, TL_BLOCK_ANNOTATIONS, &at, &part);) {
        if (!pin_set(thinner, file, part.content, error))
            return false;
    }
    for (int64_t version = tl_version_of(file) - 1; version >= 0; version--) {
        if (!pin_version(thinner, file, version, error))
            return false;
    }
    return tl_choose_frames(thinner, file, within_us, error);
}

static bool thin_version(const struct tl_thinner *thinner, const struct tl_timeline *file, int64_t version,
                         tl_bytes *trail, struct tl_error *error)
{
    struct tl_timeline full = tl_timeline_empty();
    struct tl_timeline thinned = tl_timeline_empty();
    json_t *account = tl_account_in(file, version, error);
    bool ok = account != NULL && tl_load_version(file, version, &full, error) &&
              tl_apply_thinning(thinner, &full, &thinned, error) &&
              tl_add_version(trail, account, &thinned, version == tl_version_of(file), error);
    json_decref(account);
    tl_timeline_release(&full);
    tl_timeline_release(&thinned);
    return ok;
}

bool tl_thin_file(const struct tl_timeline *file, int64_t within_us, struct tl_timeline *thinned,
                  struct tl_error *error)
{
    struct tl_thinner thinner = {0};
    bool ok = choose_frames(&thinner, file, within_us, error) && tl_apply_thinning(&thinner, file, thinned, error);
    for (int64_t version = 0; ok && file->trail.count > 0 && version <= tl_version_of(file); version++)
        ok = thin_version(&thinner, file, version, &thinned->trail, error);
    tl_thinner_release(&thinner);
    return ok;
}
