#include "formats/records/suspicions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "timeline/ingest/rules.h"

/* The size of a counter that would go from `latest` to `frame` in one small step, or 0. */
static int64_t likely_wrap(int64_t latest, int64_t frame)
{
    for (int64_t wrap = 256; wrap <= INT64_C(1) << 32; wrap *= 256) {
        int64_t step = frame + wrap - latest;
        if (latest < wrap && step > 0 && step <= wrap / 8)
            return wrap;
    }
    return 0;
}

bool tl_hint_at_option(struct tl_adapter *adapter, const struct tl_timeline *draft, const struct tl_record *record,
                       struct tl_error *error)
{
    if (error != NULL && error->code == TL_MISSING_TIME && tl_has(record, TL_HAS_FRAME) &&
        !tl_has(record, TL_HAS_SESSION))
        adapter->remedy = "tick_rate column";
    if (error == NULL || (error->code != TL_FRAME_BACKWARDS && error->code != TL_TIME_BACKWARDS))
        return false;
    int64_t wrap = error->code == TL_FRAME_BACKWARDS ? likely_wrap(draft->epoch.last.frame, record->frame) : 0;
    adapter->remedy = wrap > 0 ? "wrap" : "backwards where column";
    if (wrap > 0)
        return tl_fail(error, TL_FRAME_BACKWARDS,
                       "frame %" PRId64 " comes after frame %" PRId64
                       ", as when a counter wraps; if it did, use --wrap %" PRId64 ", and otherwise open a new epoch",
                       record->frame, draft->epoch.last.frame, wrap);
    if (error->code == TL_TIME_BACKWARDS && !tl_has(record, TL_HAS_SESSION))
        return false;
    return tl_fail_after(
        error, ". If the log holds several programs, pick one with --where; if it begins again in each half, name "
               "that column with --column period=HEADER");
}
